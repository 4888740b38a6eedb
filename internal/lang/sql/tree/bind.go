package tree

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/planfuzz/planfuzz/internal/lang"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Bind returns q with its names resolved against tables, or nil if q uses anything
// whose meaning is not known. In the result,
//
//   - every item and CTE has a name that no other has, and every column names its
//     item, so that a part can be moved without capturing a name;
//   - a table has no schema, since the facts are those of what its bare name finds;
//   - every target is an As with a name of its own, and there is no Star but count's;
//   - GROUP BY and ORDER BY hold expressions, and positions only in a set operation;
//   - joins are Cross, Inner or Left, and have no USING.
func Bind(q *Query, tables []*pb.Source) (*Query, *Aliases) {
	b := &binder{tables: tables}
	if bound, _ := b.query(q, nil); !b.failed {
		return bound, &b.aliases
	}
	return nil, nil
}

// A short statement could grow without end, if each level of it doubled what is inside.
const (
	// maxTargets is PostgreSQL's own limit, and bounds what stars stand for.
	maxTargets = 1664
	// maxRepeats bounds the subqueries that GROUP BY and ORDER BY name by alias or position.
	maxRepeats = 6
)

type binder struct {
	tables        []*pb.Source
	aliases, ctes Aliases
	repeats       int
	failed        bool
}

func (b *binder) need(condition bool) { b.failed = b.failed || !condition }

// query also returns the names by which the statement knows q's columns.
func (b *binder) query(q *Query, outer *scope) (bound *Query, names []string) {
	if b.need(q.Verbatim+q.Windows+q.Locking == "" && !q.Recursive); b.failed {
		return q, nil
	}
	s, bound := &scope{outer: outer}, &Query{Op: q.Op, Distinct: q.Distinct}
	for _, cte := range q.CTEs {
		bound.CTEs = append(bound.CTEs, b.cte(cte, s))
	}
	bound.Limit, bound.Offset = b.expr(q.Limit, s), b.expr(q.Offset, s)
	if q.Op == "" {
		return bound, b.selection(q, bound, s)
	}
	bound.Left, names = b.query(q.Left, s)
	bound.Right, _ = b.query(q.Right, s)
	b.need(len(names) == len(bound.Right.First().Targets))
	for _, by := range q.Order {
		at := position(by.Value(), names)
		b.need(at >= 0)
		bound.Order = append(bound.Order, New(Sort, by.Name, Const(strconv.Itoa(at+1))))
	}
	return bound, names
}

func (b *binder) cte(cte *CTE, s *scope) *CTE {
	q, names := b.query(cte.Query, s)
	copy(names, cte.Columns)
	bound := &CTE{Name: b.ctes.New(cte.Name), Hint: cte.Hint, Query: q}
	for lang.Named(b.tables, bound.Name) != nil {
		bound.Name = b.ctes.New(cte.Name)
	}
	s.ctes = append(s.ctes, visibleCTE{cte.Name, names, bound})
	return bound
}

func (b *binder) selection(q, bound *Query, s *scope) (names []string) {
	bound.From = b.from(q.From, s)
	bound.Where = b.exprs(q.Where, s)
	s.nulled = q.HasGroupingSets()
	bound.Targets, names = b.targets(q.Targets, s)
	output := func(e *Expr) *Expr {
		if at := position(e, names); at < 0 {
			e = b.expr(e, s)
		} else if e = bound.Targets[at].Value(); HasSubquery(e) {
			b.repeats++
		}
		b.need(e.Kind != Constant && b.repeats <= maxRepeats) // a constant would be read as a position
		return e
	}
	for _, key := range q.Group {
		if key.Kind == Column && s.find(key) != nil { // a column of the input wins over an alias
			bound.Group = append(bound.Group, b.expr(key, s))
		} else {
			bound.Group = append(bound.Group, output(key))
		}
	}
	bound.Having = b.exprs(q.Having, s)
	for _, key := range q.DistinctOn {
		bound.DistinctOn = append(bound.DistinctOn, output(key))
	}
	for _, by := range q.Order {
		bound.Order = append(bound.Order, New(Sort, by.Name, output(by.Value())))
	}
	return names
}

func (b *binder) targets(list []*Expr, s *scope) (bound []*Expr, names []string) {
	var own Aliases
	add := func(name string, value *Expr) {
		bound, names = append(bound, New(As, own.New(cmp.Or(name, "value")), value)), append(names, name)
		b.need(len(bound) <= maxTargets)
	}
	if len(list) == 0 { // as in EXISTS (SELECT FROM t)
		list = []*Expr{Const("1")}
	}
	for _, target := range list {
		if target.Kind != Star {
			add(outputName(target), b.expr(target.Value(), s))
			continue
		}
		before := len(bound)
		for _, v := range s.columns {
			if v.in(target.Table) && !b.failed {
				add(v.name, v.value)
			}
		}
		b.need(len(bound) > before && !s.nulled)
	}
	return bound, names
}

// outputName is what the rest of a statement calls a target, or "" if that is not simple to say.
func outputName(target *Expr) string {
	switch {
	case target.Kind == As:
		return target.Name
	case target.Kind == Template && len(target.Args) == 1 && target.Parts[0] == "" && strings.HasPrefix(target.Parts[1], "::"):
		return outputName(target.Args[0])
	}
	return ownName(target)
}

// position returns the target that e names by its alias or its number, or -1.
func position(e *Expr, names []string) int {
	if e.Kind == Column && e.Table == "" {
		return slices.Index(names, e.Name)
	}
	if n, err := strconv.Atoi(e.Name); e.Kind == Constant && err == nil && n > 0 && n <= len(names) {
		return n - 1
	}
	return -1
}

func (b *binder) from(items []*Item, s *scope) (from []*Item) {
	start := 0 // ON and USING do not see past a comma
	for _, item := range items {
		bound, columns := b.item(item, s)
		if item.Join == Comma {
			bound.Join, start = Cross, len(s.columns)
		}
		if len(item.Using) > 0 {
			bound.On, columns = using(item.Using, s.columns[start:], columns)
			s.columns = append(s.columns[:start], columns...)
			b.need(columns != nil)
		} else {
			s.columns = append(s.columns, columns...)
			bound.On = b.exprs(item.On, &scope{outer: s.outer, ctes: s.ctes, columns: s.columns[start:]})
		}
		b.need(bound.Join == Cross || bound.Join == Inner || bound.Join == Left)
		from = append(from, bound)
	}
	return from
}

// item binds all of an item but how it joins.
func (b *binder) item(item *Item, s *scope) (*Item, []visible) {
	name := cmp.Or(item.Alias, item.Table, "subquery")
	bound := &Item{Join: item.Join, Lateral: item.Lateral, Alias: b.aliases.New(name)}
	var values []*Expr
	var names []string
	switch cte := s.cte(item.Table); {
	case item.Query != nil:
		if !item.Lateral {
			s = &scope{outer: s.outer, ctes: s.ctes}
		}
		bound.Query, names = b.query(item.Query, s)
		values = ColumnsOf(bound.Query, bound.Alias)
	case cte.bound != nil && item.Schema == "":
		bound.Table, names, values = cte.bound.Name, slices.Clone(cte.columns), ColumnsOf(cte.bound.Query, bound.Alias)
	default:
		bound.Table, bound.Source = item.Table, lang.Named(b.tables, item.Table)
		b.need(bound.Source != nil && len(item.Columns) == 0) // the facts may leave out a column
		for _, c := range bound.Source.GetColumns() {
			names = append(names, c.GetName())
			values = append(values, &Expr{Table: bound.Alias, Name: c.GetName(), Type: c.GetType(), NotNull: c.GetNotNull(), Source: bound.Source, Origin: c})
		}
	}
	copy(names, item.Columns)
	columns := make([]visible, len(names))
	for i := range columns {
		values[i].NotNull = values[i].NotNull && item.Join != Left
		columns[i] = visible{table: name, name: names[i], value: values[i]}
	}
	return bound, columns
}

// ColumnsOf returns the columns of a bound query, as those of an item with that alias.
func ColumnsOf(q *Query, alias string) (columns []*Expr) {
	if q.Op == "" {
		for _, target := range q.Targets {
			value := target.Value()
			columns = append(columns, &Expr{Table: alias, Name: target.Name, Type: value.Type, NotNull: value.NotNull, Origin: value.Origin})
		}
		return columns
	}
	columns, rights := ColumnsOf(q.Left, alias), ColumnsOf(q.Right, alias)
	for i, c := range columns[:min(len(columns), len(rights))] {
		c.NotNull = c.NotNull && rights[i].NotNull
		if c.Type != rights[i].Type {
			c.Type = pb.ColumnType_COLUMN_TYPE_UNSPECIFIED
		}
		if c.Origin != rights[i].Origin {
			c.Origin = nil
		}
	}
	return columns
}

func (b *binder) exprs(list []*Expr, s *scope) (bound []*Expr) {
	for _, e := range list {
		bound = append(bound, b.expr(e, s))
	}
	return bound
}

func (b *binder) expr(e *Expr, s *scope) *Expr {
	edit := Edit{OnQuery: func(q *Query) *Query {
		bound, _ := b.query(q, s)
		return bound
	}}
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
