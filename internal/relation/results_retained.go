package relation

import pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"

// base:    sum_over_time(x[5m]), with nothing kept between evaluations
// related: the same, with results kept
//
// A planner that may keep results can still choose not to.
var resultsRetained = &Relation{
	Name:    "results-retained",
	Change:  "query-time results may be kept between evaluations",
	Applies: "any workload",
	Miss:    "Allowing results to be kept makes the plan dearer",
	Expect:  DoesNotRise,
	PerCase: true,
	needs:   []pb.Fact{pb.Fact_FACT_RESULT_RETENTION},
	change: func(t target) *Check {
		return t.toggled(func(w *pb.Workload) *bool { return &w.RetainsResults })
	},
}
