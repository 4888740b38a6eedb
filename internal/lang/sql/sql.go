// Package sql finds, edits, generates and shrinks SQL queries.
//
// The parse tree says what a query means, and its tokens say where each part is.
// Edits are spliced into the query's own text. Printing the tree would be slower,
// and would turn INTERVAL '5' MINUTE into a spelling that only PostgreSQL reads.
package sql

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/parse"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Language is PostgreSQL's SQL.
type Language struct{}

type query struct {
	text   string
	tree   *pg.SelectStmt
	tokens []*pg.ScanToken
	names  names
	// top is nil unless the statement is one plain SELECT.
	top   *block
	sites []lang.Site
}

// Parse reads one SELECT statement.
func (Language) Parse(text string) (lang.Query, error) {
	tree, err := parse.SQL(text)
	if err != nil {
		return nil, err
	}
	tokens, err := parse.SQLTokens(text)
	if err != nil {
		return nil, err
	}
	tokens = slices.DeleteFunc(tokens, func(t *pg.ScanToken) bool { return t.GetToken() == pg.Token_ASCII_59 })
	q := &query{text: text, tree: tree, tokens: tokens, names: namesIn(tree)}
	q.findTopK()
	q.findSites(tree)
	return q, nil
}

func (q *query) Sites() []lang.Site { return q.sites }

func (q *query) HasOneAnswer() bool {
	return q.top != nil && q.top.end == q.top.having.end && !q.names.hasSubquery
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

// visit calls f for each message in a tree, and goes below those for which it
// returns true.
func visit(tree proto.Message, f func(proto.Message) bool) {
	if !f(tree) {
		return
	}
	tree.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.Message() == nil:
		case field.IsList():
			for i := range value.List().Len() {
				visit(value.List().Get(i).Message().Interface(), f)
			}
		default:
			visit(value.Message().Interface(), f)
		}
		return true
	})
}
