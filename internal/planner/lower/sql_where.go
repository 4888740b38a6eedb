package lower

import (
	"slices"
	"strconv"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/planfuzz/planfuzz/internal/parse"
	"github.com/planfuzz/planfuzz/internal/planner/algebra"
)

// where splits the WHERE clause into a window, a selection and a residual.
func (l *selectLowering) where() {
	var residual []string
	var oldest, newest time.Duration
	for _, cond := range conjuncts(l.stmt.GetWhereClause()) {
		column, from, to := timeBounds(cond.GetAExpr())
		switch {
		case column != "" && (l.query.TimeColumn == "" || l.query.TimeColumn == column):
			l.query.TimeColumn, newest = column, max(newest, to)
			if from > 0 && (oldest == 0 || from < oldest) {
				oldest = from
			}
		case !l.constrain(cond):
			residual = append(residual, l.spell(cond, perRow))
		}
	}
	if l.query.TimeColumn != "" && oldest <= newest {
		l.unsupported("a time window that is empty or has no start")
	}
	l.scan.Window, l.scan.Offset = millis(oldest-newest), millis(newest)
	l.scan.Residual = strings.Join(algebra.NewNames(residual...), " and ")
}

func conjuncts(cond *pg.Node) (all []*pg.Node) {
	if cond == nil {
		return nil
	}
	if cond.GetBoolExpr().GetBoolop() != pg.BoolExprType_AND_EXPR {
		return []*pg.Node{cond}
	}
	for _, arg := range cond.GetBoolExpr().GetArgs() {
		all = append(all, conjuncts(arg)...)
	}
	return all
}

// timeBounds reads a comparison of a column with now(), as how long ago the rows
// start and end. It draws no line between > and >=.
func timeBounds(cond *pg.A_Expr) (column string, from, to time.Duration) {
	left, op, right := cond.GetLexpr(), parse.LastName(cond.GetName()), cond.GetRexpr()
	if bounds := right.GetList().GetItems(); cond.GetKind() == pg.A_Expr_Kind_AEXPR_BETWEEN {
		from, hasFrom := parse.Ago(bounds[0])
		if to, hasTo := parse.Ago(bounds[1]); hasFrom && hasTo {
			return columnName(left), from, to
		}
	}
	after, before := op == ">" || op == ">=", op == "<" || op == "<="
	if columnName(left) == "" {
		left, right, after, before = right, left, before, after
	}
	switch ago, ok := parse.Ago(right); {
	case ok && after:
		return columnName(left), ago, 0
	case ok && before:
		return columnName(left), 0, ago
	}
	return "", 0, 0
}

func columnName(node *pg.Node) string { return parse.LastName(node.GetColumnRef().GetFields()) }

// constrain adds cond to the selection, if it tests one column against constants.
func (l *selectLowering) constrain(cond *pg.Node) bool {
	list := listOf(cond)
	if list.column == "" {
		return l.constrainByTest(cond)
	}
	if slices.ContainsFunc(list.values, isOddNumber) {
		l.query.Textual = l.query.Textual.Union(algebra.Names{list.column})
	}
	constraint := algebra.OneOf
	if list.negated {
		constraint = algebra.NoneOf
	}
	l.scan.Selection = l.scan.Selection.And(constraint(l.column(list.column), list.values...))
	return true
}

func isOddNumber(value string) bool {
	if n, err := strconv.ParseInt(strings.TrimSpace(value), 10, 64); err == nil {
		return value != strconv.FormatInt(n, 10)
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	return err == nil && value != strconv.FormatFloat(n, 'f', -1, 64)
}

func (l *selectLowering) constrainByTest(cond *pg.Node) bool {
	column, _, _ := comparison(cond.GetAExpr())
	if test := cond.GetNullTest(); test != nil {
		column = columnName(test.GetArg())
	}
	if column != "" {
		l.scan.Selection = l.scan.Selection.And(algebra.Passing(column, algebra.Test{Text: ": " + l.spell(cond, perRow)}))
	}
	return column != ""
}

// A list says that a column has one of some values or, if negated, another. NULL
// meets neither. Its column is empty if a condition says something else.
type list struct {
	column  string
	values  []string
	negated bool
}

func listOf(cond *pg.Node) list {
	switch logic := cond.GetBoolExpr(); logic.GetBoolop() {
	case pg.BoolExprType_NOT_EXPR:
		inner := listOf(logic.GetArgs()[0])
		inner.negated = !inner.negated
		return inner
	case pg.BoolExprType_OR_EXPR:
		var all list
		for i, arg := range logic.GetArgs() {
			one := listOf(arg)
			if one.negated || i > 0 && one.column != all.column {
				return list{}
			}
			all.column, all.values = one.column, append(all.values, one.values...)
		}
		return all
	default:
		column, op, values := comparison(cond.GetAExpr())
		if kind := cond.GetAExpr().GetKind(); op != "=" && op != "<>" || kind != pg.A_Expr_Kind_AEXPR_OP && kind != pg.A_Expr_Kind_AEXPR_IN {
			return list{}
		}
		return list{column, values, op == "<>"}
	}
}

// comparison reads an operator between a column and constants, on either side.
func comparison(cond *pg.A_Expr) (column, op string, values []string) {
	left, right := cond.GetLexpr(), cond.GetRexpr()
	if columnName(left) == "" {
		left, right = right, left
	}
	if values, constant := literals(right); constant {
		return columnName(left), parse.LastName(cond.GetName()), values
	}
	return "", "", nil
}

// literals reads a constant, a list of constants, or nothing.
func literals(node *pg.Node) (values []string, ok bool) {
	items := node.GetList().GetItems()
	if items == nil && node != nil {
		items = []*pg.Node{node}
	}
	for _, item := range items {
		value, ok := parse.Literal(item)
		if !ok {
			return nil, false
		}
		values = append(values, value)
	}
	return values, true
}
