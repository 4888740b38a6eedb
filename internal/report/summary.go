package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/report/view"
	"github.com/planfuzz/planfuzz/internal/supervisor"
)

// How many of each the Markdown summary lists.
const (
	reasonsListed  = 10
	inFlightListed = 3
)

func (r *Report) headline() string {
	return fmt.Sprintf("%d cases, %d checks in %.2f s", r.Cases, r.Checks(), r.Elapsed.Seconds())
}

func (r *Report) seeds() (seeds []string) {
	for i, part := range r.Parts {
		if i == 0 || part.Seed != r.Parts[i-1].Seed {
			seeds = append(seeds, strconv.FormatUint(part.Seed, 10))
		}
	}
	return seeds
}

// spread says how two builds priced the same workloads, in plain sentences.
func (r *Report) spread() (lines []string) {
	c := r.View.Comparison
	if c == nil {
		return nil
	}
	lines = []string{fmt.Sprintf("Of %s, B prices %d higher than A, %d lower and %d the same. %s on both, with no draft.",
		view.Count(c.Dearer+c.Cheaper+c.Same, "workload", "workloads"), c.Dearer, c.Cheaper, c.Same, view.Count(r.Comparison.Shared, "check fails", "checks fail"))}
	var ratios []string
	for _, q := range c.Spread {
		ratios = append(ratios, q.Name+" "+factor(q.Ratio))
	}
	if ratios != nil {
		lines = append(lines, "B's cost over A's: "+strings.Join(ratios, ", ")+".")
	}
	return lines
}

// labels is all that is said of a finding beside its title.
func labels(f *view.Finding) string {
	text := joinSome(string(f.Change), standing(f))
	if f.Known {
		return "known, " + text
	}
	return text
}

func (r *Report) markdown() string {
	p := &page{}
	var work supervisor.Stats
	for _, build := range r.Builds {
		work.Add(build)
	}
	p.paragraph("# Campaign summary")
	p.paragraph("%s, from seed %s. %s. It took %s, with %s and %s.", r.headline(), strings.Join(r.seeds(), ", "), plannersText(&r.View),
		view.Count(work.Requests, "request", "requests"), view.Count(work.CacheHits, "cache hit", "cache hits"), view.Count(work.Restarts, "restart", "restarts"))
	for _, caveat := range r.View.Caveats {
		p.paragraph("%s", prose(caveat))
	}
	for _, line := range r.spread() {
		p.paragraph("%s", line)
	}
	if r.planner().GetPlansApart() {
		p.paragraph("This planner shares no work between statements, so reuse is posed inside one statement.")
	}
	if r.Executed > 0 {
		p.paragraph("Both sides of %s were executed, and their answers compared.", view.Count(r.Executed, "sampled check", "sampled checks"))
	}
	r.writeFindings(p)
	r.writeVerdicts(p)
	r.writeUntested(p)
	r.writeIncidents(p)
	if r.Input.Remarks != nil {
		p.paragraph("## Input")
		p.block("text", strings.Join(r.Input.Remarks, "\n"))
	}
	return p.text()
}

func (r *Report) writeFindings(p *page) {
	p.paragraph("## Findings")
	if len(r.View.Findings) == 0 {
		p.paragraph("None.")
		return
	}
	rows := [][]string{{"Draft", "What", "Relation", "Evidence", "Diagnosis", "Checks", "Queries"}}
	for _, v := range r.View.Findings {
		f := r.byID[v.ID]
		rows = append(rows, []string{
			fmt.Sprintf("[%s](%s)", v.ID, v.Draft), v.Title, v.Relation, labels(&v),
			string(diagnosisOf(f)), strconv.Itoa(v.Count), strconv.Itoa(f.Queries()),
		})
	}
	p.table(rows)
}

func (r *Report) writeVerdicts(p *page) {
	rows := [][]string{{"Relation", "Holds", "Violated", "Inconclusive", "Crashed"}}
	for _, row := range r.run() {
		rows = append(rows, []string{row.Name, strconv.Itoa(row.Holds), strconv.Itoa(row.Violated), strconv.Itoa(row.Inconclusive), strconv.Itoa(row.Crashed)})
	}
	heading := "Verdicts"
	if r.Compares() {
		heading += " on B"
	}
	p.section(heading, rows)
}

func (r *Report) writeUntested(p *page) {
	rows := [][]string{{"Relation", "Why it made no check"}}
	for _, row := range r.View.Relations {
		if row.Untested != "" {
			rows = append(rows, []string{row.Name, row.Untested})
		}
	}
	unused, reasons := r.unusedRules(), r.View.Reasons
	if len(rows) > 1 || len(unused) > 0 || len(reasons) > 0 {
		p.paragraph("## Not tested")
	}
	p.table(rows)
	if len(unused) > 0 {
		p.paragraph("No chosen plan used these rules of the planner: %s.", code(strings.Join(unused, ", ")))
	}
	rows = [][]string{{"Why inconclusive", "Checks"}}
	for _, reason := range reasons[:min(len(reasons), reasonsListed)] {
		rows = append(rows, []string{code(reason.Text), strconv.Itoa(reason.Checks)})
	}
	p.table(rows)
}

func (r *Report) writeIncidents(p *page) {
	for i, incident := range r.incidents() {
		if i == 0 {
			p.paragraph("## Failures that did not recur")
		}
		p.paragraph("### %d. %s: %s", i+1, incident.Kind, code(incident.Detail))
		if incident.Stderr != "" {
			p.block("text", incident.Stderr)
		}
		if len(incident.InFlight) > 0 {
			p.paragraph("In flight: %s, starting with", view.Count(len(incident.InFlight), "workload", "workloads"))
		}
		for _, w := range incident.InFlight[:min(len(incident.InFlight), inFlightListed)] {
			p.block("text", workloadText(r.workloadSide("", w)))
		}
	}
}

// diagnosisOf leaves out that a difference between two builds is not the search's:
// it may be in a cost as well as in a rule.
func diagnosisOf(f *finding.Finding) finding.Diagnosis {
	if f.Change() != "" && f.Diagnosis == finding.MissingRule && f.Culprit.Rule == "" {
		return finding.Undiagnosed
	}
	return f.Diagnosis
}
