package promql

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planfuzz/planfuzz/internal/lang"
)

// A rewrite spells a node in another way, or returns "" if it does not apply.
type rewrite struct {
	name  string
	apply func(*query, parser.Node) string
}

func (q *query) Respellings() []lang.Rewrite {
	return q.applyAll(
		rewrite{"operands swapped", (*query).swapOperands},
		rewrite{"a range in seconds", (*query).rangeInSeconds},
		rewrite{"upper case", (*query).upperCase},
		rewrite{"parentheses", (*query).parenthesize},
	)
}

func (q *query) Rewrites() []lang.Rewrite {
	rewrites := q.applyAll(
		rewrite{"an average as a sum over a count", (*query).averageAsRatio},
		rewrite{"a rate as an increase over its window", (*query).rateAsIncrease},
		rewrite{"a comparison turned round", (*query).turnComparison},
	)
	for _, site := range q.sites {
		if text := matcherAsPattern(site); text != "" {
			rewrites = append(rewrites, lang.Rewrite{Name: "a value as a pattern", Text: text})
		}
	}
	return rewrites
}

func (q *query) applyAll(rewrites ...rewrite) (all []lang.Rewrite) {
	visit(q.tree, func(node parser.Node) {
		for _, r := range rewrites {
			if text := r.apply(q, node); text != "" {
				all = append(all, lang.Rewrite{Name: r.name, Text: q.replace(node, text)})
			}
		}
	})
	return all
}

// operand spells a node so that it binds tighter than any operator.
func (q *query) operand(node parser.Node) string {
	text := q.spell(node)
	if _, isBinary := node.(*parser.BinaryExpr); isBinary || strings.HasPrefix(text, "-") || strings.HasPrefix(text, "+") {
		return "(" + text + ")"
	}
	return text
}

// swapOperands: x + y is y + x, if each series matches just one.
func (q *query) swapOperands(node parser.Node) string {
	bin, ok := node.(*parser.BinaryExpr)
	if !ok || bin.Op != parser.ADD && bin.Op != parser.MUL {
		return ""
	}
	if m := bin.VectorMatching; m != nil && (m.Card != parser.CardOneToOne || m.FillValues != parser.VectorMatchFillValues{}) {
		return ""
	}
	return q.operand(bin.RHS) + " " + bin.ShortString() + " " + q.operand(bin.LHS)
}

// rangeInSeconds: x[5m] is x[300s].
func (q *query) rangeInSeconds(node parser.Node) string {
	matrix, ok := node.(*parser.MatrixSelector)
	if !ok || matrix.Range < time.Minute || matrix.Range%time.Second != 0 {
		return ""
	}
	text := q.spell(matrix)
	return fmt.Sprintf("%s[%ds%s", text[:strings.LastIndex(text, "[")], matrix.Range/time.Second, text[strings.LastIndex(text, "]"):])
}

// upperCase: sum(x) is SUM(x).
func (q *query) upperCase(node parser.Node) string {
	if agg, ok := node.(*parser.AggregateExpr); ok {
		return strings.ToUpper(agg.Op.String()) + q.spell(agg)[len(agg.Op.String()):]
	}
	return ""
}

// parenthesize: x is (x), and x + y is (x) + y.
func (q *query) parenthesize(node parser.Node) string {
	if bin, ok := node.(*parser.BinaryExpr); ok && bin.LHS.Type() == parser.ValueTypeVector {
		left := q.spell(bin.LHS)
		return "(" + left + ")" + strings.TrimPrefix(q.spell(bin), left)
	}
	if node == q.tree && q.tree.Type() == parser.ValueTypeVector {
		return "(" + q.spell(node) + ")"
	}
	return ""
}

// showsRounding reports whether an operator around node could turn a change in the
// last digit of its values into another answer, as in avg(x) > avg(x).
func (q *query) showsRounding(node parser.Node) (shows bool) {
	at := node.PositionRange()
	visit(q.tree, func(outer parser.Node) {
		around := outer.PositionRange()
		shows = shows || outer != node && around.Start <= at.Start && at.End <= around.End && hasSteps(outer)
	})
	return shows
}

func hasSteps(node parser.Node) bool {
	switch n := node.(type) {
	case *parser.BinaryExpr:
		return n.Op.IsComparisonOperator() || n.Op == parser.MOD
	case *parser.AggregateExpr:
		return n.Op == parser.COUNT_VALUES
	case *parser.Call:
		return slices.Contains([]string{"ceil", "floor", "round", "sgn", "changes", "resets"}, n.Func.Name)
	}
	return false
}

// averageAsRatio: avg(x) is sum(x) / count(x).
func (q *query) averageAsRatio(node parser.Node) string {
	agg, ok := node.(*parser.AggregateExpr)
	if !ok || agg.Op != parser.AVG || q.showsRounding(node) || slices.Contains(agg.Grouping, nameLabel) { // dividing drops the name
		return ""
	}
	rest := grouping(agg.Grouping, agg.Without) + "(" + q.spell(agg.Expr) + ")"
	return "(sum" + rest + " / count" + rest + ")"
}

// rateAsIncrease: rate(x[5m]) is increase(x[5m]) / 300.
func (q *query) rateAsIncrease(node parser.Node) string {
	if call, ok := node.(*parser.Call); ok && call.Func.Name == "rate" && !q.showsRounding(node) {
		if matrix, ok := call.Args[0].(*parser.MatrixSelector); ok {
			return "(increase(" + q.spell(matrix) + ") / " + spellNumber(matrix.Range.Seconds()) + ")"
		}
	}
	return ""
}

var turned = map[parser.ItemType]parser.ItemType{parser.GTR: parser.LSS, parser.LSS: parser.GTR, parser.GTE: parser.LTE, parser.LTE: parser.GTE}

// turnComparison: x > 1 is 1 < x. Between two vectors it would keep the other's values.
func (q *query) turnComparison(node parser.Node) string {
	bin, ok := node.(*parser.BinaryExpr)
	if !ok || turned[bin.Op] == 0 || bin.LHS.Type() == bin.RHS.Type() {
		return ""
	}
	operator := (&parser.BinaryExpr{Op: turned[bin.Op], ReturnBool: bin.ReturnBool}).ShortString()
	return q.operand(bin.RHS) + " " + operator + " " + q.operand(bin.LHS)
}

// matcherAsPattern: x{a="b"} is x{a=~"b"}, except under absent, which takes its
// labels from equalities only.
func matcherAsPattern(site lang.Site) string {
	i := slices.IndexFunc(site.Filters, func(f lang.Filter) bool { return len(f.Values) == 1 && f.Values[0] != "" })
	if i < 0 || strings.Contains(site.InPlace(), "absent") {
		return ""
	}
	f := site.Filters[i]
	site.Filters = slices.Clone(site.Filters)
	site.Filters[i].Text = spellMatcher(f.Label, labels.MatchRegexp, regexp.QuoteMeta(f.Values[0]))
	return site.InPlace()
}
