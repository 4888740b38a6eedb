package rule

import "github.com/planfuzz/planfuzz/internal/planner/algebra"

// Scale answers for increases from rates.
//
//	before: sum(rate(x[5m])) and sum(increase(x[5m])) each aggregate the series
//	after:  the second is the first, times 300
//
// Prometheus defines a rate as the increase divided by the window.
var Scale = &Rule{
	Name:     "scale",
	Kind:     sharing,
	Does:     "Reads increases, and aggregates of them, from rates.",
	separate: func(apart *Apart, purpose Purpose) { apart.Increase = purpose.Stat.Name == algebra.Increase },
}
