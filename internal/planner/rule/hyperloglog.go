package rule

import (
	"github.com/planfuzz/planfuzz/internal/planner/algebra"
	"github.com/planfuzz/planfuzz/internal/planner/cost"
)

// before: count(DISTINCT c) keeps every value
// after:  it keeps a fixed number of registers, which panes can hold
var hyperLogLog = &Rule{
	Name:    "hyperloglog",
	Kind:    implementation,
	Does:    "Estimates a distinct count from a HyperLogLog sketch.",
	summary: cost.HyperLogLog,
	sketch: func(state algebra.State, target algebra.Accuracy) float64 {
		if state != algebra.Members {
			return 0
		}
		return cost.HyperLogLogSize(target)
	},
}
