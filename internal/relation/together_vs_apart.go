package relation

import "github.com/planfuzz/planfuzz/internal/workload"

// base:    sum(x) by itself, plus max(x) by itself
// related: both in one workload
//
// The two plans, side by side, are a plan for both.
var togetherVsApart = &Relation{
	Name:    "together-vs-apart",
	Change:  "two workloads are planned as one",
	Applies: "two or more queries",
	Miss:    "Two workloads cost more together than apart",
	Expect:  DoesNotRise,
	PerCase: true,
	change: func(t target) *Check {
		if len(t.Queries) < 2 {
			return nil
		}
		cut := 1 + t.choice%uint64(len(t.Queries)-1)
		return &Check{
			Base:    workload.WithQueries(t.Workload, t.Queries[:cut]...),
			Apart:   workload.WithQueries(t.Workload, t.Queries[cut:]...),
			Related: t.Workload,
		}
	},
}
