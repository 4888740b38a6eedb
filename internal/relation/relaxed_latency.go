package relation

import (
	"math"

	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// base:    sum(rate(x[5m])) within 200 ms
// related: the same within 2 s, or with no bound
//
// Every plan for the base is a plan for the related workload.
var relaxedLatency = &Relation{
	Name:    "relaxed-latency",
	Change:  "a latency bound is loosened or removed",
	Applies: "a query with a latency bound",
	Miss:    "Loosening a latency bound makes the plan dearer",
	Expect:  DoesNotRise,
	needs:   []pb.Fact{pb.Fact_FACT_LATENCY},
	change: func(t target) *Check {
		bound := t.query.GetMaxLatencyMs()
		if bound == 0 {
			return nil
		}
		q := workload.CopyQuery(t.query)
		q.MaxLatencyMs = pick(t, 0, uint32(min(10*uint64(bound), math.MaxUint32)))
		return t.changed(q)
	},
}
