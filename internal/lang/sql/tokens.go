package sql

import (
	"sort"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// A span is the tokens from start up to end.
type span struct{ start, end int }

func (s span) empty() bool { return s.start >= s.end }

// kind is NUL outside the query.
func (q *query) kind(i int) pg.Token {
	if i < 0 || i >= len(q.tokens) {
		return pg.Token_NUL
	}
	return q.tokens[i].GetToken()
}

// tokenAt returns the token at one of the parse tree's locations.
func (q *query) tokenAt(location int32) int {
	return sort.Search(len(q.tokens), func(i int) bool { return q.tokens[i].GetStart() >= location })
}

func (q *query) spell(s span) string {
	if s.empty() {
		return ""
	}
	return q.text[q.tokens[s.start].GetStart():q.tokens[s.end-1].GetEnd()]
}

// replace returns the query with text in place of s.
func (q *query) replace(s span, text string) string {
	return q.replaceIn(span{0, len(q.tokens)}, s, text)
}

// replaceIn spells whole with text in place of part.
func (q *query) replaceIn(whole, part span, text string) string {
	return join(q.spell(span{whole.start, part.start}), text, q.spell(span{part.end, whole.end}))
}

// join puts spaces between the parts that are not empty.
func join(parts ...string) string {
	var b strings.Builder
	for _, part := range parts {
		if part != "" && b.Len() > 0 {
			b.WriteByte(' ')
		}
		b.WriteString(part)
	}
	return b.String()
}

// next returns the token after i, or after the bracket or CASE that i opens.
func (q *query) next(i int) int {
	for depth := 0; i < len(q.tokens); {
		switch kind := q.kind(i); {
		case q.isName(i):
		case kind == pg.Token_ASCII_40 || kind == pg.Token_ASCII_91 || kind == pg.Token_CASE:
			depth++
		case kind == pg.Token_ASCII_41 || kind == pg.Token_ASCII_93 || kind == pg.Token_END_P:
			depth--
		}
		if i++; depth <= 0 {
			break
		}
	}
	return i
}

// isName reports whether a keyword is used as a name, after AS or a dot.
func (q *query) isName(i int) bool {
	after := q.kind(i - 1)
	return (after == pg.Token_AS || after == pg.Token_ASCII_46) && q.tokens[i].GetKeywordKind() != pg.KeywordKind_NO_KEYWORD
}

// split cuts s at each separator that is in no bracket, CASE or BETWEEN.
func (q *query) split(s span, separator pg.Token) (parts []span) {
	if s.empty() {
		return nil
	}
	start, inBetween := s.start, false
	for i := s.start; i < s.end; i = q.next(i) {
		switch kind := q.kind(i); {
		case kind == pg.Token_BETWEEN:
			inBetween = true
		case kind == pg.Token_AND && inBetween:
			inBetween = false
		case kind == separator:
			parts, start = append(parts, span{start, i}), i+1
		}
	}
	return append(parts, span{start, s.end})
}
