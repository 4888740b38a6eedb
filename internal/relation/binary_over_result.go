package relation

import pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"

// q:  sum by (pod) (rate(x[5m]))
// q′: sum by (pod) (rate(x[5m])) > 3
//
// The operator's input is q's result.
var binaryOverResult = &Relation{
	Name:       "l-binary-over-result",
	Change:     "arithmetic or a comparison on q",
	Derivation: "apply it to q's result",
	Applies:    "a query that returns series, or one SQL aggregate",
	Miss:       "Arithmetic or a comparison on a query does not read that query's result",
	builtOn:    []*Relation{exactDuplicate},
	reuse: func(t target) *reuse {
		return t.wrap(pick(t, pb.Operator_OPERATOR_ARITHMETIC, pb.Operator_OPERATOR_COMPARISON))
	},
}
