package sql

import (
	"fmt"
	"slices"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
)

// A rewrite spells the query with one site written in another way, or returns ""
// if it does not apply.
type rewrite struct {
	name  string
	apply func(*syntax) string
}

func (q *query) Respellings() []lang.Rewrite {
	return append(
		q.applyAll(rewrite{"a window in seconds", (*syntax).windowInSeconds}, rewrite{"parentheses", (*syntax).parenthesize}),
		lang.Rewrite{Name: "lower case", Text: q.lowerCase()},
	)
}

func (q *query) Rewrites() []lang.Rewrite {
	return q.applyAll(
		rewrite{"an equality as a list", onList(equalityAsList)},
		rewrite{"a list as a disjunction", onList(listAsDisjunction)},
		rewrite{"a list as a double negation", onList(listAsDoubleNegation)},
		rewrite{"a filter on a key as HAVING", (*syntax).filterAsHaving},
		rewrite{"count(*) as count(1)", (*syntax).countOnes},
	)
}

func (q *query) applyAll(rewrites ...rewrite) (all []lang.Rewrite) {
	for _, site := range q.sites {
		for _, r := range rewrites {
			if s, ok := site.Syntax.(*syntax); ok {
				if text := r.apply(s); text != "" {
					all = append(all, lang.Rewrite{Name: r.name, Text: text})
				}
			}
		}
	}
	return all
}

// lowerCase: SELECT is select.
func (q *query) lowerCase() string {
	text := []byte(q.text)
	for _, t := range q.tokens {
		if t.GetKeywordKind() != pg.KeywordKind_NO_KEYWORD {
			copy(text[t.GetStart():], strings.ToLower(q.text[t.GetStart():t.GetEnd()]))
		}
	}
	return string(text)
}

// windowInSeconds: INTERVAL '5' MINUTE is INTERVAL '300 seconds'. A day is not
// always as many seconds.
func (s *syntax) windowInSeconds() string {
	window := s.original.Window
	if window == 0 || window >= 24*time.Hour || window%time.Second != 0 {
		return ""
	}
	other := *s
	other.window = fmt.Sprintf("%sINTERVAL '%d seconds'", s.windowPrefix, window/time.Second)
	return other.InPlace(s.original)
}

// parenthesize: WHERE a AND b is WHERE (a AND b).
func (s *syntax) parenthesize() string {
	all := span{s.block.where.start + 1, s.block.where.end}
	if all.empty() {
		return ""
	}
	return s.query.replace(all, "("+s.query.spell(all)+")")
}

// onList is the rewrite that respells a site's first list of values.
func onList(respell func(lang.Filter) string) func(*syntax) string {
	return func(s *syntax) string {
		site := s.original
		i := slices.IndexFunc(site.Filters, func(f lang.Filter) bool { return f.Label != "" && f.Values != nil })
		if i < 0 {
			return ""
		}
		site.Filters = slices.Clone(site.Filters)
		if site.Filters[i].Text = respell(site.Filters[i]); site.Filters[i].Text == "" {
			return ""
		}
		return site.InPlace()
	}
}

// equalityAsList: a = 1 is a IN (1).
func equalityAsList(f lang.Filter) string {
	if len(f.Values) > 1 {
		return ""
	}
	return tree.Identifier(f.Label) + " IN (" + literals(f) + ")"
}

// listAsDisjunction: a IN (1, 2) is (a = 1 OR a = 2).
func listAsDisjunction(f lang.Filter) string {
	if len(f.Values) < 2 {
		return ""
	}
	var each []string
	for _, v := range f.Values {
		each = append(each, condition(lang.Filter{Label: f.Label, Values: []string{v}, Numeric: f.Numeric}))
	}
	return "(" + strings.Join(each, " OR ") + ")"
}

// listAsDoubleNegation: a IN (1, 2) is NOT (a NOT IN (1, 2)). A NULL fails both.
func listAsDoubleNegation(f lang.Filter) string {
	return "NOT (" + tree.Identifier(f.Label) + " NOT IN (" + literals(f) + "))"
}

// filterAsHaving: WHERE a = 1 GROUP BY a is GROUP BY a HAVING a = 1.
func (s *syntax) filterAsHaving() string {
	site, b := s.original, s.block
	i := slices.IndexFunc(site.Filters, func(f lang.Filter) bool { return f.Values != nil && slices.Contains(site.Keys, f.Label) })
	if i < 0 || !b.having.empty() {
		return ""
	}
	var targets []string
	for _, p := range b.targets {
		targets = append(targets, s.query.spell(p.span))
	}
	grouped := s.assemble(site.WithoutFilter(i), targets) + " HAVING " + site.Filters[i].Text
	return s.query.replace(span{b.start, b.having.end}, grouped)
}

// countOnes: count(*) is count(1).
func (s *syntax) countOnes() string {
	if !s.argument.empty() {
		return ""
	}
	return s.query.replace(s.call, "count(1)")
}
