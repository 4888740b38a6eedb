package relation

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// base:    quantile_over_time(0.9, x[5m]), within 5%
// related: the same, exact
//
// Every plan for the related workload is a plan for the base.
var tighterAccuracy = &Relation{
	Name:    "tighter-accuracy",
	Change:  "one accuracy target is tightened",
	Applies: "a query that is not exact",
	Miss:    "Tightening an accuracy target makes the plan cheaper",
	Expect:  DoesNotFall,
	builtOn: []*Relation{exactDuplicate, looserAccuracy},
	needs:   []pb.Fact{pb.Fact_FACT_ACCURACY},
	change: func(t target) *Check {
		tighter := slices.DeleteFunc(workload.Targets(), func(a *pb.Accuracy) bool { return !workload.Looser(t.query.GetAccuracy(), a) })
		if len(tighter) == 0 {
			return nil
		}
		q := workload.CopyQuery(t.query)
		q.Accuracy = pick(t, tighter...)
		return t.changed(q)
	},
}
