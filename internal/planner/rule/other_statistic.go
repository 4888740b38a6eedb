package rule

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/planner/algebra"
)

// before: avg(x) and count(x) each keep an accumulator
// after:  both read one
//
// In SQL, one node can also hold the accumulators of several columns.
var otherStatistic = &Rule{
	Name: "other-statistic",
	Kind: sharing,
	Does: "Reads several statistics from one accumulator, and accumulates several columns in one pass.",
	compare: func(have, want *View) fit {
		return fitOf(slices.Equal(have.Columns, want.Columns), want.Columns.Within(have.Columns))
	},
	widen: func(cover, other *View) { cover.Columns = cover.Columns.Union(other.Columns) },
	separate: func(apart *Apart, purpose Purpose) {
		if apart.Statistic = purpose.Stat.Name; apart.Statistic == algebra.Increase {
			apart.Statistic = algebra.Rate // that is the scale rule's
		}
	},
}
