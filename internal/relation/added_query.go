package relation

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/workload"
)

// base:    sum by (zone) (x)
// related: that, and sum by (zone, pod) (x)
//
// A plan for the related workload also answers the base. The case is the related
// side, so the added query is as varied as any other, and shrinks like them.
var addedQuery = &Relation{
	Name:     "added-query",
	Change:   "a query is added",
	Applies:  "two or more queries",
	Miss:     "Adding a query makes the plan cheaper",
	Expect:   DoesNotFall,
	builtOn:  []*Relation{exactDuplicate},
	supports: plansTogether,
	change: func(t target) *Check {
		if len(t.Queries) < 2 {
			return nil
		}
		others := slices.Concat(t.Queries[:t.index], t.Queries[t.index+1:])
		return &Check{Base: workload.WithQueries(t.Workload, others...), Related: t.Workload}
	},
}
