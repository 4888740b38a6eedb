package relation

import pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"

// base:    sum_over_time(x[5m]), with raw data kept
// related: the same, with raw data dropped after ingestion
//
// A planner that may scan raw data can still choose not to.
var noRawRetention = &Relation{
	Name:    "no-raw-retention",
	Change:  "raw data is no longer kept",
	Applies: "any workload",
	Miss:    "Discarding raw data makes the plan cheaper",
	Expect:  DoesNotFall,
	PerCase: true,
	needs:   []pb.Fact{pb.Fact_FACT_RAW_RETENTION},
	change: func(t target) *Check {
		return t.toggled(func(w *pb.Workload) *bool { return &w.DiscardsRawData })
	},
}
