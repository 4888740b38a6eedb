package webpage

import (
	"fmt"
	"slices"

	"github.com/planfuzz/planfuzz/internal/report/view"
)

// A verdictRow is one relation in the chart of verdicts.
type verdictRow struct {
	view.Relation
	Segments []segment
	Findings int
}

// A segment is one verdict's part of a bar. X and Width are percentages.
type segment struct{ Class, X, Width string }

// leastSegment, a percentage, keeps one violation in a million checks in sight.
const leastSegment = 0.8

// verdictRows puts the relations that failed most often first.
func verdictRows(r *view.Report) (rows []verdictRow, untested []view.Relation) {
	most, findings := 0, map[string]int{}
	for _, f := range r.Findings {
		findings[f.Relation]++
	}
	for _, relation := range r.Relations {
		most = max(most, relation.Checks())
	}
	for _, relation := range r.Relations {
		if relation.Checks() == 0 {
			untested = append(untested, relation)
		} else {
			rows = append(rows, verdictRow{relation, segments(relation.Verdicts, most), findings[relation.Name]})
		}
	}
	slices.SortStableFunc(rows, func(a, b verdictRow) int { return b.Violated + b.Crashed - a.Violated - a.Crashed })
	return rows, untested
}

// segments starts with the failures, so that they line up from row to row.
func segments(v view.Verdicts, most int) (list []segment) {
	classes, x := []string{"violated", "crashed", "inconclusive", "holds"}, 0.0
	for i, n := range []int{v.Violated, v.Crashed, v.Inconclusive, v.Holds} {
		if n > 0 {
			width := max((100-3*leastSegment)*float64(n)/float64(most), leastSegment)
			list, x = append(list, segment{classes[i], fmt.Sprintf("%.2f", x), fmt.Sprintf("%.2f", width)}), x+width
		}
	}
	return list
}
