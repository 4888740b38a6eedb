package sql

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/planfuzz/planfuzz/internal/parse"
)

// A block is one SELECT, with the place of each clause. A clause's span starts at
// its keyword; that of a missing clause is empty, and where the clause would be.
type block struct {
	span
	stmt                                     *pg.SelectStmt
	list, from, where, group, having, sorted span
	targets, conditions, groupings           []piece
}

// A piece is an expression and its place.
type piece struct {
	span
	node *pg.Node
}

// readBlock returns nil if it cannot match the statement with its tokens.
func (q *query) readBlock(stmt *pg.SelectStmt) *block {
	if len(stmt.GetTargetList()) == 0 || len(stmt.GetDistinctClause()) > 0 || stmt.GetIntoClause() != nil {
		return nil
	}
	first := q.tokenAt(stmt.GetTargetList()[0].GetResTarget().GetLocation())
	if q.kind(first-1) != pg.Token_SELECT {
		return nil
	}
	b, at := &block{stmt: stmt}, first-1
	clause := func(keyword pg.Token) span {
		start := at
		if q.kind(at) == keyword {
			for at++; !q.startsClause(at); {
				at = q.next(at)
			}
		}
		return span{start, at}
	}
	b.list, b.from, b.where = clause(pg.Token_SELECT), clause(pg.Token_FROM), clause(pg.Token_WHERE)
	b.group, b.having, b.sorted = clause(pg.Token_GROUP_P), clause(pg.Token_HAVING), clause(pg.Token_ORDER)
	b.span = span{first - 1, b.having.end}
	if stmt == q.stmt {
		b.end = len(q.tokens)
	}

	b.targets = pair(q.split(span{first, b.list.end}, pg.Token_ASCII_44), stmt.GetTargetList())
	b.groupings = pair(q.split(span{b.group.start + 2, b.group.end}, pg.Token_ASCII_44), stmt.GetGroupClause())
	if len(b.targets) == 0 || len(b.groupings) != len(stmt.GetGroupClause()) || stmt.GetGroupDistinct() {
		return nil
	}
	if where, all := stmt.GetWhereClause(), (span{b.where.start + 1, b.where.end}); where != nil {
		if where.GetBoolExpr().GetBoolop() == pg.BoolExprType_AND_EXPR {
			b.conditions = pair(q.split(all, pg.Token_AND), where.GetBoolExpr().GetArgs())
		}
		if b.conditions == nil {
			b.conditions = []piece{{all, where}}
		}
	}
	return b
}

func (q *query) startsClause(i int) bool {
	switch kind := q.kind(i); kind {
	case pg.Token_NUL, pg.Token_ASCII_41:
		return true
	case pg.Token_FROM:
		return !q.isName(i) && q.kind(i-1) != pg.Token_DISTINCT
	case pg.Token_GROUP_P, pg.Token_ORDER:
		return q.kind(i+1) == pg.Token_BY
	case pg.Token_WHERE, pg.Token_HAVING, pg.Token_WINDOW, pg.Token_LIMIT, pg.Token_OFFSET, pg.Token_FETCH,
		pg.Token_FOR, pg.Token_UNION, pg.Token_INTERSECT, pg.Token_EXCEPT:
		return !q.isName(i)
	default:
		return false
	}
}

// pair returns nil if there is not one span for each node.
func pair(spans []span, nodes []*pg.Node) (pieces []piece) {
	if len(spans) != len(nodes) {
		return nil
	}
	for i, s := range spans {
		pieces = append(pieces, piece{s, nodes[i]})
	}
	return pieces
}

// resolve returns the output expression that a GROUP BY item names by position or
// by alias, or else the item. A column of the table wins over an alias.
func (q *query) resolve(b *block, item piece) piece {
	name := item.node.GetColumnRef().GetFields()
	for i, p := range b.targets {
		target := p.node.GetResTarget()
		byAlias := len(name) == 1 && target.GetName() == parse.LastName(name) &&
			len(aggregatesIn(target.GetVal())) == 0 && !mentions(target.GetVal(), []string{target.GetName()})
		if !byAlias && item.node.GetAConst().GetIval().GetIval() != int32(i+1) {
			continue
		}
		if target.GetName() != "" {
			if p.end--; q.kind(p.end-1) == pg.Token_AS {
				p.end--
			}
		}
		return piece{p.span, target.GetVal()}
	}
	return item
}

// callSpan returns the place of an aggregate, with its WITHIN GROUP and FILTER.
func (q *query) callSpan(call *pg.FuncCall) span {
	start := q.tokenAt(call.GetLocation())
	open := func(from int) int {
		return from + slices.IndexFunc(q.tokens[from:], func(t *pg.ScanToken) bool { return t.GetToken() == pg.Token_ASCII_40 })
	}
	end := q.next(open(start))
	if call.GetAggWithinGroup() {
		end = q.next(open(end))
	}
	if call.GetAggFilter() != nil {
		end = q.next(open(end))
	}
	return span{start, end}
}
