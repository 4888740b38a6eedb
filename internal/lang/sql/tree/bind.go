package tree

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Bind returns q with its names resolved against tables, or nil if q uses anything
// whose meaning is not known. In the result,
//
//   - every item has an alias that no other has, and every column names its item,
//     so that a part can be moved without capturing a name;
//   - every target is an As with a name of its own, and there is no Star but count's;
//   - GROUP BY and ORDER BY hold expressions, and positions only in a set operation;
//   - joins are Cross, Inner or Left.
func Bind(q *Query, tables []*pb.Source) (*Query, *Aliases) {
	b := &binder{tables: tables, aliases: &Aliases{}}
	if bound := b.query(q, nil); !b.failed {
		return bound, b.aliases
	}
	return nil, nil
}

// Aliases hands out names that are not taken.
type Aliases struct{ taken []string }

// New returns wanted, or else its first letters with a number.
func (a *Aliases) New(wanted string) string {
	const longest = 50 // leaves room for the number in PostgreSQL's 63 bytes
	name := wanted
	for n := 2; slices.Contains(a.taken, name); n++ {
		name = strings.ToValidUTF8(wanted[:min(len(wanted), longest)], "") + strconv.Itoa(n)
	}
	a.taken = append(a.taken, name)
	return name
}

// Fork returns aliases that go on from a without changing it.
func (a *Aliases) Fork() *Aliases { return &Aliases{slices.Clip(a.taken)} }

type binder struct {
	tables  []*pb.Source
	aliases *Aliases
	ctes    []string
	failed  bool
}

// A scope is the names that one query brings in.
type scope struct {
	outer *scope
	ctes  []*CTE
	items []visible
	// nulled is set while grouping sets can make any column NULL.
	nulled bool
}

// A visible item is known by the name that the statement gave it.
type visible struct {
	name    string
	columns []*Expr
}

func (b *binder) need(condition bool) { b.failed = b.failed || !condition }

func (b *binder) query(q *Query, outer *scope) *Query {
	if b.need(q.Verbatim+q.Windows+q.Locking == "" && !q.Recursive); b.failed {
		return q
	}
	s, bound := &scope{outer: outer}, &Query{Op: q.Op, Distinct: q.Distinct}
	for _, cte := range q.CTEs {
		b.need(len(cte.Columns) == 0 && b.table(cte.Name) == nil && !slices.Contains(b.ctes, cte.Name))
		b.ctes, s.ctes = append(b.ctes, cte.Name), append(s.ctes, &CTE{Name: cte.Name, Hint: cte.Hint, Query: b.query(cte.Query, s)})
	}
	bound.CTEs, bound.Limit, bound.Offset = s.ctes, b.expr(q.Limit, s), b.expr(q.Offset, s)
	if q.Op == "" {
		b.selection(q, bound, s)
		return bound
	}
	bound.Left, bound.Right = b.query(q.Left, s), b.query(q.Right, s)
	b.need(len(bound.Left.First().Targets) == len(bound.Right.First().Targets))
	for _, by := range q.Order {
		at := position(by.Value(), bound.First().Targets)
		b.need(at >= 0)
		bound.Order = append(bound.Order, New(Sort, by.Name, Const(strconv.Itoa(at+1))))
	}
	return bound
}

func (b *binder) selection(q, bound *Query, s *scope) {
	for _, item := range q.From {
		bound.From = append(bound.From, b.item(item, s))
	}
	bound.Where = b.exprs(q.Where, s)
	s.nulled = q.HasGroupingSets()
	var names Aliases
	for _, target := range q.Targets {
		for _, value := range b.target(target.Value(), s) {
			name := cmp.Or(ownName(value), "value")
			if target.Kind == As {
				name = target.Name
			}
			bound.Targets = append(bound.Targets, New(As, names.New(name), value))
		}
	}
	for _, key := range q.Group {
		if key.Kind == Column && s.find(key) != nil { // a column of the input wins over an alias
			bound.Group = append(bound.Group, b.expr(key, s))
		} else {
			bound.Group = append(bound.Group, b.output(key, bound, s))
		}
	}
	bound.Having = b.exprs(q.Having, s)
	for _, key := range q.DistinctOn {
		bound.DistinctOn = append(bound.DistinctOn, b.output(key, bound, s))
	}
	for _, by := range q.Order {
		bound.Order = append(bound.Order, New(Sort, by.Name, b.output(by.Value(), bound, s)))
	}
	if len(bound.Targets) == 0 { // as in EXISTS (SELECT FROM t)
		bound.Targets = []*Expr{New(As, ownName(Const("1")), Const("1"))}
	}
}

func (b *binder) target(e *Expr, s *scope) (values []*Expr) {
	if e.Kind != Star {
		return []*Expr{b.expr(e, s)}
	}
	for _, item := range s.items {
		if e.Table == "" || e.Table == item.name {
			values = append(values, item.columns...)
		}
	}
	b.need(values != nil && !s.nulled)
	return values
}

// output binds an expression that may name a target by its alias or its position.
func (b *binder) output(e *Expr, bound *Query, s *scope) *Expr {
	if at := position(e, bound.Targets); at >= 0 {
		e = bound.Targets[at].Value()
	} else {
		e = b.expr(e, s)
	}
	b.need(e.Kind != Constant) // it would be read as a position
	return e
}

func position(e *Expr, targets []*Expr) int {
	if n, err := strconv.Atoi(e.Name); e.Kind == Constant && err == nil && n <= len(targets) {
		return max(n, 0) - 1
	}
	return slices.IndexFunc(targets, func(t *Expr) bool { return e.Is(Column, t.Name) && e.Table == "" })
}

func (b *binder) table(name string) *pb.Source {
	if i := slices.IndexFunc(b.tables, func(t *pb.Source) bool { return t.GetName() == name }); i >= 0 {
		return b.tables[i]
	}
	return nil
}

func (b *binder) item(item *Item, s *scope) *Item {
	name := cmp.Or(item.Alias, item.Table, "subquery")
	bound := &Item{Join: item.Join, Table: item.Table, Lateral: item.Lateral, Alias: b.aliases.New(name), Source: b.table(item.Table)}
	if item.Join == Comma {
		bound.Join = Cross
	}
	b.need(len(item.Using)+len(item.Columns) == 0 && (bound.Join == Cross || bound.Join == Inner || bound.Join == Left))
	var columns []*Expr
	switch cte := s.cte(item.Table); {
	case item.Query != nil && item.Lateral:
		bound.Query = b.query(item.Query, s)
		columns = ColumnsOf(bound.Query, bound.Alias)
	case item.Query != nil:
		bound.Query = b.query(item.Query, &scope{outer: s.outer, ctes: s.ctes})
		columns = ColumnsOf(bound.Query, bound.Alias)
	case cte != nil:
		columns = ColumnsOf(cte.Query, bound.Alias)
	default:
		b.need(bound.Source != nil)
		for _, c := range bound.Source.GetColumns() {
			columns = append(columns, &Expr{Table: bound.Alias, Name: c.GetName(), Type: c.GetType(), NotNull: c.GetNotNull(), Source: bound.Source})
		}
	}
	for _, c := range columns {
		c.NotNull = c.NotNull && bound.Join != Left
	}
	s.items = append(s.items, visible{name, columns})
	bound.On = b.exprs(item.On, s)
	return bound
}

// ColumnsOf returns the columns of a bound query, as those of an item with that alias.
func ColumnsOf(q *Query, alias string) (columns []*Expr) {
	if q.Op != "" {
		columns = ColumnsOf(q.Left, alias)
		for i, right := range ColumnsOf(q.Right, alias) {
			if i < len(columns) {
				if columns[i].NotNull = columns[i].NotNull && right.NotNull; columns[i].Type != right.Type {
					columns[i].Type = pb.ColumnType_COLUMN_TYPE_UNSPECIFIED
				}
			}
		}
		return columns
	}
	for _, target := range q.Targets {
		columns = append(columns, &Expr{Table: alias, Name: target.Name, Type: target.Value().Type, NotNull: target.Value().NotNull})
	}
	return columns
}

func (s *scope) cte(name string) *CTE {
	for ; s != nil; s = s.outer {
		if i := slices.IndexFunc(s.ctes, func(c *CTE) bool { return c.Name == name }); i >= 0 {
			return s.ctes[i]
		}
	}
	return nil
}

// find returns the column of this scope that e names, or nil.
func (s *scope) find(e *Expr) *Expr {
	for _, item := range s.items {
		if e.Table != "" && e.Table != item.name {
			continue
		}
		if i := slices.IndexFunc(item.columns, func(c *Expr) bool { return c.Name == e.Name }); i >= 0 {
			return item.columns[i].With(func(c *Expr) { c.NotNull = c.NotNull && !s.nulled })
		}
	}
	return nil
}

func (b *binder) exprs(list []*Expr, s *scope) (bound []*Expr) {
	for _, e := range list {
		bound = append(bound, b.expr(e, s))
	}
	return bound
}

func (b *binder) expr(e *Expr, s *scope) *Expr {
	edit := Edit{OnQuery: func(q *Query) *Query { return b.query(q, s) }}
	edit.OnExpr = func(e *Expr) *Expr {
		switch e.Kind {
		case Column:
			for at := s; at != nil; at = at.outer {
				if found := at.find(e); found != nil {
					return found
				}
			}
			b.need(false)
		case Call:
			b.need(classes[e.Name] != unknown && (e.Over == nil || e.Over.Kind == Window))
			b.need(!IsAggregate(e) || len(e.Args) > 0 && isOwn(e, s))
		case Star:
			b.need(e.Table == "")
		case Template:
			b.need(e.Name != opaque)
		case Quantified:
			b.need(e.Args[0].Kind != Template) // it may be a row
		default:
		}
		return nil
	}
	return edit.Expr(e)
}

// isOwn reports whether an aggregate belongs to s. One whose columns are all from
// further out belongs to a query there.
func isOwn(call *Expr, s *scope) bool {
	columns := Columns(call)
	return len(columns) == 0 || slices.ContainsFunc(columns, func(c *Expr) bool { return s.find(c) != nil })
}
