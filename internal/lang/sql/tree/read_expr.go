package tree

import (
	"regexp"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/parse"
)

func (r *reader) exprs(nodes []*pg.Node) (list []*Expr) {
	for _, node := range nodes {
		list = append(list, r.expr(node))
	}
	return list
}

func (r *reader) expr(node *pg.Node) *Expr {
	if node == nil {
		return nil
	}
	if e := r.known(node); e != nil {
		return e
	}
	return r.template(node)
}

var (
	logic     = map[pg.BoolExprType]Kind{pg.BoolExprType_AND_EXPR: And, pg.BoolExprType_OR_EXPR: Or, pg.BoolExprType_NOT_EXPR: Not}
	nullTests = map[pg.NullTestType]string{pg.NullTestType_IS_NULL: IsNull, pg.NullTestType_IS_NOT_NULL: IsNotNull}
)

// known returns nil for an expression that has no kind of its own.
func (r *reader) known(node *pg.Node) *Expr {
	switch n := node.GetNode().(type) {
	case *pg.Node_ColumnRef:
		return column(n.ColumnRef.GetFields())
	case *pg.Node_AConst:
		return constant(node)
	case *pg.Node_AExpr:
		return r.operator(n.AExpr)
	case *pg.Node_BoolExpr:
		return New(logic[n.BoolExpr.GetBoolop()], "", r.exprs(n.BoolExpr.GetArgs())...)
	case *pg.Node_NullTest:
		return New(Postfix, nullTests[n.NullTest.GetNulltesttype()], r.expr(n.NullTest.GetArg()))
	case *pg.Node_BooleanTest:
		return New(Postfix, strings.ReplaceAll(n.BooleanTest.GetBooltesttype().String(), "_", " "), r.expr(n.BooleanTest.GetArg()))
	case *pg.Node_FuncCall:
		return r.call(n.FuncCall)
	case *pg.Node_CoalesceExpr:
		return New(Call, "coalesce", r.exprs(n.CoalesceExpr.GetArgs())...)
	case *pg.Node_GroupingFunc:
		return New(Call, "grouping", r.exprs(n.GroupingFunc.GetArgs())...)
	case *pg.Node_SubLink:
		return r.subquery(n.SubLink)
	case *pg.Node_ResTarget:
		if name := n.ResTarget.GetName(); name != "" {
			return New(As, name, r.expr(n.ResTarget.GetVal()))
		}
		return r.expr(n.ResTarget.GetVal())
	case *pg.Node_SortBy:
		return r.sort(n.SortBy)
	}
	return nil
}

func column(fields []*pg.Node) *Expr {
	if len(fields) > 3 {
		return nil
	}
	parts := append(make([]string, 3-len(fields), 3), names(fields)...)
	e := &Expr{Kind: Column, Schema: parts[0], Table: parts[1], Name: parts[2]}
	if e.Name == "" {
		e.Kind = Star
	}
	return e
}

func constant(node *pg.Node) *Expr {
	switch c := node.GetAConst(); {
	case c.GetIsnull():
		return Const("NULL")
	case c.GetBoolval() != nil:
		return Const(strconv.FormatBool(c.GetBoolval().GetBoolval()))
	case c.GetIval() != nil:
		return Const(strconv.Itoa(int(c.GetIval().GetIval())))
	case c.GetFval() != nil:
		return Const(c.GetFval().GetFval())
	case c.GetSval() != nil:
		return Const(Literal(c.GetSval().GetSval(), false))
	}
	return nil
}

var wordOperators = map[pg.A_Expr_Kind]string{pg.A_Expr_Kind_AEXPR_DISTINCT: "IS DISTINCT FROM", pg.A_Expr_Kind_AEXPR_NOT_DISTINCT: NotDistinct}

func (r *reader) operator(e *pg.A_Expr) *Expr {
	if e.GetLexpr() == nil || len(e.GetName()) > 1 {
		return nil
	}
	args := func() []*Expr { return r.exprs(append([]*pg.Node{e.GetLexpr()}, e.GetRexpr().GetList().GetItems()...)) }
	switch name := parse.LastName(e.GetName()); e.GetKind() {
	case pg.A_Expr_Kind_AEXPR_OP:
		return New(Infix, name, r.expr(e.GetLexpr()), r.expr(e.GetRexpr()))
	case pg.A_Expr_Kind_AEXPR_DISTINCT, pg.A_Expr_Kind_AEXPR_NOT_DISTINCT:
		return New(Infix, wordOperators[e.GetKind()], r.expr(e.GetLexpr()), r.expr(e.GetRexpr()))
	case pg.A_Expr_Kind_AEXPR_BETWEEN:
		return New(Between, "", args()...)
	case pg.A_Expr_Kind_AEXPR_IN:
		if name == "<>" {
			return New(Not, "", New(InList, "", args()...))
		}
		return New(InList, "", args()...)
	default:
		return nil
	}
}

func (r *reader) call(call *pg.FuncCall) *Expr {
	if call.GetFuncformat() == pg.CoercionForm_COERCE_SQL_SYNTAX || call.GetFuncVariadic() {
		return nil
	}
	name := names(call.GetFuncname())
	for i := range name {
		name[i] = Identifier(name[i])
	}
	e := New(Call, strings.Join(name, "."), r.exprs(call.GetArgs())...)
	if call.GetAggStar() {
		e.Args = []*Expr{{Kind: Star}}
	}
	e.Distinct, e.WithinGroup, e.Order, e.Filter = call.GetAggDistinct(), call.GetAggWithinGroup(), r.exprs(call.GetAggOrder()), r.expr(call.GetAggFilter())
	if over := call.GetOver(); over != nil {
		e.Over = r.window(over)
	}
	return e
}

// nonDefaultFrame is FRAMEOPTION_NONDEFAULT of PostgreSQL's parsenodes.h.
const nonDefaultFrame = 1

// window is a Constant if it refers to the WINDOW clause.
func (r *reader) window(over *pg.WindowDef) *Expr {
	spell := func(def *pg.WindowDef) string {
		call := &pg.FuncCall{Funcname: []*pg.Node{pg.MakeStrNode("f")}, Over: def}
		return r.deparse(selecting(&pg.Node{Node: &pg.Node_FuncCall{FuncCall: call}}), "SELECT f() OVER ")
	}
	if over.GetName()+over.GetRefname() != "" {
		return Const(spell(over))
	}
	e := &Expr{Kind: Window, Args: r.exprs(over.GetPartitionClause()), Order: r.exprs(over.GetOrderClause())}
	if over.GetFrameOptions()&nonDefaultFrame != 0 {
		frame := spell(&pg.WindowDef{FrameOptions: over.GetFrameOptions(), StartOffset: over.GetStartOffset(), EndOffset: over.GetEndOffset()})
		e.Name = strings.TrimSuffix(strings.TrimPrefix(frame, "("), ")")
	}
	return e
}

func (r *reader) subquery(link *pg.SubLink) *Expr {
	q, operator := r.query(link.GetSubselect().GetSelectStmt()), parse.LastName(link.GetOperName())
	switch kind := link.GetSubLinkType(); {
	case kind == pg.SubLinkType_EXISTS_SUBLINK:
		return Sub(Exists, "", q)
	case kind == pg.SubLinkType_EXPR_SUBLINK:
		return Sub(Scalar, "", q)
	case kind == pg.SubLinkType_ARRAY_SUBLINK:
		return Sub(Scalar, Array, q)
	case kind == pg.SubLinkType_ALL_SUBLINK:
		operator += " ALL"
	case operator == "" || operator == "=":
		operator = In
	default:
		operator += " ANY"
	}
	return Sub(Quantified, operator, q, r.expr(link.GetTestexpr()))
}

var (
	directions = map[pg.SortByDir]string{pg.SortByDir_SORTBY_DESC: "DESC", pg.SortByDir_SORTBY_USING: "USING "}
	nullsAt    = map[pg.SortByNulls]string{pg.SortByNulls_SORTBY_NULLS_FIRST: " NULLS FIRST", pg.SortByNulls_SORTBY_NULLS_LAST: " NULLS LAST"}
)

func (r *reader) sort(by *pg.SortBy) *Expr {
	how := directions[by.GetSortbyDir()] + parse.LastName(by.GetUseOp()) + nullsAt[by.GetSortbyNulls()]
	return New(Sort, strings.TrimSpace(how), r.expr(by.GetNode()))
}

func selecting(value *pg.Node) *pg.SelectStmt {
	return &pg.SelectStmt{TargetList: []*pg.Node{pg.MakeResTargetNodeWithVal(value, 0)}}
}

// A hole is a parameter with a number that no statement uses.
const firstHole = 1_900_000_000

var hole = regexp.MustCompile(`\$19\d{8}`)

// template has PostgreSQL print any other expression, with a hole for each column,
// function and subquery in it.
func (r *reader) template(node *pg.Node) *Expr {
	node = proto.CloneOf(node)
	var filled []*Expr
	parse.VisitSQL(node, func(m proto.Message) bool {
		at, _ := m.(*pg.Node)
		if at == node || at.GetColumnRef() == nil && at.GetFuncCall() == nil && at.GetSubLink() == nil && at.GetGroupingFunc() == nil {
			return true
		}
		filled = append(filled, r.expr(at))
		at.Node = pg.MakeParamRefNode(int32(firstHole+len(filled)-1), 0).GetNode()
		return false
	})
	text := r.deparse(selecting(node), "SELECT ")
	e := &Expr{Kind: Template, Parts: hole.Split(text, -1)}
	for _, found := range hole.FindAllString(text, -1) {
		if n, _ := strconv.Atoi(found[1:]); n-firstHole < len(filled) {
			e.Args = append(e.Args, filled[n-firstHole])
		}
	}
	// A function that stays in the text must not pass for a mere operator.
	if node.GetFuncCall().GetFuncVariadic() || node.GetColumnRef() != nil {
		e.Name = opaque
	}
	r.failed = r.failed || len(e.Args) != len(filled) || len(e.Parts) != len(filled)+1
	return e
}

// opaque names a Template whose text holds a function or a column.
const opaque = "opaque"
