// Package compose writes random SELECTs over any catalog. They are valid by
// construction: it tracks which columns are in scope and what each one holds.
//
// It knows nothing of the identities. It only favours what people write: joins along
// keys, filters on values that are there, and parts that repeat.
package compose

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A column is an expression in scope, and what is known of its values.
type column struct {
	*tree.Expr
	facts *pb.Column
	// table is where its values come from. It is nil for a computed one.
	table *pb.Source
}

// A result is a query and its columns, which have names but no item yet.
type result struct {
	*tree.Query
	columns []column
}

// A want is what a query must return: these columns of a table, before any others.
type want struct {
	table *pb.Source
	names []string
	// only allows no others.
	only bool
}

type composer struct {
	r *rand.Rand
	lang.Features
	tables  []*pb.Source
	aliases tree.Aliases
	// shared is the query of the statement's WITH, if it has one.
	shared     result
	sharedName string
	// depth is how many queries are around the one being written.
	depth int
}

// Statement writes a SELECT over some of the tables.
func Statement(r *rand.Rand, tables []*pb.Source, features lang.Features) *tree.Query {
	c := &composer{r: r, Features: features, tables: tables}
	// Misses show best on large tables, so take the larger of two.
	table, other := lang.Pick(r, tables...), lang.Pick(r, tables...)
	if other.GetRowsHeld() > table.GetRowsHeld() {
		table = other
	}
	switch {
	case c.roll(lang.With, 0.08):
		return c.with(table)
	case c.roll(lang.Subqueries, 0.04):
		return &tree.Query{Targets: named(c.scalars(link{table: table}, 2)).Targets}
	}
	return c.query(want{table: table}).Query
}

func (c *composer) with(table *pb.Source) *tree.Query {
	var names tree.Aliases
	for _, t := range c.tables {
		names.New(t.GetName())
	}
	c.shared, c.sharedName = c.nested(c.widened(want{table: table})), names.New("w")
	return c.query(want{table: table, names: []string{c.shared.columns[0].facts.GetName()}}).With(func(q *tree.Query) {
		q.CTEs = []*tree.CTE{{Name: c.sharedName, Query: c.shared.Query}}
	})
}

func (c *composer) chance(p float64) bool { return c.r.Float64() < p }

func (c *composer) roll(feature lang.Features, p float64) bool { return c.Roll(c.r, feature, p) }

// nests is like roll, for something that holds a query. Each level makes it rarer.
func (c *composer) nests(feature lang.Features, p float64) bool {
	const deepest = 2
	return c.depth < deepest && c.roll(feature, p/float64(1+3*c.depth))
}

func (c *composer) nested(w want) result {
	c.depth++
	defer func() { c.depth-- }()
	return c.query(w)
}

func (c *composer) query(w want) result {
	if c.Roll(c.r, lang.SetOperations, 0.12) && !w.only {
		return c.ordered(c.setOperation(c.widened(w)))
	}
	from := c.from(w)
	return c.ordered(c.shape(from, w))
}

// widened returns w with at least one column, and by preference one to join on.
func (c *composer) widened(w want) want {
	add := func(names ...string) {
		for _, name := range names {
			if !slices.Contains(w.names, name) {
				w.names = append(slices.Clip(w.names), name)
			}
		}
	}
	if links := c.links(c.columnsOf(w.table, "")); len(w.names) == 0 && len(links) > 0 && c.chance(0.75) {
		for _, own := range lang.Pick(c.r, links...).own {
			add(own.Name)
		}
	}
	if len(w.names) == 0 || c.chance(0.3) {
		add(lang.Pick(c.r, w.table.GetColumns()...).GetName())
	}
	return w
}

// setOperation puts like columns side by side: the same again, or those that they join.
func (c *composer) setOperation(w want) result {
	w.only = true
	c.depth++
	defer func() { c.depth-- }()
	left := c.shape(c.from(w), w)
	links := slices.DeleteFunc(c.links(left.columns), func(l link) bool { return !slices.Equal(l.own, left.columns) })
	if len(links) > 0 && c.chance(0.5) {
		w = lang.Pick(c.r, links...).want()
	}
	op := lang.Pick(c.r, tree.Union, tree.Union, tree.UnionAll, tree.UnionAll, tree.UnionAll, tree.Intersect, tree.Except, tree.Except)
	return result{&tree.Query{Op: op, Left: left.Query, Right: c.shape(c.from(w), w).Query}, left.columns}
}

// A scope is a FROM and a WHERE, and the columns of each item.
type scope struct {
	*tree.Query
	items [][]column
}

func (s scope) columns() []column { return slices.Concat(s.items...) }

// from starts with w's table, and may join others to it.
func (c *composer) from(w want) scope {
	s := scope{Query: &tree.Query{}}
	s.add(c.item(w))
	joins := lang.Pick(c.r, 0, 0, 0, 1, 1, 1, 2)
	if c.depth > 0 {
		joins = lang.Pick(c.r, 0, 0, 0, 0, 0, 1)
	}
	if c.sharedName != "" && s.From[0].Table == c.sharedName && c.depth == 0 && c.Has(lang.Joins) { // a WITH is there to be used twice
		c.join(&s, []link{{s.items[0][:1], w.table, w.names[:1], false}})
	}
	for ; joins > 0 && c.Has(lang.Joins); joins-- {
		c.join(&s, slices.DeleteFunc(c.links(lang.Pick(c.r, s.items...)), func(l link) bool { return l.many }))
	}
	filters := lang.Pick(c.r, 0, 1, 1, 1, 2)
	if s.From[0].Query != nil {
		filters = max(filters, 1)
	}
	for range filters {
		s.Where = append(s.Where, c.predicate(s))
	}
	return s
}

func (s *scope) add(item *tree.Item, columns []column) {
	s.From, s.items = append(s.From, item), append(s.items, columns)
}

func (c *composer) join(s *scope, links []link) {
	if len(links) == 0 {
		return
	}
	l := lang.Pick(c.r, links...)
	item, columns := c.item(l.want())
	item.Join, item.On = lang.Pick(c.r, tree.Inner, tree.Inner, tree.Inner, tree.Left, tree.Left), l.conditions(columns)
	if c.roll(lang.NullTests, 0.02) {
		item.On[0].Name = tree.NotDistinct
	}
	s.add(item, columns)
	switch {
	case item.Join != tree.Left:
	case c.roll(lang.NullTests, 0.3): // the way to ask for rows with no match
		s.Where = append(s.Where, tree.New(tree.Postfix, tree.IsNull, lang.Pick(c.r, columns...).Expr))
	case c.chance(0.3):
		item.On = append(item.On, c.comparison(lang.Pick(c.r, columns...)))
	}
}

// item returns w's table, or a query that has the wanted columns of it.
func (c *composer) item(w want) (*tree.Item, []column) {
	item := &tree.Item{Join: tree.Cross}
	lacks := func(name string) bool { return find(c.shared.columns, w.table, name).Expr == nil }
	switch w.only = false; {
	case len(w.names) > 0 && !slices.ContainsFunc(w.names, lacks):
		item.Table, item.Alias = c.sharedName, c.aliases.New("a")
		return item, c.shared.as(item.Alias)
	case c.nests(lang.Subqueries, 0.22):
		derived := c.nested(c.widened(w))
		item.Query, item.Alias = derived.Query, c.aliases.New("s")
		return item, derived.as(item.Alias)
	}
	item.Table, item.Alias = w.table.GetName(), c.aliases.New(initial(w.table.GetName()))
	return item, c.columnsOf(w.table, item.Alias)
}

func initial(name string) string {
	if first := strings.ToLower(name[:min(1, len(name))]); first >= "a" && first <= "z" {
		return first
	}
	return "t"
}

func (*composer) columnsOf(table *pb.Source, alias string) (columns []column) {
	for _, facts := range table.GetColumns() {
		columns = append(columns, column{tree.Ref(alias, facts.GetName()), facts, table})
	}
	return columns
}

func (r result) as(alias string) []column {
	columns := slices.Clone(r.columns)
	for i := range columns {
		columns[i].Expr = tree.Ref(alias, columns[i].Name)
	}
	return columns
}

// find returns the first of columns that holds one of a table's, or the zero column.
func find(columns []column, table *pb.Source, name string) column {
	for _, c := range columns {
		if c.table == table && c.facts.GetName() == name {
			return c
		}
	}
	return column{}
}

// findAll is nil unless columns holds all that are named.
func findAll(columns []column, table *pb.Source, names []string) (found []column) {
	for _, name := range names {
		c := find(columns, table, name)
		if c.Expr == nil {
			return nil
		}
		found = append(found, c)
	}
	return found
}
