package grafana

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/prometheus/prometheus/promql/parser"
)

// A role is what a variable stands for. Where it has several in one dashboard, the
// last of this list settles the value that it gets if it has none.
type role uint8

const (
	_ role = iota
	// replacement is in label_replace's template, where $1 and $name are the regular expression's.
	replacement
	pattern
	labelList
	labelValue
	namePart
	// clause follows an operand, as an offset does.
	clause
	matchers
	quotedValue
	wholeName
	matchOperator
	binaryOperator
	aggregation
	rangeFunction
	number
	rank
	timeUnit
	window
)

// A use is one mention of a variable in a query.
type use struct {
	start, end   int
	name, format string
	role         role
	// quote is that of the string that it is in, if it is in one.
	quote byte
}

// mention matches $name, [[name:format]] and ${name.field:format}.
var mention = regexp.MustCompile(`\$(\w+)|\[\[(\w+)(?::(\w+))?\]\]|\$\{(\w+)(?:[.\[][^:}]*)?(?::([^}]+))?\}`)

func mentions(text string) (found []use) {
	for _, at := range mention.FindAllStringSubmatchIndex(text, -1) {
		group := func(i int) string { return text[max(0, at[2*i]):max(0, at[2*i+1])] }
		found = append(found, use{start: at[0], end: at[1], name: group(1) + group(2) + group(4), format: group(3) + group(5)})
	}
	return found
}

// uses yields the mentions that are not in comments, with their roles. A query does
// not parse until they are replaced, so this goes by brackets and neighbours.
func uses(query string) iter.Seq[use] {
	return func(yield func(use) bool) {
		s := scanner{text: query, open: []bracket{{}}}
		for _, u := range mentions(query) {
			if s.scanTo(u.start); !s.inComment {
				u.role, u.quote = s.role(query[u.end:]), s.quote
				if !yield(u) {
					return
				}
			}
			s.at = u.end
		}
	}
}

type scanner struct {
	text string
	at   int
	// open has the brackets around at, after one for the top level.
	open      []bracket
	quote     byte
	inPattern bool
	inComment bool
}

type bracket struct {
	char byte
	// word comes before it: a function, an aggregation or a keyword.
	word     string
	argument int
}

const space = " \t\r\n"

func (s *scanner) before() string { return strings.TrimRight(s.text[:s.at], space) }

func (s *scanner) scanTo(end int) {
	var closed bracket
	for ; s.at < end; s.at++ {
		switch c, top := s.text[s.at], len(s.open)-1; {
		case s.inComment:
			s.inComment = c != '\n'
		case c == '\\' && s.quote != 0 && s.quote != '`':
			s.at++
		case c == s.quote:
			s.quote = 0
		case s.quote != 0:
		case c == '"' || c == '\'' || c == '`':
			s.quote, s.inPattern = c, strings.HasSuffix(s.before(), "~")
		case c == '#':
			s.inComment = true
		case c == ',':
			s.open[top].argument++
		case c == '(' && strings.HasSuffix(s.before(), ")"): // topk by (job) (
			s.open = append(s.open, bracket{char: c, word: strings.TrimPrefix(closed.word, "by ")})
		case c == '(' || c == '[' || c == '{':
			s.open = append(s.open, bracket{char: c, word: s.opener()})
		case top > 0 && (c == ')' || c == ']' || c == '}'):
			closed, s.open = s.open[top], s.open[:top]
		}
	}
}

// opener is the word before a bracket. For a list of labels it is "by " and the word before that.
func (s *scanner) opener() string {
	before := s.before()
	word := lastWord(before)
	if slices.Contains([]string{"by", "without", "on", "ignoring", "group_left", "group_right"}, word) {
		return "by " + lastWord(strings.TrimRight(before[:len(before)-len(word)], space))
	}
	return word
}

func isNameChar(c rune) bool {
	return c == '_' || c == ':' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

func lastWord(text string) string {
	return strings.ToLower(text[len(strings.TrimRightFunc(text, isNameChar)):])
}

func startsWith(text, chars string) bool { return text != "" && strings.Contains(chars, text[:1]) }
func endsWith(text, chars string) bool   { return text != "" && startsWith(text[len(text)-1:], chars) }

const operators = "+-*/%^<>=!"

var (
	startsCall      = regexp.MustCompile(`^(?i:by|without)?\s*\(`)
	startsRangeCall = regexp.MustCompile(`^\([^()]*\][^()]*\)`)
)

func (s *scanner) role(rest string) role {
	before, after, in := s.before(), strings.TrimLeft(rest, space), s.open[len(s.open)-1]
	prefix, suffix := lastWord(s.text[:s.at]), rest[:len(rest)-len(strings.TrimLeftFunc(rest, isNameChar))]
	switch {
	case s.quote != 0 && in.word == "label_replace" && in.argument == 2:
		return replacement
	case s.quote != 0 && (s.inPattern || in.word == "label_replace" && in.argument == 4):
		return pattern
	case s.quote != 0:
		return labelValue
	case in.char == '[' || lastWord(strings.TrimRight(before, "-"+space)) == "offset":
		return roleInDuration(before, after, suffix)
	case suffix == "_over_time":
		return aggregation
	case prefix != "" && strings.Trim(prefix, "0123456789") == "":
		return number // 0.$percentile
	case prefix != "" || suffix != "":
		return namePart
	case in.char == '{':
		return roleInSelector(before, after)
	case strings.HasPrefix(in.word, "by "):
		return labelList
	default:
		return roleInExpression(before, after, in)
	}
}

func roleInExpression(before, after string, in bracket) role {
	word := lastWord(before)
	afterOperand := endsWith(before, ")}]") || word != "" && word != "bool" && !keyword(word).IsOperator()
	switch {
	case startsWith(after, "{["):
		return wholeName
	case afterOperand && (after == "" || startsWith(after, operators+"),") || keyword(word).IsAggregator()):
		return clause
	case startsRangeCall.MatchString(after):
		return rangeFunction
	case afterOperand:
		return binaryOperator
	case startsCall.MatchString(after):
		return aggregation
	case endsWith(before, operators+"@.") || startsWith(after, operators) || word == "bool":
		return number
	default:
		return roleInCall(in)
	}
}

func keyword(word string) parser.ItemType {
	var item parser.Item
	parser.Lex(word).NextItem(&item)
	return item.Typ
}

func roleInDuration(before, after, suffix string) role {
	switch {
	case endsWith(before, "0123456789"):
		return timeUnit
	case startsWith(suffix, "smhdwy") || endsWith(before, "*/") || startsWith(after, "*"):
		return number
	default:
		return window
	}
}

func roleInSelector(before, after string) role {
	switch {
	case endsWith(before, "=~"):
		return quotedValue
	case startsWith(after, "=!"):
		return wholeName
	case startsWith(after, "\"'`"):
		return matchOperator
	default:
		return matchers
	}
}

func roleInCall(in bracket) role {
	function := parser.Functions[in.word]
	switch {
	case in.argument == 0 && (strings.Contains(in.word, "quantile") || in.word == "limit_ratio"):
		return rank
	case in.argument == 0 && keyword(in.word).IsAggregatorWithParam(),
		function != nil && len(function.ArgTypes) > 0 && function.ArgTypes[min(in.argument, len(function.ArgTypes)-1)] == parser.ValueTypeScalar:
		return number
	default:
		return wholeName
	}
}

// standIn is the value of a variable of which a dashboard saves none.
func (r role) standIn(variable string) string {
	name := strings.TrimLeft(variable, "_0123456789")
	if keyword(name) != parser.IDENTIFIER && r != labelValue && r != pattern {
		name = "a_" + name // not a keyword, such as group
	}
	switch r {
	case clause:
		return ""
	case matchers:
		return name + `="` + name + `"`
	case quotedValue:
		return `"` + name + `"`
	case matchOperator:
		return "=~"
	case binaryOperator:
		return ">"
	case aggregation:
		return "sum"
	case rangeFunction:
		return "rate"
	case number:
		return "5"
	case rank:
		return "0.9"
	case timeUnit:
		return "m"
	case window:
		return "5m"
	default:
		return name
	}
}

// takesSeveral reports whether a choice of several values, or of all, makes sense.
func (u use) takesSeveral() bool {
	return u.role == pattern || u.role == replacement || u.role == labelList
}

// mayBeEmpty reports whether a query can do without the value.
func (r role) mayBeEmpty() bool { return r <= matchers }
