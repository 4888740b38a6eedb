package relation

import (
	"math/rand/v2"
	"slices"

	"github.com/planfuzz/planfuzz/internal/workload"
)

// base:    sum(x), then max(x)
// related: max(x), then sum(x)
//
// A workload is a set of queries.
var reordered = &Relation{
	Name:     "reordered",
	Change:   "the queries are permuted",
	Applies:  "two or more queries",
	Miss:     "The plan's cost depends on the order of the queries",
	Expect:   StaysEqual,
	PerCase:  true,
	supports: plansTogether,
	change: func(t target) *Check {
		queries := slices.Clone(t.Queries)
		if len(queries) < 2 {
			return nil
		}
		// Sattolo's shuffle moves every query.
		r := rand.New(rand.NewPCG(t.choice, 0))
		for i := len(queries) - 1; i > 0; i-- {
			j := r.IntN(i)
			queries[i], queries[j] = queries[j], queries[i]
		}
		return &Check{Base: t.Workload, Related: workload.WithQueries(t.Workload, queries...)}
	},
}
