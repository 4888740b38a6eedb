package relation

import (
	"math"

	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// q:  sum(x) every 10s
// q′: sum(x) every 30s
//
// With the same phase, each time of q′ is a time of q.
var otherRepeatInterval = &Relation{
	Name:       "i-other-repeat-interval",
	Change:     "q at a multiple of its interval",
	Derivation: "read q",
	Applies:    "any query",
	Miss:       "A query is not answered from a copy of itself that runs more often",
	needs:      []pb.Fact{pb.Fact_FACT_INTERVALS},
	reuse: func(t target) *reuse {
		times := pick[uint32](t, 2, 3, 6)
		if t.query.GetIntervalMs() > math.MaxUint32/times {
			return nil
		}
		added := workload.CopyQuery(t.query)
		added.IntervalMs *= times
		return read(added)
	},
}
