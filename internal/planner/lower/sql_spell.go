package lower

import (
	"fmt"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/planfuzz/planfuzz/internal/parse"
	"github.com/planfuzz/planfuzz/internal/planner/algebra"
)

// A scope is where a scalar expression is evaluated.
type scope bool

const (
	perRow   scope = false
	perGroup scope = true // after grouping, where aggregates may appear
)

// spell returns one text for all spellings of a scalar expression. On the way it
// records the columns and aggregates that the expression reads.
func (l *selectLowering) spell(node *pg.Node, in scope) string {
	before := l.ungrouped
	text := l.spellNode(node, in)
	if in == perGroup && l.keys.Has(text) {
		l.ungrouped = before
	} else if in == perGroup && node.GetColumnRef() != nil {
		l.ungrouped++
	}
	return text
}

func (l *selectLowering) spellNode(node *pg.Node, in scope) string {
	if _, isNow := parse.Ago(node); isNow && in == perRow { // a pane cannot hold what changes as rows age
		l.unsupported("a use of the current time other than a window of fixed length")
	}
	switch n := node.GetNode().(type) {
	case nil:
		return ""
	case *pg.Node_ColumnRef:
		return l.column(columnName(node))
	case *pg.Node_AConst:
		return constant(node)
	case *pg.Node_FuncCall:
		return l.call(n.FuncCall, in)
	case *pg.Node_AExpr:
		op := parse.LastName(n.AExpr.GetName())
		if n.AExpr.GetKind() != pg.A_Expr_Kind_AEXPR_OP {
			op = strings.TrimPrefix(n.AExpr.GetKind().String(), "AEXPR_") + op
		}
		return "(" + l.spell(n.AExpr.GetLexpr(), in) + " " + op + " " + l.spell(n.AExpr.GetRexpr(), in) + ")"
	case *pg.Node_BoolExpr:
		return l.function(strings.TrimSuffix(n.BoolExpr.GetBoolop().String(), "_EXPR"), in, n.BoolExpr.GetArgs()...)
	case *pg.Node_NullTest:
		return l.function(n.NullTest.GetNulltesttype().String(), in, n.NullTest.GetArg())
	case *pg.Node_BooleanTest:
		return l.function(n.BooleanTest.GetBooltesttype().String(), in, n.BooleanTest.GetArg())
	case *pg.Node_List:
		return l.function("", in, n.List.GetItems()...)
	case *pg.Node_CoalesceExpr:
		return l.function("coalesce", in, n.CoalesceExpr.GetArgs()...)
	case *pg.Node_MinMaxExpr:
		return l.function(n.MinMaxExpr.GetOp().String(), in, n.MinMaxExpr.GetArgs()...)
	case *pg.Node_CaseExpr:
		return l.function("case", in, append([]*pg.Node{n.CaseExpr.GetArg(), n.CaseExpr.GetDefresult()}, n.CaseExpr.GetArgs()...)...)
	case *pg.Node_CaseWhen:
		return l.function("when", in, n.CaseWhen.GetExpr(), n.CaseWhen.GetResult())
	case *pg.Node_TypeCast:
		to := n.TypeCast.GetTypeName()
		return l.function(parse.LastName(to.GetNames()), in, append([]*pg.Node{n.TypeCast.GetArg()}, to.GetTypmods()...)...)
	case *pg.Node_SqlvalueFunction:
		return n.SqlvalueFunction.GetOp().String()
	case *pg.Node_SubLink:
		l.unsupported("a subquery")
	case *pg.Node_GroupingSet:
		l.unsupported("grouping sets")
	case *pg.Node_AArrayExpr:
		l.unsupported("an array")
	case *pg.Node_RowExpr:
		l.unsupported("a row of values")
	default:
		l.unsupported("an expression of type " + strings.TrimPrefix(fmt.Sprintf("%T", n), "*pg_query.Node_"))
	}
	return ""
}

func (l *selectLowering) spellAll(nodes []*pg.Node, in scope) []string {
	texts := make([]string, len(nodes))
	for i, node := range nodes {
		texts[i] = l.spell(node, in)
	}
	return texts
}

func (l *selectLowering) function(name string, in scope, args ...*pg.Node) string {
	return name + "(" + strings.Join(l.spellAll(args, in), ", ") + ")"
}

func (l *selectLowering) column(name string) string {
	if name == "" {
		l.unsupported("SELECT *")
	}
	if !l.query.Columns.Has(name) {
		l.query.Columns = l.query.Columns.Union(algebra.Names{name})
	}
	return name
}

func constant(node *pg.Node) string {
	text, ok := parse.Literal(node)
	switch c := node.GetAConst(); {
	case c.GetSval() != nil:
		return strconv.Quote(text)
	case ok:
		return text
	case c.GetIsnull():
		return "null"
	case c.GetBsval() != nil:
		return c.GetBsval().GetBsval()
	default:
		return strconv.FormatBool(c.GetBoolval().GetBoolval())
	}
}

func (l *selectLowering) call(call *pg.FuncCall, in scope) string {
	switch {
	case call.GetOver() != nil:
		l.unsupported("a window function")
	case !isAggregate(call):
		return l.function(parse.LastName(call.GetFuncname()), in, call.GetArgs()...)
	case in == perGroup:
		return l.site(l.measure(call))
	default:
		l.unsupported("an aggregate where only rows are known")
	}
	return ""
}
