package promql

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/schema"

	"github.com/planfuzz/planfuzz/internal/lang"
)

// A rewrite spells a node in another way, or returns "" if it does not apply.
type rewrite struct {
	name  string
	apply func(*query, parser.Node) string
	// rounds is set if the last digit of the node's values may change.
	rounds bool
}

// maxPlaces is how many places one kind of rewrite is offered at. Each takes a copy of
// the query, and a check uses only one.
const maxPlaces = 32

func (q *query) Respellings() []lang.Rewrite {
	return q.applyAll(
		rewrite{name: "operands swapped", apply: (*query).swapOperands},
		rewrite{name: "a range in seconds", apply: (*query).rangeInSeconds},
		rewrite{name: "upper case", apply: (*query).upperCase},
		rewrite{name: "parentheses", apply: (*query).parenthesize},
	)
}

func (q *query) Rewrites() []lang.Rewrite {
	rewrites := q.applyAll(
		rewrite{name: "an average as a sum over a count", apply: (*query).averageAsRatio, rounds: true},
		rewrite{name: "a rate as an increase over its window", apply: (*query).rateAsIncrease, rounds: true},
		rewrite{name: "a comparison turned round", apply: (*query).turnComparison},
	)
	for _, site := range q.sites[:min(len(q.sites), maxPlaces)] {
		if text := matcherAsPattern(site); text != "" {
			rewrites = append(rewrites, lang.Rewrite{Name: "a value as a pattern", Text: text})
		}
	}
	return rewrites
}

func (q *query) applyAll(rewrites ...rewrite) (all []lang.Rewrite) {
	places := make([]int, len(rewrites))
	var walk func(node parser.Node, showsRounding bool)
	walk = func(node parser.Node, showsRounding bool) {
		for i, r := range rewrites {
			if places[i] == maxPlaces || r.rounds && showsRounding {
				continue
			}
			if text := r.apply(q, node); text != "" {
				all = append(all, lang.Rewrite{Name: r.name, Text: q.replace(node, text)})
				places[i]++
			}
		}
		for child := range parser.ChildrenIter(node) {
			walk(child, showsRounding || hasSteps(node))
		}
	}
	walk(q.tree, false)
	return all
}

// hasSteps reports whether an operator could turn a change in the last digit of its
// input into another answer, as in avg(x) > avg(x). A function is taken to, unless it
// is known not to: a rate sees a counter reset in it, and a histogram's quantile
// jumps over an empty bucket.
func hasSteps(node parser.Node) bool {
	switch n := node.(type) {
	case *parser.BinaryExpr:
		return n.Op.IsComparisonOperator() || n.Op == parser.MOD
	case *parser.AggregateExpr:
		return n.Op == parser.COUNT_VALUES
	case *parser.Call:
		return !slices.Contains(smooth, strings.TrimSuffix(n.Func.Name, "_over_time"))
	}
	return false
}

var smooth = strings.Fields(`abs absent avg clamp clamp_max clamp_min count histogram_avg histogram_count histogram_sum
	label_join label_replace last max min present quantile scalar sort sort_desc sum vector`)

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

// averageAsRatio: avg(x) is sum(x) / count(x).
func (q *query) averageAsRatio(node parser.Node) string {
	agg, ok := node.(*parser.AggregateExpr)
	if !ok || agg.Op != parser.AVG || slices.ContainsFunc(agg.Grouping, schema.IsMetadataLabel) { // dividing drops the name, type and unit
		return ""
	}
	rest := grouping(agg.Grouping, agg.Without) + "(" + q.spell(agg.Expr) + ")"
	return "(sum" + rest + " / count" + rest + ")"
}

// rateAsIncrease: rate(x[5m]) is increase(x[5m]) / 300.
func (q *query) rateAsIncrease(node parser.Node) string {
	if call, ok := node.(*parser.Call); ok && call.Func.Name == "rate" {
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

// matcherAsPattern: x{a="b"} is x{a=~"b"}. A pattern must be valid UTF-8.
func matcherAsPattern(site lang.Site) string {
	i := slices.IndexFunc(site.Filters, func(f lang.Filter) bool {
		return len(f.Values) == 1 && f.Values[0] != "" && utf8.ValidString(f.Values[0])
	})
	if i < 0 {
		return ""
	}
	f := site.Filters[i]
	site.Filters = slices.Clone(site.Filters)
	site.Filters[i].Text = spellMatcher(f.Label, labels.MatchRegexp, regexp.QuoteMeta(f.Values[0]))
	return site.InPlace()
}
