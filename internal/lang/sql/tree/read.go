package tree

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/planfuzz/planfuzz/internal/parse"
)

// Read returns a statement as a Query, or nil if a part of it cannot even be printed.
func Read(stmt *pg.SelectStmt) *Query {
	r := &reader{}
	if q := r.query(stmt); !r.failed {
		return q
	}
	return nil
}

type reader struct{ failed bool }

var setOps = map[pg.SetOperation]SetOp{pg.SetOperation_SETOP_UNION: Union, pg.SetOperation_SETOP_INTERSECT: Intersect, pg.SetOperation_SETOP_EXCEPT: Except}

func (r *reader) query(stmt *pg.SelectStmt) *Query {
	if r.failed = r.failed || stmt == nil; r.failed || isUnusual(stmt) {
		return &Query{Verbatim: r.deparse(stmt, "")}
	}
	q := &Query{
		Recursive: stmt.GetWithClause().GetRecursive(),
		Targets:   r.exprs(stmt.GetTargetList()),
		Where:     r.conjuncts(stmt.GetWhereClause()),
		Group:     r.groupings(stmt.GetGroupClause()),
		Having:    r.conjuncts(stmt.GetHavingClause()),
		Order:     r.exprs(stmt.GetSortClause()),
		Limit:     r.expr(stmt.GetLimitCount()),
		Offset:    r.expr(stmt.GetLimitOffset()),
	}
	for _, cte := range stmt.GetWithClause().GetCtes() {
		q.CTEs = append(q.CTEs, r.cte(cte.GetCommonTableExpr()))
	}
	if q.Op = setOps[stmt.GetOp()]; q.Op != "" {
		if q.Left, q.Right = r.query(stmt.GetLarg()), r.query(stmt.GetRarg()); stmt.GetAll() {
			q.Op += " ALL"
		}
	}
	if on := stmt.GetDistinctClause(); len(on) > 0 {
		if q.Distinct = on[0].GetNode() == nil; !q.Distinct {
			q.DistinctOn = r.exprs(on)
		}
	}
	for _, from := range stmt.GetFromClause() {
		q.From = append(q.From, r.items(from)...)
	}
	if windows := stmt.GetWindowClause(); len(windows) > 0 {
		q.Windows = r.deparse(&pg.SelectStmt{WindowClause: windows}, "SELECT ")
	}
	if locking := stmt.GetLockingClause(); len(locking) > 0 {
		q.Locking = r.deparse(&pg.SelectStmt{LockingClause: locking}, "SELECT ")
	}
	return q
}

func isUnusual(stmt *pg.SelectStmt) bool {
	for _, node := range stmt.GetWithClause().GetCtes() {
		if cte := node.GetCommonTableExpr(); cte.GetSearchClause() != nil || cte.GetCycleClause() != nil || cte.GetCtequery().GetSelectStmt() == nil {
			return true
		}
	}
	return len(stmt.GetValuesLists()) > 0 || stmt.GetIntoClause() != nil || stmt.GetGroupDistinct() ||
		stmt.GetLimitOption() == pg.LimitOption_LIMIT_OPTION_WITH_TIES
}

var hints = map[pg.CTEMaterialize]string{pg.CTEMaterialize_CTEMaterializeAlways: "MATERIALIZED", pg.CTEMaterialize_CTEMaterializeNever: "NOT MATERIALIZED"}

func (r *reader) cte(cte *pg.CommonTableExpr) *CTE {
	return &CTE{cte.GetCtename(), names(cte.GetAliascolnames()), hints[cte.GetCtematerialized()], r.query(cte.GetCtequery().GetSelectStmt())}
}

func names(nodes []*pg.Node) (names []string) {
	for _, node := range nodes {
		names = append(names, node.GetString_().GetSval())
	}
	return names
}

var joins = map[pg.JoinType]Join{pg.JoinType_JOIN_INNER: Inner, pg.JoinType_JOIN_LEFT: Left, pg.JoinType_JOIN_RIGHT: "RIGHT JOIN", pg.JoinType_JOIN_FULL: "FULL JOIN"}

// items flattens the left side of each join. The first item is joined by a comma.
func (r *reader) items(from *pg.Node) []*Item {
	item := &Item{Join: Comma}
	var alias *pg.Alias
	switch table, sub, join := from.GetRangeVar(), from.GetRangeSubselect(), from.GetJoinExpr(); {
	case table != nil && table.GetCatalogname() == "" && table.GetInh():
		item.Schema, item.Table, alias = table.GetSchemaname(), table.GetRelname(), table.GetAlias()
	case sub != nil:
		item.Query, item.Lateral, alias = r.query(sub.GetSubquery().GetSelectStmt()), sub.GetLateral(), sub.GetAlias()
	case join != nil && join.GetAlias() == nil && join.GetJoinUsingAlias() == nil && !join.GetIsNatural():
		return append(r.items(join.GetLarg()), r.joined(join))
	default:
		if item.Verbatim = r.deparse(&pg.SelectStmt{FromClause: []*pg.Node{from}}, "SELECT FROM "); join != nil && join.GetAlias() == nil {
			item.Verbatim = "(" + item.Verbatim + ")"
		}
	}
	item.Alias, item.Columns = alias.GetAliasname(), names(alias.GetColnames())
	return []*Item{item}
}

func (r *reader) joined(join *pg.JoinExpr) *Item {
	right := r.items(join.GetRarg())
	item := right[0]
	if len(right) > 1 {
		item = &Item{Nested: right}
	}
	item.Join, item.On, item.Using = joins[join.GetJointype()], r.conjuncts(join.GetQuals()), names(join.GetUsingClause())
	if len(item.On)+len(item.Using) == 0 {
		item.Join = Cross
	}
	return item
}

func (r *reader) conjuncts(node *pg.Node) []*Expr {
	if node == nil {
		return nil
	}
	return Conjuncts(r.expr(node))
}

// Conjuncts returns the terms of e, if it is an AND at any depth, or else e.
func Conjuncts(e *Expr) (terms []*Expr) {
	if e.Kind != And {
		return []*Expr{e}
	}
	for _, arg := range e.Args {
		terms = append(terms, Conjuncts(arg)...)
	}
	return terms
}

var groupingSets = map[pg.GroupingSetKind]string{
	pg.GroupingSetKind_GROUPING_SET_ROLLUP: "ROLLUP", pg.GroupingSetKind_GROUPING_SET_CUBE: "CUBE", pg.GroupingSetKind_GROUPING_SET_SETS: "GROUPING SETS",
}

func (r *reader) groupings(nodes []*pg.Node) (list []*Expr) {
	for _, node := range nodes {
		switch set, row := node.GetGroupingSet(), node.GetRowExpr(); {
		case set != nil:
			list = append(list, New(GroupingSets, groupingSets[set.GetKind()], r.groupings(set.GetContent())...))
		case row.GetRowFormat() == pg.CoercionForm_COERCE_IMPLICIT_CAST:
			list = append(list, New(GroupingSets, "", r.groupings(row.GetArgs())...))
		default:
			list = append(list, r.expr(node))
		}
	}
	return list
}

// deparse has PostgreSQL print a statement, which must start with prefix, and cuts that off.
func (r *reader) deparse(stmt *pg.SelectStmt, prefix string) string {
	text, err := "", error(nil)
	if !r.failed {
		text, err = parse.PrintSQL(stmt)
	}
	rest, ok := strings.CutPrefix(text, prefix)
	r.failed = r.failed || err != nil || !ok
	return rest
}
