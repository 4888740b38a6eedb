package promql

import (
	"regexp"
	"strings"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planfuzz/planfuzz/internal/parse"
)

// Edits are spliced into the query's own text. Prometheus's printer would also sort
// every selector's matchers, and a violation would then be blamed on the wrong change.

// computedOffset starts an offset such as `offset (1h)`. The parser misplaces its end,
// and would take arithmetic that is spliced in after it for part of it.
var computedOffset = regexp.MustCompile(`(?i)\boffset[\s+-]*(\w+_of\s*)?\(`)

// tidied spells a query so that it can be spliced: on one line, with no comment to
// swallow what follows it, and with plain offsets.
func tidied(text string) string {
	if strings.ContainsAny(text, "#\n") {
		text = oneLine(text)
	}
	if computedOffset.MatchString(text) {
		tree, _ := parse.PromQL(text) // a copy to use up
		return printed(tree)
	}
	return text
}

// printed spells a tree with its matchers in their order, and spoils it.
func printed(tree parser.Expr) string {
	visit(tree, func(node parser.Node) {
		if selector, ok := node.(*parser.VectorSelector); ok {
			selector.Name, selector.LabelMatchers = spellInOrder(selector), nil
		}
	})
	return tree.String()
}

// spellInOrder spells a selector's name and matchers.
func spellInOrder(selector *parser.VectorSelector) string {
	var matchers []string
	for _, m := range selector.LabelMatchers {
		if m.Name != nameLabel || selector.Name == "" {
			matchers = append(matchers, m.String())
		}
	}
	if len(matchers) == 0 && selector.Name != "" {
		return selector.Name
	}
	return selector.Name + "{" + strings.Join(matchers, ", ") + "}"
}

func oneLine(text string) string {
	var line strings.Builder
	var item, last parser.Item
	for lexer := parser.Lex(text); ; {
		switch lexer.NextItem(&item); item.Typ {
		case parser.EOF, parser.ERROR:
			return line.String()
		case parser.COMMENT:
			continue
		}
		if line.Len() > 0 && item.Pos > last.PositionRange().End && last.Typ != parser.LEFT_PAREN && item.Typ != parser.RIGHT_PAREN {
			line.WriteByte(' ')
		}
		line.WriteString(item.Val)
		last = item
	}
}

// rangeModifier is left out of a selector's position by the parser.
var rangeModifier = regexp.MustCompile(`^\s*(?i:anchored|smoothed)\b`)

// span returns where node is in the query's text.
func (q *query) span(node parser.Node) (start, end int) {
	at := node.PositionRange()
	return int(at.Start), int(at.End) + len(rangeModifier.FindString(q.text[at.End:]))
}

// spell returns a node as the query spells it.
func (q *query) spell(node parser.Node) string {
	start, end := q.span(node)
	return q.text[start:end]
}

// operand spells a node so that it binds tighter than any operator.
func (q *query) operand(node parser.Node) string {
	text := q.spell(node)
	if _, isBinary := node.(*parser.BinaryExpr); isBinary || strings.HasPrefix(text, "-") || strings.HasPrefix(text, "+") {
		return "(" + text + ")"
	}
	return text
}

// replace returns the query with text in place of node.
func (q *query) replace(node parser.Node, text string) string { return q.replaceIn(q.tree, node, text) }

// replaceIn spells outer with text in place of node.
func (q *query) replaceIn(outer, node parser.Node, text string) string {
	from, to := q.span(outer)
	start, end := q.span(node)
	before, after := q.text[from:start], q.text[end:to]
	return before + joint(before, text) + text + joint(text, after) + after
}

// joint is what must come between two pieces of a query for each to keep its meaning.
func joint(left, right string) string {
	if left == "" || right == "" {
		return ""
	}
	if inWord(rune(left[len(left)-1])) && inWord(rune(right[0])) { // x or(y)
		return " "
	}
	left = strings.TrimSpace(left)
	word := left[len(strings.TrimRightFunc(left, inWord)):]
	if right[0] == '(' && (strings.EqualFold(word, "group_left") || strings.EqualFold(word, "group_right")) {
		return "() " // or the parenthesis would start its list of labels
	}
	return ""
}

func inWord(c rune) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == ':' || c == '.'
}
