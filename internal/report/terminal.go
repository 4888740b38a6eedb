package report

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/render"
)

// findingsPrinted is how many findings standard output names.
const findingsPrinted = 5

// Text is the campaign's standard output. again is the command to suggest if there
// is no finding to look at.
func (r *Report) Text(again []string) string {
	var b strings.Builder
	fmt.Fprintln(&b, r.headline())
	columns := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, tally := range r.Relations {
		cells := []string{tally.Relation.Name}
		for verdict, n := range tally.Verdicts {
			cells = append(cells, fmt.Sprint(relation.Verdict(verdict), " ", n))
		}
		_, _ = fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	_ = columns.Flush() // a strings.Builder does not fail

	fmt.Fprintln(&b)
	for _, caveat := range r.caveats() {
		fmt.Fprintln(&b, caveat)
	}
	fmt.Fprintf(&b, "%s; see %s\n", count(len(r.Findings), "finding", "findings"), render.Line(r.path("summary.md")))
	for _, f := range r.Findings[:min(len(r.Findings), findingsPrinted)] {
		fmt.Fprintf(&b, "  %s  %s (%s, %s)\n", f.ID, title(f), r.standing(f), count(f.Count, "check", "checks"))
	}
	if len(r.Findings) > 0 {
		again = r.replayCommand(r.Findings[0])
	}
	fmt.Fprintf(&b, "Next: %s\n", render.Command(again...))
	return b.String()
}
