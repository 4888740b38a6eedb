// Package sql finds, edits, generates and shrinks SQL queries.
//
// The parse tree says what a query means, and its tokens say where each part is. An
// edit of a site is spliced into the query's own text, so that INTERVAL '5' MINUTE
// does not become a spelling that only PostgreSQL reads. Statements with joins and
// subqueries are written, rewritten and shrunk as trees: see the subpackages.
package sql

import (
	"fmt"
	"slices"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/lang/sql/identity"
	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
	"github.com/planfuzz/planfuzz/internal/parse"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Language is PostgreSQL's SQL.
type Language struct{}

type query struct {
	text   string
	stmt   *pg.SelectStmt
	tokens []*pg.ScanToken
	names  names
	// top is nil unless the statement is one plain SELECT.
	top   *block
	sites []lang.Site
	// tree is read when it is first needed. It is nil if it cannot be.
	tree func() *tree.Query
	// Each relation asks these anew.
	oneAnswer, mayBeVolatile func() bool
}

// Parse reads one SELECT statement.
func (Language) Parse(text string) (lang.Query, error) {
	stmt, err := parse.SQL(text)
	if err != nil {
		return nil, err
	}
	tokens, err := parse.SQLTokens(text)
	if err != nil {
		return nil, err
	}
	tokens = slices.DeleteFunc(tokens, func(t *pg.ScanToken) bool { return t.GetToken() == pg.Token_ASCII_59 })
	q := &query{text: text, stmt: stmt, tokens: tokens, names: namesIn(stmt)}
	q.tree = sync.OnceValue(func() *tree.Query { return tree.Read(stmt) })
	q.oneAnswer = sync.OnceValue(func() bool { return q.tree() != nil && q.tree().HasOneAnswer() })
	q.mayBeVolatile = sync.OnceValue(func() bool { return q.tree() == nil || q.tree().MayBeVolatile() })
	q.findTopK()
	q.findSites(stmt)
	return q, nil
}

func (q *query) Sites() []lang.Site { return q.sites }

func (q *query) HasOneAnswer() bool { return q.oneAnswer() }

func (q *query) Identities(tables []*pb.Source, only string, choice uint64) (string, []lang.Equivalent) {
	if q.tree() == nil {
		return "", nil
	}
	return identity.Apply(q.tree(), tables, only, choice)
}

func (q *query) Wrap(operator pb.Operator, k int) (string, bool) {
	if q.top == nil || q.top.end != q.top.having.end {
		return "", false
	}
	text := q.spell(span{0, len(q.tokens)})
	if operator == pb.Operator_OPERATOR_TOP_K {
		return ranked(text, len(q.top.targets), k), true
	}
	// The others go around the aggregate of a statement that is one site and no more.
	if len(q.sites) != 1 || q.sites[0].Alone() != text {
		return "", false
	}
	call := q.sites[0].Syntax.(*syntax).call
	switch operator {
	case pb.Operator_OPERATOR_ARITHMETIC:
		return q.replace(call, fmt.Sprintf("%s * %d", q.spell(call), k)), true
	case pb.Operator_OPERATOR_COMPARISON:
		return fmt.Sprintf("%s HAVING %s > %d", text, q.spell(call), k), true
	default:
		return "", false
	}
}

// ranked spells the k rows of a statement that have the most in one column.
func ranked(statement string, column, k int) string {
	return fmt.Sprintf("%s ORDER BY %d DESC LIMIT %d", statement, column, k)
}
