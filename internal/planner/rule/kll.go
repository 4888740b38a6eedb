package rule

import (
	"github.com/planfuzz/planfuzz/internal/planner/algebra"
	"github.com/planfuzz/planfuzz/internal/planner/cost"
)

// before: a quantile keeps every value
// after:  it keeps a sketch of bounded size, which panes can hold
var kll = &Rule{
	Name:    "kll",
	Kind:    implementation,
	Does:    "Estimates a quantile from a KLL sketch.",
	summary: cost.KLL,
	sketch: func(state algebra.State, target algebra.Accuracy) float64 {
		if state != algebra.Ranks {
			return 0
		}
		return cost.KLLSize(target)
	},
}
