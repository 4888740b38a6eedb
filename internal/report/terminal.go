package report

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/planfuzz/planfuzz/internal/render"
	"github.com/planfuzz/planfuzz/internal/report/view"
)

// findingsPrinted is how many findings standard output names.
const findingsPrinted = 5

// Text is the campaign's standard output.
func (r *Report) Text() string {
	var b strings.Builder
	fmt.Fprintln(&b, r.headline())
	columns := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range r.run() {
		_, _ = fmt.Fprintf(columns, "%s\tholds %d\tviolated %d\tinconclusive %d\tcrashed %d\n", row.Name, row.Holds, row.Violated, row.Inconclusive, row.Crashed)
	}
	_ = columns.Flush() // a strings.Builder does not fail

	fmt.Fprintln(&b)
	for _, caveat := range r.View.Caveats {
		fmt.Fprintln(&b, render.Line(caveat.String()))
	}
	for _, line := range r.spread() {
		fmt.Fprintln(&b, line)
	}
	findings, next := r.View.Findings, r.command(r.Parts[len(r.Parts)-1].Seed+1)
	fmt.Fprintf(&b, "%s; see %s\n", r.findingCounts(), render.Line(r.Folder.path("report.html")))
	for _, f := range findings[:min(len(findings), findingsPrinted)] {
		fmt.Fprintf(&b, "  %s  %s (%s, %s)\n", f.ID, render.Line(f.Title), labels(&f), view.Count(f.Count, "check", "checks"))
	}
	if len(findings) > 0 {
		next = findings[0].Commands[0].Words
	}
	fmt.Fprintf(&b, "Next: %s\n", render.Command(next...))
	return b.String()
}

func (r *Report) findingCounts() string {
	text := view.Count(len(r.View.Findings), "finding", "findings")
	if n := r.count(func(f view.Finding) bool { return f.Change == view.Regression }); r.Compares() && len(r.View.Findings) > 0 {
		text += fmt.Sprintf(": %s and %s", view.Count(n, "regression", "regressions"), view.Count(len(r.View.Findings)-n, "improvement", "improvements"))
	}
	if n := r.count(func(f view.Finding) bool { return f.Known }); n > 0 {
		text += fmt.Sprintf(", %d known", n)
	}
	return text
}

// Failing is how many findings count towards a failing exit code.
func (r *Report) Failing() int { return r.count(func(f view.Finding) bool { return f.Fails }) }

func (r *Report) count(counts func(view.Finding) bool) (n int) {
	for _, f := range r.View.Findings {
		if counts(f) {
			n++
		}
	}
	return n
}
