package sql

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
)

func (q *query) Simpler() (simpler []string) {
	b := q.top
	if !q.isSimple() {
		return q.simplerTrees()
	}
	for _, clause := range []span{{b.sorted.start, b.end}, {b.sorted.end, b.end}, b.having} {
		if !clause.empty() {
			simpler = append(simpler, q.replace(clause, ""))
		}
	}
	for i := 1; i < len(b.conditions); i++ {
		simpler = append(simpler, q.replace(span{b.conditions[i-1].end, b.conditions[i].end}, ""))
	}
	for _, site := range q.sites {
		if q.isOnTop(site) {
			simpler = append(simpler, site.Syntax.(*syntax).simpler()...)
		}
	}
	return simpler
}

// isSimple reports whether the statement only aggregates one table under a
// conjunction of tests, so that edits of its sites can make it as small as it can be.
func (q *query) isSimple() bool {
	return q.top != nil && len(q.names.tables) == 1 && len(q.names.ctes) == 0 && !q.names.hasSubquery &&
		slices.ContainsFunc(q.sites, q.isOnTop) && !slices.ContainsFunc(q.top.conditions, func(p piece) bool { return p.node.GetBoolExpr() != nil })
}

func (q *query) isOnTop(site lang.Site) bool {
	s, ok := site.Syntax.(*syntax)
	return ok && s.block == q.top
}

func (q *query) simplerTrees() (simpler []string) {
	if q.tree() != nil {
		for _, smaller := range tree.Simpler(q.tree()) {
			simpler = append(simpler, smaller.String())
		}
	}
	return simpler
}

// simpler lists the statement with count(*) for the aggregate, its top-k of just
// this aggregate, and the statement with no window.
func (s *syntax) simpler() []string {
	q, site := s.query, s.original
	simpler := []string{q.replace(s.call, "count(*)")}
	if limit := q.sites[0]; limit.Stat == lang.TopK {
		simpler = append(simpler, ranked(site.Alone(), len(s.keys(site))+1, limit.K))
	}
	site.Window = 0
	return append(simpler, site.InPlace())
}

// Skeleton keeps the keywords, operators and names of functions.
func (q *query) Skeleton() string {
	var words []string
	for i, token := range q.tokens {
		word := strings.ToLower(q.spell(span{i, i + 1}))
		switch kind := token.GetToken(); {
		case q.kind(i+1) == pg.Token_ASCII_40:
		case q.kind(i-2) == pg.Token_INTERVAL && token.GetKeywordKind() == pg.KeywordKind_UNRESERVED_KEYWORD:
			continue // its unit
		case kind == pg.Token_GREATER_EQUALS:
			word = ">"
		case token.GetKeywordKind() == pg.KeywordKind_UNRESERVED_KEYWORD && kind != pg.Token_BY,
			slices.Contains([]pg.Token{pg.Token_IDENT, pg.Token_ICONST, pg.Token_FCONST, pg.Token_SCONST}, kind):
			word = "_"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}
