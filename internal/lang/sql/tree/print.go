package tree

import (
	"strconv"
	"strings"
)

// String spells q with each clause on a line of its own.
func (q *Query) String() string {
	p := printer{}
	p.Grow(512)
	p.query(q)
	return p.String()
}

func (e *Expr) String() string {
	p := printer{}
	p.expr(e)
	return p.String()
}

type printer struct {
	strings.Builder
	depth int
}

func (p *printer) write(parts ...string) {
	for _, part := range parts {
		p.WriteString(part)
	}
}

func (p *printer) writeIf(wanted bool, parts ...string) {
	if wanted {
		p.write(parts...)
	}
}

// line starts a line with text.
func (p *printer) line(text string) {
	p.WriteByte('\n')
	for range p.depth {
		p.WriteString("  ")
	}
	p.WriteString(text)
}

func (p *printer) query(q *Query) {
	if q.Verbatim != "" {
		p.write(q.Verbatim)
		return
	}
	p.with(q)
	if q.Op == "" {
		p.selection(q)
	} else {
		p.arm(q.Left, q.Left.Op == q.Op)
		p.line(string(q.Op))
		p.line("")
		p.arm(q.Right, false)
	}
	p.clause("ORDER BY ", byPosition(q)...)
	if q.Limit != nil {
		p.clause("LIMIT ", q.Limit)
	}
	if q.Offset != nil {
		p.clause("OFFSET ", q.Offset)
	}
	p.writeIf(q.Locking != "", " ", q.Locking)
}

// byPosition returns q's order, with positions in place of computed targets.
func byPosition(q *Query) []*Expr {
	return each(q.Order, func(by *Expr) *Expr {
		for i, target := range q.Targets {
			if target.Kind == Star || by.Value().Kind <= Constant {
				break
			} else if by.Value().Equal(target.Value()) {
				return New(Sort, by.Name, Const(strconv.Itoa(i+1)))
			}
		}
		return by
	}, new(bool))
}

// ownName is what PostgreSQL calls a target that has no alias, or "" if that is not simple to say.
func ownName(e *Expr) string {
	switch {
	case e.Kind == Column:
		return e.Name
	case e.Kind == Call:
		return strings.Trim(e.Name, `"`)
	case e.Kind == Constant && strings.Trim(e.Name, "0123456789") == "":
		return "?column?"
	}
	return ""
}

func (p *printer) with(q *Query) {
	for i, cte := range q.CTEs {
		p.writeIf(i == 0, "WITH ")
		p.writeIf(i == 0 && q.Recursive, "RECURSIVE ")
		p.writeIf(i > 0, ", ")
		p.write(Identifier(cte.Name))
		p.names(cte.Columns)
		p.write(" AS ")
		p.writeIf(cte.Hint != "", cte.Hint, " ")
		p.nested(cte.Query)
	}
	if len(q.CTEs) > 0 {
		p.line("")
	}
}

func (p *printer) arm(q *Query, chains bool) {
	if (q.Op == "" || chains) && len(q.CTEs)+len(q.Order) == 0 && q.Limit == nil && q.Offset == nil && q.Locking+q.Verbatim == "" {
		p.query(q)
	} else {
		p.nested(q)
	}
}

func (p *printer) nested(q *Query) {
	p.write("(")
	p.depth++
	p.line("")
	p.query(q)
	p.depth--
	p.write(")")
}

func (p *printer) selection(q *Query) {
	p.write("SELECT ")
	p.writeIf(q.Distinct, "DISTINCT ")
	if len(q.DistinctOn) > 0 {
		p.write("DISTINCT ON ")
		p.bracketed(q.DistinctOn)
		p.write(" ")
	}
	p.list(q.Targets)
	if len(q.From) > 0 {
		p.line("FROM ")
		p.items(q.From)
	}
	if len(q.Where) > 0 {
		p.clause("WHERE ", Joined(And, q.Where...))
	}
	p.clause("GROUP BY ", q.Group...)
	if len(q.Having) > 0 {
		p.clause("HAVING ", Joined(And, q.Having...))
	}
	if q.Windows != "" {
		p.line(q.Windows)
	}
}

func (p *printer) clause(keyword string, list ...*Expr) {
	if len(list) > 0 {
		p.line(keyword)
		p.list(list)
	}
}

func (p *printer) items(items []*Item) {
	for i, item := range items {
		if p.writeIf(i > 0 && item.Join == Comma, ", "); i > 0 && item.Join != Comma {
			p.line(string(item.Join) + " ")
		}
		p.item(item)
		if i > 0 && len(item.On) > 0 {
			p.write(" ON ")
			p.expr(Joined(And, item.On...))
		} else if i > 0 && len(item.Using) > 0 {
			p.write(" USING")
			p.names(item.Using)
		}
	}
}

func (p *printer) item(item *Item) {
	p.writeIf(item.Lateral, "LATERAL ")
	switch {
	case item.Query != nil:
		p.nested(item.Query)
	case item.Nested != nil:
		p.write("(")
		p.items(item.Nested)
		p.write(")")
	case item.Table != "":
		p.qualifier(item.Schema)
		p.write(Identifier(item.Table))
	default:
		p.write(item.Verbatim)
	}
	if item.Alias != "" && (item.Alias != item.Table || len(item.Columns) > 0) {
		p.write(" ", Identifier(item.Alias))
		p.names(item.Columns)
	}
}

func (p *printer) qualifier(name string) {
	if name != "" {
		p.write(Identifier(name), ".")
	}
}

func (p *printer) names(names []string) {
	for i, name := range names {
		p.writeIf(i == 0, " (")
		p.writeIf(i > 0, ", ")
		p.write(Identifier(name))
	}
	p.writeIf(len(names) > 0, ")")
}

func (p *printer) list(list []*Expr) {
	for i, e := range list {
		p.writeIf(i > 0, ", ")
		p.expr(e)
	}
}

func (p *printer) bracketed(list []*Expr) {
	p.write("(")
	p.list(list)
	p.write(")")
}

// operand puts brackets round e, unless it binds at least as tightly as any kind
// from Column up to loosest.
func (p *printer) operand(e *Expr, loosest Kind) {
	tight := e.Kind == Call || e.Kind == Scalar || e.Kind == Exists || e.Kind == Template && len(e.Args) == 0 && !strings.Contains(e.Parts[0], " ")
	test := e.Kind == InList || e.Kind == Between || e.Kind == Quantified || e.Kind == Not
	if tight || e.Kind <= loosest || loosest == Postfix && test {
		p.expr(e)
	} else {
		p.bracketed([]*Expr{e})
	}
}

func (p *printer) expr(e *Expr) {
	switch e.Kind {
	case Column, Star:
		p.qualifier(e.Schema)
		p.qualifier(e.Table)
		if p.writeIf(e.Kind == Star, "*"); e.Kind == Column {
			p.write(Identifier(e.Name))
		}
	case Constant:
		p.write(e.Name)
	case Infix, Postfix, InList, Between, Quantified:
		p.test(e, "")
	case And, Or, Not:
		p.logic(e)
	case Call:
		p.call(e)
	case Exists, Scalar:
		p.writeIf(e.Kind == Exists, "EXISTS ")
		p.write(e.Name)
		p.nested(e.Query)
	case Template:
		p.template(e)
	case As:
		if p.expr(e.Args[0]); e.Name != ownName(e.Args[0]) {
			p.write(" AS ", Identifier(e.Name))
		}
	case Sort:
		p.expr(e.Args[0])
		p.writeIf(e.Name != "", " ", e.Name)
	case Window:
		p.window(e)
	case GroupingSets:
		p.writeIf(e.Name != "", e.Name, " ")
		p.bracketed(e.Args)
	}
}

func (p *printer) template(e *Expr) {
	p.write(e.Parts[0])
	for i, after := range e.Parts[1:] {
		if strings.IndexAny(after, ".[") == 0 { // a field or an element of it
			p.bracketed(e.Args[i : i+1])
		} else {
			p.operand(e.Args[i], Star)
		}
		p.write(after)
	}
}

func (p *printer) test(e *Expr, not string) {
	p.operand(e.Args[0], Constant)
	p.write(" ", not)
	switch e.Kind {
	case InList:
		p.write("IN ")
		p.bracketed(e.Args[1:])
	case Between:
		p.write("BETWEEN ")
		p.operand(e.Args[1], Constant)
		p.write(" AND ")
		p.operand(e.Args[2], Constant)
	case Quantified:
		p.write(e.Name, " ")
		p.nested(e.Query)
	case Infix:
		p.write(e.Name, " ")
		p.operand(e.Args[1], Constant)
	default:
		p.write(e.Name)
	}
}

func (p *printer) logic(e *Expr) {
	switch first := e.Args[0]; {
	case e.Kind != Not:
		for i, arg := range e.Args {
			p.writeIf(i > 0 && e.Kind == And, " AND ")
			p.writeIf(i > 0 && e.Kind == Or, " OR ")
			p.operand(arg, Postfix)
		}
	case first.Is(Quantified, In) || first.Kind == InList:
		p.test(first, "NOT ")
	default:
		p.write("NOT ")
		p.operand(first, Constant)
	}
}

func (p *printer) call(e *Expr) {
	p.write(e.Name, "(")
	p.writeIf(e.Distinct, "DISTINCT ")
	p.list(e.Args)
	if p.writeIf(e.WithinGroup, ") WITHIN GROUP ("); len(e.Order) > 0 {
		p.writeIf(!e.WithinGroup, " ")
		p.write("ORDER BY ")
		p.list(e.Order)
	}
	if p.write(")"); e.Filter != nil {
		p.write(" FILTER (WHERE ")
		p.expr(e.Filter)
		p.write(")")
	}
	if e.Over != nil {
		p.write(" OVER ")
		p.expr(e.Over)
	}
}

func (p *printer) window(e *Expr) {
	p.write("(")
	p.writeIf(len(e.Args) > 0, "PARTITION BY ")
	p.list(e.Args)
	p.writeIf(len(e.Args) > 0 && len(e.Order) > 0, " ")
	p.writeIf(len(e.Order) > 0, "ORDER BY ")
	p.list(e.Order)
	p.writeIf(e.Name != "", " ", e.Name)
	p.write(")")
}
