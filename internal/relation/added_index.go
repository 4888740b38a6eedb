package relation

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// base:    SELECT * FROM orders WHERE status = 'new'
// related: the same, with an index on orders (status)
//
// An index only adds plans to choose from. It is only likely, because a planner
// may also use an index to sharpen its estimates.
var addedIndex = &Relation{
	Name:    "added-index",
	Change:  "a table gains an index",
	Applies: "a query that names the first column of an index that the planner can add",
	Miss:    "Adding an index makes the plan dearer",
	Expect:  DoesNotRise,
	likely:  true,
	needs:   []pb.Fact{pb.Fact_FACT_INDEXES},
	change: func(t target) *Check {
		var useful []*pb.Index
		for _, read := range t.Trees[t.index].Reads() {
			for _, index := range workload.Source(t.Workload, read.Source).GetSpareIndexes() {
				if slices.ContainsFunc(read.Labels, func(m lang.Mention) bool { return slices.Index(index.GetColumns(), m.Label) == 0 }) {
					useful = append(useful, index)
				}
			}
		}
		if len(useful) == 0 {
			return nil
		}
		related := workload.Copy(t.Workload)
		related.AddedIndexes = append(slices.Clip(related.AddedIndexes), pick(t, useful...))
		return &Check{Base: t.Workload, Related: related}
	},
}
