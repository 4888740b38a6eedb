package relation

import (
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// q:  sum by (pod) (rate(x[5m]))
// q′: topk(3, sum by (pod) (rate(x[5m])))
//
// The outer operator's input is q's result.
var outerOverResult = &Relation{
	Name:       "g-outer-over-result",
	Change:     "a top-k or an aggregation around q",
	Derivation: "apply it to q's result",
	Applies:    "a query that can be ranked or aggregated",
	Miss:       "An operator around a query does not read that query's result",
	builtOn:    []*Relation{exactDuplicate},
	reuse: func(t target) *reuse {
		const topK, aggregate = pb.Operator_OPERATOR_TOP_K, pb.Operator_OPERATOR_AGGREGATE
		return t.wrap(pick(t, topK, topK, aggregate), topK)
	},
}

// wrap is the reuse that applies the first of the operators that the query can take.
func (t target) wrap(operators ...pb.Operator) *reuse {
	for _, operator := range operators {
		if text, ok := t.Trees[t.index].Wrap(operator, 3); ok {
			return &reuse{
				added:      workload.Respell(t.query, text),
				tap:        pb.Tap_TAP_RESULT,
				steps:      []*pb.Step{{Step: &pb.Step_Apply{Apply: &pb.Apply{Operator: operator}}}},
				farCheaper: t.dwarfsItsResult(),
			}
		}
	}
	return nil
}
