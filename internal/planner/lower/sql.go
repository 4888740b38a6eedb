package lower

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/planfuzz/planfuzz/internal/parse"
	"github.com/planfuzz/planfuzz/internal/planner/algebra"
)

// A selectLowering lowers one aggregating SELECT over one table. Like a
// bufio.Scanner, it keeps its first error.
type selectLowering struct {
	stmt  *pg.SelectStmt
	query Query
	scan  algebra.Scan
	keys  algebra.Keys
	sites []*algebra.Expr // one for each distinct aggregate
	// ungrouped counts the columns that are read after grouping, and are no keys.
	ungrouped int
	err       error
}

func lowerSQL(text string) (*Query, error) {
	stmt, err := parse.SQL(text)
	if err != nil {
		return nil, err
	}
	if construct := outsideAlgebra(stmt); construct != "" {
		return nil, errors.New(construct)
	}
	l := &selectLowering{stmt: stmt}
	l.query.Table = stmt.GetFromClause()[0].GetRangeVar().GetRelname()
	l.scan = algebra.Scan{Source: l.query.Table, Table: true}
	l.where()
	if schema := stmt.GetFromClause()[0].GetRangeVar().GetSchemaname(); schema != "" {
		l.scan.Residual += " in schema " + schema // facts go by the table's name alone
	}
	l.groupBy()
	l.query.Expr = l.output()
	query := l.query // so that the parse tree is not kept
	return &query, l.err
}

func outsideAlgebra(stmt *pg.SelectStmt) string {
	from := stmt.GetFromClause()
	switch {
	case stmt.GetWithClause() != nil:
		return "WITH"
	case stmt.GetLarg() != nil:
		return "UNION, INTERSECT or EXCEPT"
	case len(stmt.GetDistinctClause()) > 0:
		return "SELECT DISTINCT"
	case len(from) == 0:
		return "a SELECT without FROM"
	case len(from) > 1 || from[0].GetJoinExpr() != nil:
		return "a join"
	case from[0].GetRangeVar() == nil:
		return "a subquery or function in FROM"
	case stmt.GetLimitOffset() != nil || stmt.GetLimitOption() == pg.LimitOption_LIMIT_OPTION_WITH_TIES:
		return "OFFSET or WITH TIES"
	}
	return ""
}

func (l *selectLowering) unsupported(construct string) {
	if l.err == nil {
		l.err = errors.New(construct)
	}
}

func (l *selectLowering) groupBy() {
	var keys []string
	for _, item := range l.stmt.GetGroupClause() {
		key, alias := l.resolve(item), columnName(item)
		if isAggregate(key.GetFuncCall()) {
			key = item
		}
		text := l.spell(key, perRow)
		if l.query.Columns.Has(alias) {
			text = alias // a column of the table wins over an alias
		}
		keys = append(keys, text)
	}
	l.keys = algebra.Keys{Labels: algebra.NewNames(keys...)}
}

// resolve returns the output column that a GROUP BY or ORDER BY item names by
// position or alias, or else the item.
func (l *selectLowering) resolve(item *pg.Node) *pg.Node {
	name := item.GetColumnRef().GetFields()
	for i, node := range l.stmt.GetTargetList() {
		target := node.GetResTarget()
		byAlias := len(name) == 1 && target.GetName() != "" && target.GetName() == parse.LastName(name)
		if byAlias || item.GetAConst().GetIval().GetIval() == int32(i+1) {
			return target.GetVal()
		}
	}
	return item
}

// output lowers the select list, HAVING, ORDER BY and LIMIT. The names and order
// of output columns cost nothing, and are left out.
func (l *selectLowering) output() *algebra.Expr {
	var computed []string
	var having []*pg.Node
	for _, cond := range conjuncts(l.stmt.GetHavingClause()) {
		if !l.keys.Has(listOf(cond).column) || !l.constrain(cond) { // a test of a key is one of the rows
			having = append(having, cond)
		}
	}
	for _, node := range l.stmt.GetTargetList() {
		val := node.GetResTarget().GetVal()
		if text := l.spell(val, perGroup); !l.keys.Has(text) && !isAggregate(val.GetFuncCall()) {
			computed = append(computed, text)
		}
	}
	for _, cond := range having {
		computed = append(computed, "having "+l.spell(cond, perGroup))
	}
	order := l.orderBy()
	if len(l.sites) == 0 {
		if len(l.keys.Labels) == 0 {
			l.unsupported("a SELECT without aggregation")
		}
		l.site(algebra.Measure{Name: algebra.Count})
	}
	if l.ungrouped > 0 {
		l.unsupported("an unknown aggregate, or a column that is neither grouped nor aggregated")
	}
	e := l.sites[0]
	if len(l.sites) > 1 || len(computed) > 0 {
		name := strings.TrimSpace("select " + strings.Join(algebra.NewNames(computed...), ", "))
		e = algebra.Apply(algebra.Step{Name: name, Tolerant: true, Commutative: true}, l.sites...)
	}
	return l.limit(e, order)
}

func (l *selectLowering) orderBy() string {
	items := make([]string, len(l.stmt.GetSortClause()))
	for i, node := range l.stmt.GetSortClause() {
		by := node.GetSortBy()
		items[i] = l.spell(l.resolve(by.GetNode()), perGroup)
		if by.GetSortbyDir() == pg.SortByDir_SORTBY_DESC {
			items[i] += " desc"
		}
		if by.GetSortbyDir() == pg.SortByDir_SORTBY_USING {
			l.unsupported("ORDER BY … USING")
		}
		if by.GetSortbyNulls() != pg.SortByNulls_SORTBY_NULLS_DEFAULT {
			items[i] += " " + by.GetSortbyNulls().String()
		}
	}
	return strings.Join(items, ", ")
}

func (l *selectLowering) limit(e *algebra.Expr, order string) *algebra.Expr {
	count := l.stmt.GetLimitCount()
	if count == nil || count.GetAConst().GetIsnull() {
		if order == "" {
			return e
		}
		return algebra.Apply(algebra.Step{Name: "order by " + order, Tolerant: true}, e)
	}
	k := count.GetAConst().GetIval().GetIval()
	if k < 1 {
		l.unsupported("a LIMIT that is not a positive number")
	}
	if e.Op == algebra.OpSummarize && order == e.Stat.String()+" desc" {
		return algebra.TopK(e, algebra.Keys{}, algebra.Largest, int(k))
	}
	return algebra.TopK(e, algebra.Keys{}, "order by "+order, int(k))
}

// site records that the statement needs stat, and spells it.
func (l *selectLowering) site(stat algebra.Measure) string {
	e := algebra.Summarize(l.scan, l.keys, stat)
	if !slices.ContainsFunc(l.sites, func(s *algebra.Expr) bool { return s.ID == e.ID }) {
		l.sites = append(l.sites, e)
	}
	return stat.String()
}

var sqlAggregates = map[string]algebra.Measure{
	"sum": {Name: algebra.Sum}, "count": {Name: algebra.Count}, "avg": {Name: algebra.Average},
	"min": {Name: algebra.Min}, "max": {Name: algebra.Max},
	"stddev": {Name: "stddev_samp"}, "stddev_samp": {Name: "stddev_samp"}, "stddev_pop": {Name: "stddev"},
	"variance": {Name: "var_samp"}, "var_samp": {Name: "var_samp"}, "var_pop": {Name: "stdvar"},

	"percentile_cont":        {State: algebra.Ranks, Name: algebra.Quantile},
	"approx_percentile_cont": {State: algebra.Ranks, Name: algebra.Quantile},
	"percentile_disc":        {State: algebra.Ranks, Name: "discrete quantile"},
	"median":                 {State: algebra.Ranks, Name: algebra.Quantile, Rank: 0.5},
	"approx_median":          {State: algebra.Ranks, Name: algebra.Quantile, Rank: 0.5},
	"approx_distinct":        distinctCount,

	"array_agg": opaque, "string_agg": opaque, "bool_and": opaque, "bool_or": opaque, "every": opaque,
	"bit_and": opaque, "bit_or": opaque, "corr": opaque, "covar_pop": opaque, "covar_samp": opaque, "mode": opaque,
}

var (
	distinctCount = algebra.Measure{State: algebra.Members, Name: "distinct count"}
	opaque        = algebra.Measure{State: algebra.Opaque}
)

func isAggregate(call *pg.FuncCall) bool {
	_, ok := sqlAggregates[parse.LastName(call.GetFuncname())]
	return ok
}

func (l *selectLowering) measure(call *pg.FuncCall) algebra.Measure {
	name := parse.LastName(call.GetFuncname())
	stat, args := sqlAggregates[name], l.spellAll(call.GetArgs(), perRow)
	var order []string
	for _, by := range call.GetAggOrder() {
		order = append(order, l.spell(by.GetSortBy().GetNode(), perRow))
		if by.GetSortBy().GetSortbyDir() == pg.SortByDir_SORTBY_DESC {
			order = append(order, "desc")
		}
	}
	if call.GetAggWithinGroup() {
		args, order = append(order, args...), nil // the column, then the rank
	}
	switch {
	case call.GetAggFilter() != nil:
		name += " filter " + l.spell(call.GetAggFilter(), perRow)
	case len(order) > 0:
	case name == "count" && (call.GetAggStar() || !call.GetAggDistinct() && slices.Equal(args, []string{"1"})):
		return stat
	case call.GetAggDistinct() && name == "count" && len(args) == 1:
		stat = distinctCount
		fallthrough
	case !call.GetAggDistinct() && len(args) == 1 && stat != opaque:
		stat.Column = args[0]
		return stat
	case stat.State == algebra.Ranks && len(args) == 2:
		if rank, err := strconv.ParseFloat(args[1], 64); err == nil {
			stat.Column, stat.Rank = args[0], rank
			return stat
		}
	}
	if call.GetAggDistinct() {
		name += " distinct"
	}
	return algebra.Measure{State: algebra.Opaque, Name: fmt.Sprint(name, order), Column: strings.Join(args, ", ")}
}
