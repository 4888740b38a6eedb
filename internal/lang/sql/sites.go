package sql

import (
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
	"github.com/planfuzz/planfuzz/internal/parse"
)

var statistics = map[string]lang.Statistic{
	"sum": lang.Sum, "count": lang.Count, "avg": lang.Average, "min": lang.Min, "max": lang.Max,
	"stddev": lang.Spread, "stddev_pop": lang.Spread, "stddev_samp": lang.Spread,
	"variance": lang.Spread, "var_pop": lang.Spread, "var_samp": lang.Spread,
	"percentile_cont": lang.Quantile, "percentile_disc": lang.Quantile, "approx_percentile_cont": lang.Quantile,
	"approx_distinct": lang.Distinct,
}

// A syntax is where a site is in its query: one aggregate of one block.
type syntax struct {
	query    *query
	block    *block
	original lang.Site
	// call is the aggregate, argument what it measures, and rank its constant.
	call, argument, rank span
	// window is the condition that starts the window, and windowPrefix spells
	// another up to its interval.
	window, windowPrefix string
	// fixedKeys are those that are not plain columns. No edit touches them.
	fixedKeys []string
}

// findSites looks in stmt and in the statements that it is built from, but not in
// subqueries of expressions, which may be correlated.
func (q *query) findSites(stmt *pg.SelectStmt) {
	if stmt == nil {
		return
	}
	if b := q.readBlock(stmt); b != nil {
		if stmt == q.stmt {
			q.top = b
		}
		q.sites = append(q.sites, q.sitesOf(b)...)
	}
	q.findSites(stmt.GetLarg())
	q.findSites(stmt.GetRarg())
	for _, cte := range stmt.GetWithClause().GetCtes() {
		q.findSites(cte.GetCommonTableExpr().GetCtequery().GetSelectStmt())
	}
	for from := slices.Clone(stmt.GetFromClause()); len(from) > 0; from = from[1:] {
		if join := from[0].GetJoinExpr(); join != nil {
			from = append(from, join.GetLarg(), join.GetRarg())
		} else if sub := from[0].GetRangeSubselect(); !sub.GetLateral() {
			q.findSites(sub.GetSubquery().GetSelectStmt())
		}
	}
}

func (q *query) sitesOf(b *block) (sites []lang.Site) {
	from := b.stmt.GetFromClause()
	if len(from) != 1 || from[0].GetRangeVar() == nil || len(q.names.ctes) > 0 && q.names.hasSubquery {
		return nil
	}
	shared := syntax{query: q, block: b}
	shared.original.Source = from[0].GetRangeVar().GetRelname()
	if slices.Contains(q.names.ctes, shared.original.Source) || !shared.readKeys() {
		return nil
	}
	shared.readConditions()
	for _, target := range b.targets {
		for _, call := range aggregatesIn(target.node.GetResTarget().GetVal()) {
			if s := shared; s.readCall(call) {
				s.original.Syntax = &s
				sites = append(sites, s.original)
			}
		}
	}
	return sites
}

func aggregatesIn(expr *pg.Node) (calls []*pg.FuncCall) {
	switch call := expr.GetFuncCall(); {
	case expr.GetColumnRef() != nil:
		return nil
	case isAggregate(call):
		return []*pg.FuncCall{call}
	}
	parse.VisitSQL(expr, func(m proto.Message) bool {
		call, _ := m.(*pg.FuncCall)
		if isAggregate(call) {
			calls = append(calls, call)
		}
		_, isSubquery := m.(*pg.SubLink)
		return !isSubquery && !isAggregate(call)
	})
	return calls
}

func isAggregate(call *pg.FuncCall) bool {
	return call.GetOver() == nil && statistics[parse.LastName(call.GetFuncname())] != lang.None
}

func columnName(node *pg.Node) string { return parse.LastName(node.GetColumnRef().GetFields()) }

func (s *syntax) readKeys() bool {
	var keys []piece
	for _, item := range s.block.groupings {
		keys = append(keys, s.query.resolve(s.block, item))
	}
	for i, key := range keys {
		switch {
		case key.node.GetGroupingSet() != nil || key.node.GetRowExpr() != nil:
			return false
		case key != s.block.groupings[i] && s.query.followsFrom(key, slices.Concat(keys[:i], keys[i+1:])):
			// What seems to be its alias may then be a column of the table. And a
			// constant can be a key only by its alias or position.
			return false
		case columnName(key.node) == "":
			s.fixedKeys = append(s.fixedKeys, s.query.spell(key.span))
		case !slices.Contains(s.original.Keys, columnName(key.node)):
			s.original.Keys = append(s.original.Keys, columnName(key.node))
		}
	}
	return true
}

// followsFrom reports whether an expression could be selected if just keys were grouped by.
func (q *query) followsFrom(expr piece, keys []piece) bool {
	ungrouped := func(ref *pg.ColumnRef) bool {
		return !slices.ContainsFunc(keys, func(key piece) bool { return columnName(key.node) == parse.LastName(ref.GetFields()) })
	}
	return !slices.ContainsFunc(namesIn(expr.node).columns, ungrouped) ||
		slices.ContainsFunc(keys, func(key piece) bool { return q.spell(key.span) == q.spell(expr.span) })
}

func (s *syntax) readConditions() {
	var onTime []piece
	var spelled []string
	for _, p := range s.block.conditions {
		if comparesWithNow(p.node.GetAExpr()) {
			onTime, spelled = append(onTime, p), append(spelled, s.query.spell(p.span))
		} else {
			s.original.Filters = append(s.original.Filters, s.query.filterOf(p))
		}
	}
	if len(onTime) == 0 {
		return
	}
	cond := onTime[0].node.GetAExpr()
	column, op := columnName(cond.GetLexpr()), parse.LastName(cond.GetName())
	if ago, _ := parse.Ago(cond.GetRexpr()); len(onTime) == 1 && ago > 0 && column != "" && (op == ">" || op == ">=") {
		s.original.Window, s.window, s.windowPrefix = ago, spelled[0], tree.Identifier(column)+" "+op+" now() - "
		return
	}
	// Any other bounds on time are one filter: they make sense only together.
	s.original.Filters = slices.Insert(s.original.Filters, 0, lang.Filter{Text: strings.Join(spelled, " AND ")})
}

func comparesWithNow(cond *pg.A_Expr) bool {
	return slices.ContainsFunc(append([]*pg.Node{cond.GetLexpr(), cond.GetRexpr()}, cond.GetRexpr().GetList().GetItems()...), func(n *pg.Node) bool {
		_, ok := parse.Ago(n)
		return ok
	})
}

func (q *query) filterOf(p piece) lang.Filter {
	f, cond := lang.Filter{Text: q.spell(p.span)}, p.node.GetAExpr()
	if p.node.GetBoolExpr() != nil && q.next(p.start) != p.end {
		f.Text = "(" + f.Text + ")" // more conditions may follow an OR
	}
	constants := cond.GetRexpr().GetList().GetItems()
	if constants == nil {
		constants = []*pg.Node{cond.GetRexpr()}
	}
	var values []string
	for _, c := range constants {
		value, ok := parse.Literal(c)
		if !ok {
			return f
		}
		values, f.Numeric = append(values, value), c.GetAConst().GetSval() == nil
	}
	if f.Label = columnName(cond.GetLexpr()); cond.GetKind() != pg.A_Expr_Kind_AEXPR_OP && cond.GetKind() != pg.A_Expr_Kind_AEXPR_IN {
		return f
	}
	switch parse.LastName(cond.GetName()) {
	case "=":
		f.Values = slices.Compact(slices.Sorted(slices.Values(values)))
	case "<>":
		f.Passes = func(v string) bool { return !slices.Contains(values, v) }
	}
	return f
}

// readCall reports whether the fuzzer knows what the aggregate computes.
func (s *syntax) readCall(call *pg.FuncCall) bool {
	q, site := s.query, &s.original
	s.call, site.Stat = q.callSpan(call), statistics[parse.LastName(call.GetFuncname())]
	open := s.call.start + 2*len(call.GetFuncname()) - 1
	args := q.split(span{open + 1, q.next(open) - 1}, pg.Token_ASCII_44)
	switch {
	case call.GetAggFilter() != nil || len(args) == 0:
		return false
	case site.Stat == lang.Quantile:
		return s.readQuantile(call, args)
	case call.GetAggDistinct() && site.Stat == lang.Count:
		site.Stat = lang.Distinct
		args[0].start++
	case call.GetAggDistinct():
		return false
	}
	if !call.GetAggStar() {
		s.argument = args[0]
	}
	return len(args) == 1 && len(call.GetAggOrder()) == 0
}

func (s *syntax) readQuantile(call *pg.FuncCall, args []span) bool {
	switch order := call.GetAggOrder(); {
	case len(args) == 2 && len(order) == 0 && !call.GetAggDistinct():
		s.argument, s.rank = args[0], args[1]
	case len(args) == 1 && len(order) == 1 && order[0].GetSortBy().GetSortbyDir() == pg.SortByDir_SORTBY_DEFAULT &&
		order[0].GetSortBy().GetSortbyNulls() == pg.SortByNulls_SORTBY_NULLS_DEFAULT:
		const between = 6 // ) WITHIN GROUP ( ORDER BY
		s.argument, s.rank = span{args[0].end + between, s.call.end - 1}, args[0]
	default:
		return false
	}
	rank, err := strconv.ParseFloat(s.query.spell(s.rank), 64)
	s.original.Rank = rank
	return err == nil
}

// A limit is where the k of a statement's ORDER BY … LIMIT is.
type limit struct {
	query *query
	k     span
}

func (q *query) findTopK() {
	count := q.stmt.GetLimitCount().GetAConst()
	plain := q.stmt.GetLimitOffset() == nil && q.stmt.GetLimitOption() == pg.LimitOption_LIMIT_OPTION_COUNT
	if k := count.GetIval().GetIval(); k > 0 && plain && count.GetLocation() >= 0 && len(q.stmt.GetSortClause()) > 0 {
		at := q.tokenAt(count.GetLocation())
		q.sites = append(q.sites, lang.Site{Stat: lang.TopK, K: int(k), Syntax: limit{q, span{at, at + 1}}})
	}
}

func (l limit) Alone(site lang.Site) string { return l.query.replace(l.k, strconv.Itoa(site.K)) }

func (l limit) InPlace(site lang.Site) string { return l.Alone(site) }
