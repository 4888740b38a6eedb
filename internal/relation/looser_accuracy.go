package relation

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// q:  quantile_over_time(0.9, x[5m]), exact
// q′: the same, within 5%
//
// An answer that meets a target meets every looser one.
var looserAccuracy = &Relation{
	Name:       "a-looser-accuracy",
	Change:     "q with a looser accuracy target",
	Derivation: "read q",
	Applies:    "any query",
	Miss:       "A query is not answered from a more accurate copy of itself",
	needs:      []pb.Fact{pb.Fact_FACT_ACCURACY},
	reuse: func(t target) *reuse {
		own := t.query.GetAccuracy()
		looser := slices.DeleteFunc(workload.Targets(), func(a *pb.Accuracy) bool { return !workload.Looser(a, own) })
		if len(looser) == 0 {
			looser = append(looser, &pb.Accuracy{
				MaxError:           min(2*own.GetMaxError(), (1+own.GetMaxError())/2),
				FailureProbability: own.GetFailureProbability(),
			})
		}
		added := workload.CopyQuery(t.query)
		added.Accuracy = pick(t, looser...)
		return read(added)
	},
}
