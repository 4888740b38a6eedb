package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/planfuzz/planfuzz/internal/campaign"
	"github.com/planfuzz/planfuzz/internal/relation"
)

// How many of each the Markdown summary lists.
const (
	reasonsListed  = 10
	inFlightListed = 3
)

func (r *Report) headline() string {
	return fmt.Sprintf("%d cases, %d checks in %.2f s", r.Cases, r.Checks(), r.Elapsed.Seconds())
}

func (r *Report) markdown() string {
	p := &page{}
	p.paragraph("# Campaign summary")
	p.paragraph("%s, from seed %d. %s: %s, %s, %s.", r.headline(), r.Seed, r.plannerText(),
		count(r.Planner.Requests, "request", "requests"), count(r.Planner.CacheHits, "cache hit", "cache hits"), count(r.Planner.Restarts, "restart", "restarts"))
	if caveats := r.caveats(); len(caveats) > 0 {
		p.paragraph("%s", strings.Join(caveats, " "))
	}
	if r.Description.GetPlansApart() {
		p.paragraph("This planner shares no work between statements, so reuse is posed inside one statement.")
	}
	if r.Executed > 0 {
		p.paragraph("Both sides of %s were executed, and their answers compared.", count(r.Executed, "sampled check", "sampled checks"))
	}
	r.writeFindings(p)
	r.writeVerdicts(p)
	r.writeUntested(p)
	r.writeIncidents(p)
	r.writeInput(p)
	return p.text()
}

func (r *Report) caveats() (caveats []string) {
	if !r.Complete {
		caveats = append(caveats, "The campaign was cut short.")
	}
	if r.Abandoned > 0 {
		caveats = append(caveats, fmt.Sprintf("The planner was still working on %s, not counted here.", count(r.Abandoned, "case", "cases")))
	}
	if n := len(r.Planner.Incidents); n > 0 {
		caveats = append(caveats, fmt.Sprintf("%s of the planner did not recur, so no workload is blamed.", count(n, "failure", "failures")))
	}
	return caveats
}

func (r *Report) writeFindings(p *page) {
	p.paragraph("## Findings")
	if len(r.Findings) == 0 {
		p.paragraph("None.")
		return
	}
	rows := [][]string{{"Draft", "What", "Relation", "Evidence", "Diagnosis", "Checks", "Queries"}}
	for _, f := range r.Findings {
		rows = append(rows, []string{
			fmt.Sprintf("[%s](%s)", f.ID, draftFile(f)), title(f), f.Relation.Name, r.standing(f),
			string(f.Diagnosis), strconv.Itoa(f.Count), strconv.Itoa(f.Queries()),
		})
	}
	p.table(rows)
}

func (r *Report) writeVerdicts(p *page) {
	p.paragraph("## Verdicts")
	rows := [][]string{{"Relation", "Holds", "Violated", "Inconclusive", "Crashed"}}
	for _, tally := range r.Relations {
		row := []string{tally.Relation.Name}
		for _, n := range tally.Verdicts {
			row = append(row, strconv.Itoa(n))
		}
		rows = append(rows, row)
	}
	p.table(rows)
}

// unusedRules is nil if the planner does not say which rules its plans use.
func (r *Report) unusedRules() (unused []string) {
	for _, rule := range r.Description.GetRules() {
		if len(r.UsedRules) > 0 && !r.UsedRules[rule.GetName()] {
			unused = append(unused, rule.GetName())
		}
	}
	return unused
}

func (r *Report) writeUntested(p *page) {
	rows := [][]string{{"Relation", "Why it made no check"}}
	for _, unsupported := range r.Unsupported {
		rows = append(rows, []string{unsupported.Name, "The planner does not model what it changes."})
	}
	for _, tally := range r.Relations {
		if tally.Verdicts != (campaign.RelationTally{}).Verdicts {
			continue
		}
		why := "No case had " + tally.Relation.Applies
		if tally.Relation.Expect == relation.Reuses && !r.Description.GetPrices() && !r.Description.GetPlansApart() {
			why += ", with facts to show that reuse would pay"
		}
		rows = append(rows, []string{tally.Relation.Name, why + "."})
	}
	unused := r.unusedRules()
	if len(rows) > 1 || len(unused) > 0 || len(r.Reasons) > 0 {
		p.paragraph("## Not tested")
	}
	if len(rows) > 1 {
		p.table(rows)
	}
	if len(unused) > 0 {
		p.paragraph("No chosen plan used these rules of the planner: %s.", code(strings.Join(unused, ", ")))
	}
	if reasons := r.Commonest(); len(reasons) > 0 {
		rows = [][]string{{"Why inconclusive", "Checks"}}
		for _, reason := range reasons[:min(len(reasons), reasonsListed)] {
			rows = append(rows, []string{code(reason), strconv.Itoa(r.Reasons[reason])})
		}
		p.table(rows)
	}
}

// Commonest lists why checks were inconclusive, the commonest reason first.
func (r *Report) Commonest() []string {
	return slices.SortedFunc(maps.Keys(r.Reasons), func(a, b string) int {
		return cmp.Or(cmp.Compare(r.Reasons[b], r.Reasons[a]), cmp.Compare(a, b))
	})
}

func (r *Report) writeIncidents(p *page) {
	for i, incident := range r.Planner.Incidents {
		if i == 0 {
			p.paragraph("## Failures that did not recur")
		}
		p.paragraph("### %d. %s: %s", i+1, incident.Kind, code(incident.Detail))
		if incident.Stderr != "" {
			p.block("text", incident.Stderr)
		}
		shown := incident.InFlight[:min(len(incident.InFlight), inFlightListed)]
		p.paragraph("In flight: %s, starting with", count(len(incident.InFlight), "workload", "workloads"))
		for _, w := range shown {
			p.block("text", describe(w, nil))
		}
	}
}

func (r *Report) writeInput(p *page) {
	if r.Input == nil {
		return
	}
	p.paragraph("## Input")
	p.block("text", strings.Join(append(r.Input.Remarks(), r.Input.Account()), "\n"))
}
