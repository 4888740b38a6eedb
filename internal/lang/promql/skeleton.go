package promql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planfuzz/planfuzz/internal/parse"
)

func (q *query) Skeleton() string { return skeleton(q.tree) }

func skeleton(node parser.Node) string {
	var head string
	switch n := node.(type) {
	case *parser.ParenExpr:
		return skeleton(parse.Unparen(n))
	case *parser.VectorSelector:
		var kinds []string
		for _, m := range n.LabelMatchers {
			kinds = append(kinds, m.Type.String())
		}
		slices.Sort(kinds)
		return fmt.Sprint(kinds, min(1, len(modifiers(n))))
	case *parser.MatrixSelector:
		head = "range"
	case *parser.SubqueryExpr:
		head = "subquery"
	case *parser.AggregateExpr:
		head = n.Op.String() + grouping(slices.Repeat([]string{"_"}, len(n.Grouping)), n.Without)
	case *parser.BinaryExpr:
		if head = n.Op.String(); n.VectorMatching != nil && (n.VectorMatching.On || len(n.VectorMatching.MatchingLabels) > 0) {
			head += " matching"
		}
	case *parser.Call:
		head = n.Func.Name
	}
	var children []string
	for child := range parser.ChildrenIter(node) {
		children = append(children, skeleton(child))
	}
	if head == "+" || head == "*" {
		slices.Sort(children)
	}
	return head + "(" + strings.Join(children, ",") + ")"
}
