// Package promql finds, edits, generates and shrinks PromQL queries.
package promql

import (
	"fmt"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/parse"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Language is PromQL.
type Language struct{}

type query struct {
	text  string
	tree  parser.Expr
	sites []lang.Site
	// tidy is false if text is a tidier spelling than the one that was parsed.
	tidy bool
}

// Parse reads one expression.
func (Language) Parse(text string) (lang.Query, error) {
	tree, err := parse.PromQL(text)
	if err != nil {
		return nil, err
	}
	q := &query{text: tidied(text), tree: tree}
	if q.tidy = q.text == text; !q.tidy {
		if q.tree, err = parse.PromQL(q.text); err != nil {
			return nil, err
		}
	}
	q.findSites(q.tree)
	return q, nil
}

func (q *query) Sites() []lang.Site { return q.sites }

func (q *query) Wrap(operator pb.Operator, k int) (string, bool) {
	if q.tree.Type() != parser.ValueTypeVector {
		return "", false
	}
	switch operator {
	case pb.Operator_OPERATOR_TOP_K:
		return fmt.Sprintf("topk(%d, %s)", k, q.spell(q.tree)), true
	case pb.Operator_OPERATOR_ARITHMETIC:
		return fmt.Sprintf("%s * %d", q.operand(q.tree), k), true
	case pb.Operator_OPERATOR_COMPARISON:
		return fmt.Sprintf("%s > %d", q.operand(q.tree), k), true
	default:
		return "max(" + q.spell(q.tree) + ")", true
	}
}

func (q *query) HasOneAnswer() bool {
	one := true
	visit(q.tree, func(node parser.Node) {
		if a, ok := node.(*parser.AggregateExpr); ok {
			one = one && a.Op != parser.TOPK && a.Op != parser.BOTTOMK && a.Op != parser.LIMITK
		}
	})
	return one
}

// visit calls f for node and all that is under it, outermost first.
func visit(node parser.Node, f func(parser.Node)) {
	f(node)
	for child := range parser.ChildrenIter(node) {
		visit(child, f)
	}
}
