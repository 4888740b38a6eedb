package promql

import (
	"slices"
	"strings"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"
)

func (q *query) Simpler() (simpler []string) {
	if !q.tidy {
		simpler = append(simpler, q.text)
	}
	visit(q.tree, func(node parser.Node) {
		spelled := q.spell(node)
		for _, text := range q.standIns(node) {
			if strings.Count(q.text, spelled) > 1 { // a violation may need the copies to stay alike
				simpler = append(simpler, strings.ReplaceAll(q.text, spelled, text))
			}
			simpler = append(simpler, q.replace(node, text))
		}
	})
	return simpler
}

// standIns lists simpler spellings that could take a node's place.
func (q *query) standIns(node parser.Node) (texts []string) {
	for child := range parser.ChildrenIter(node) {
		if _, inRange := node.(*parser.MatrixSelector); !inRange && !isLiteral(child) {
			texts = append(texts, q.instant(child))
		}
	}
	switch n := node.(type) {
	case *parser.VectorSelector:
		for _, selector := range simplerSelectors(n) {
			texts = append(texts, spellInOrder(selector)+modifiers(selector))
		}
	case *parser.MatrixSelector:
		for _, selector := range simplerSelectors(n.VectorSelector.(*parser.VectorSelector)) {
			texts = append(texts, spellInOrder(selector)+"["+spellDuration(n.Range)+"]"+modifiers(selector))
		}
	case *parser.Call:
		if i := slices.IndexFunc(n.Args, isRange); i >= 0 && n.Func.Name != "sum_over_time" {
			texts = append(texts, "sum_over_time("+q.spell(n.Args[i])+")")
		}
		if name, overTime := strings.CutSuffix(n.Func.Name, "_over_time"); overTime && statistics[name].Merges() {
			args := []string{q.instant(n.Args[len(n.Args)-1])}
			if len(n.Args) > 1 {
				args = append([]string{q.spell(n.Args[0])}, args...)
			}
			texts = append(texts, name+"("+strings.Join(args, ", ")+")")
		}
	case *parser.BinaryExpr:
		texts = append(texts, q.plainerJoins(n)...)
	case *parser.AggregateExpr:
		if n.Without {
			by := *n
			by.Without = false
			texts = append(texts, by.String())
		}
		if n.Op == parser.BOTTOMK {
			top := *n
			top.Op = parser.TOPK
			texts = append(texts, top.String())
		}
	}
	return texts
}

// plainerJoins have no modifiers. `or` shows both operands whatever their labels, so
// with it, all that made them match can go at once.
func (q *query) plainerJoins(bin *parser.BinaryExpr) (texts []string) {
	if bin.VectorMatching == nil {
		return nil
	}
	if !isSelector(bin.LHS) || !isSelector(bin.RHS) {
		texts = append(texts, firstSelector(bin.LHS)+" or "+firstSelector(bin.RHS))
	}
	if left, right := q.operand(bin.LHS), q.operand(bin.RHS); bin.ShortString() != "+" {
		texts = append(texts, left+" + "+right, left+" "+bin.Op.String()+" "+right)
	}
	return texts
}

// firstSelector spells the first selector under a node, or is "".
func firstSelector(node parser.Node) (text string) {
	visit(node, func(node parser.Node) {
		if selector, ok := node.(*parser.VectorSelector); ok && text == "" {
			text = spellInOrder(selector)
		}
	})
	return text
}

func isSelector(node parser.Node) bool {
	_, is := node.(*parser.VectorSelector)
	return is
}

func isLiteral(node parser.Node) bool {
	switch node.(type) {
	case *parser.NumberLiteral, *parser.StringLiteral:
		return true
	}
	return false
}

func isRange(expr parser.Expr) bool { return expr.Type() == parser.ValueTypeMatrix }

// instant spells what a range is a range of, or else the node.
func (q *query) instant(node parser.Node) string {
	switch n := node.(type) {
	case *parser.MatrixSelector:
		selector := n.VectorSelector.(*parser.VectorSelector)
		return spellInOrder(selector) + modifiers(selector)
	case *parser.SubqueryExpr:
		return q.spell(n.Expr)
	}
	return q.spell(node)
}

// simplerSelectors drops modifiers and matchers, also where no site can, and makes
// matchers plainer.
func simplerSelectors(selector *parser.VectorSelector) (simpler []*parser.VectorSelector) {
	if modifiers(selector) != "" {
		simpler = append(simpler, &parser.VectorSelector{Name: selector.Name, LabelMatchers: selector.LabelMatchers})
	}
	for i, m := range selector.LabelMatchers {
		if m.Name == nameLabel {
			continue
		}
		put := func(instead ...*labels.Matcher) {
			edited := *selector
			edited.LabelMatchers = slices.Concat(selector.LabelMatchers[:i], instead, selector.LabelMatchers[i+1:])
			simpler = append(simpler, &edited)
		}
		put()
		alone := !slices.ContainsFunc(selector.LabelMatchers, func(other *labels.Matcher) bool { return other != m && other.Name == m.Name })
		if value := someValue(m); listed(m) == nil && value != "" && alone { // or it could contradict another
			put(labels.MustNewMatcher(labels.MatchEqual, m.Name, value))
		}
	}
	return simpler
}

// someValue is the value that m excludes, or the start of its pattern.
func someValue(m *labels.Matcher) string {
	if m.Type == labels.MatchNotEqual {
		return m.Value
	}
	return m.Prefix()
}
