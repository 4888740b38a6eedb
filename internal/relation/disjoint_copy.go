package relation

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// base:    sum(x)
// related: sum(x) and sum(copy_x)
//
// The two halves have nothing in common, and each is the base. It is only likely,
// because a planner may have a fixed cost that the halves share.
var disjointCopy = &Relation{
	Name:    "disjoint-copy",
	Change:  "a copy of the workload over other sources is added",
	Applies: "queries that all read named sources",
	Miss:    "Two unrelated copies of a workload do not cost twice as much as one",
	Expect:  Doubles,
	likely:  true,
	PerCase: true,
	needs:   []pb.Fact{pb.Fact_FACT_SOURCES},
	change: func(t target) *Check {
		to := lang.Renaming{Sources: map[string]string{}}
		for _, s := range t.Sources {
			name := "copy_" + s.GetName()
			if to.Sources[s.GetName()] = name; workload.Source(t.Workload, name) != nil {
				return nil
			}
		}
		related := t.rename(to)
		if related == nil || slices.ContainsFunc(t.Trees, func(q lang.Query) bool { return len(q.Reads()) == 0 }) {
			return nil
		}
		related.Queries, related.Sources = slices.Concat(t.Queries, related.Queries), slices.Concat(t.Sources, related.Sources)
		return &Check{Base: t.Workload, Related: related}
	},
}
