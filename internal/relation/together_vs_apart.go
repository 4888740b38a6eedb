package relation

import (
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// base:    sum(x) by itself, plus max(x) by itself
// related: both in one workload
//
// The two plans, side by side, are a plan for both.
var togetherVsApart = &Relation{
	Name:     "together-vs-apart",
	Change:   "two workloads are planned as one",
	Applies:  "two or more queries",
	Miss:     "Two workloads cost more together than apart",
	Expect:   DoesNotRise,
	PerCase:  true,
	supports: plansTogether,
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

// plansTogether is false for a planner whose total is a sum by construction.
func plansTogether(planner *pb.Description) bool { return !planner.GetPlansApart() }
