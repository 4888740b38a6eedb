package identity

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
)

// A block is one query of a statement, in the form that identities work on: with
// no WITH, and with the conditions of its inner joins among those of WHERE.
type block struct {
	*tree.Query
	*statement
	written             *tree.Query
	aggregates, windows []*tree.Expr
}

func (s *statement) newBlock(q *tree.Query) *block {
	flat := q.With(func(q *tree.Query) {
		var on []*tree.Expr
		q.CTEs, q.From = nil, slices.Clone(q.From)
		for i, item := range q.From {
			if item.Join == tree.Inner {
				on = append(on, item.On...)
				q.From[i] = item.With(func(it *tree.Item) { it.Join, it.On = tree.Cross, nil })
			}
		}
		q.Where = tree.Plus(on, q.Where...)
	})
	outputs := q.Outputs()
	return &block{flat, s, q, tree.Find(tree.IsAggregate, outputs...), tree.Find(tree.IsWindowed, outputs...)}
}

// withJoins turns cross joins back into inner ones, as people write them.
func withJoins(q *tree.Query) *tree.Query {
	var edit tree.Edit
	edit.OnQuery = func(q *tree.Query) *tree.Query {
		return edit.Below(q).With(func(q *tree.Query) {
			crossed := slices.Clone(q.From)
			q.From = slices.Clone(q.From)
			for _, e := range q.Where {
				named := itemsIn(q, e)
				if len(named) < 2 || e.Kind != tree.Infix || tree.HasSubquery(e) {
					continue
				}
				if at := slices.Index(q.From, named[len(named)-1]); crossed[at].Join == tree.Cross {
					q.From[at] = q.From[at].With(func(it *tree.Item) { it.Join, it.On = tree.Inner, tree.Plus(it.On, e) })
					q.Where = tree.Without(q.Where, e)
				}
			}
		})
	}
	return edit.Query(q)
}

// itemsIn returns the items of q that list names, in order.
func itemsIn(q *tree.Query, list ...*tree.Expr) []*tree.Item {
	columns := tree.Columns(list...)
	return slices.DeleteFunc(slices.Clone(q.From), func(item *tree.Item) bool {
		return !slices.ContainsFunc(columns, func(c *tree.Expr) bool { return c.Table == item.Alias })
	})
}

// namesOnly reports whether item is the only one of the block's that e names.
func (b *block) namesOnly(item *tree.Item, e *tree.Expr) bool {
	named := itemsIn(b.Query, e)
	return len(named) == 1 && named[0] == item
}

// columnsOf returns each column of the aliased item that q names, once.
func columnsOf(alias string, q *tree.Query) (columns []*tree.Expr) {
	look := tree.Edit{OnExpr: tree.Visiting(func(e *tree.Expr) {
		if e.Kind == tree.Column && e.Table == alias && !slices.ContainsFunc(columns, e.Equal) {
			columns = append(columns, e)
		}
	})}
	look.Query(q)
	return columns
}

func (b *block) grouped() bool { return len(b.Group)+len(b.aggregates)+len(b.Having) > 0 }

// plain reports whether the block only joins, filters and projects.
func (b *block) plain() bool { return !b.Distinct && b.plainButForDistinct() }

func (b *block) plainButForDistinct() bool {
	return b.Op == "" && !b.grouped() && !b.Limited() && len(b.windows)+len(b.Order) == 0
}

// allInner reports whether the block's items can be put in any order.
func (b *block) allInner() bool {
	return !slices.ContainsFunc(b.From, func(item *tree.Item) bool { return item.Join == tree.Left || item.Lateral })
}

// readsTwiceAlike reports whether two copies of the block's FROM and WHERE are sure to
// give the same rows. They are not if a subquery picks among ties.
func (b *block) readsTwiceAlike() bool {
	return (&tree.Query{From: b.From, Where: b.Where}).HasOneAnswer()
}

// where returns q with more conditions.
func where(q *tree.Query, conditions ...*tree.Expr) *tree.Query {
	return q.With(func(q *tree.Query) { q.Where = tree.Plus(q.Where, conditions...) })
}

// replaceCondition returns q with some conditions in place of one.
func replaceCondition(q *tree.Query, old *tree.Expr, others ...*tree.Expr) *tree.Query {
	return q.With(func(q *tree.Query) { q.Where = tree.Plus(tree.Without(q.Where, old), others...) })
}

func replaceItem(q *tree.Query, old, other *tree.Item) *tree.Query {
	return (&tree.Edit{OnItem: tree.Replacing(old, other)}).Below(q)
}

// substituting is the edit that puts, for each column, what value returns if that is not nil.
func substituting(value func(column *tree.Expr) *tree.Expr) *tree.Edit {
	return &tree.Edit{OnExpr: func(e *tree.Expr) *tree.Expr {
		if e.Kind != tree.Column {
			return nil
		}
		return value(e)
	}}
}

// realiasing is the edit that makes columns of the items in from those of the items in to.
func realiasing(from, to []*tree.Item) *tree.Edit {
	return substituting(func(c *tree.Expr) *tree.Expr {
		if i := slices.IndexFunc(from, func(item *tree.Item) bool { return item.Alias == c.Table }); i >= 0 {
			return c.With(func(c *tree.Expr) { c.Table = to[i].Alias })
		}
		return nil
	})
}

// sameTables reports whether two blocks are inner joins of the same tables.
func sameTables(a, b *block) bool {
	return a.allInner() && b.allInner() && len(a.From) > 0 &&
		slices.EqualFunc(a.From, b.From, func(x, y *tree.Item) bool { return x.Table != "" && x.Table == y.Table })
}

// common splits two conjunctions into what both have, and what each has besides.
func common(a, b []*tree.Expr) (both, onlyA, onlyB []*tree.Expr) {
	in := func(list []*tree.Expr) func(*tree.Expr) bool {
		return func(e *tree.Expr) bool { return slices.ContainsFunc(list, e.Equal) }
	}
	onlyA = slices.DeleteFunc(slices.Clone(a), in(b))
	return tree.Without(a, onlyA...), onlyA, slices.DeleteFunc(slices.Clone(b), in(a))
}

// eitherOf returns the conditions that keep the rows of both conjunctions.
func eitherOf(a, b []*tree.Expr) []*tree.Expr {
	both, onlyA, onlyB := common(a, b)
	if len(onlyA) == 0 || len(onlyB) == 0 {
		return both
	}
	return append(both, tree.Joined(tree.Or, tree.Joined(tree.And, onlyA...), tree.Joined(tree.And, onlyB...)))
}

// filterable returns a plain query with q's rows, to which conditions can be added.
func (s *statement) filterable(q *tree.Query) *tree.Query {
	if s.newBlock(q).plain() {
		return q
	}
	outer := &tree.Query{From: []*tree.Item{s.derived(q)}}
	for _, c := range tree.ColumnsOf(q, outer.From[0].Alias) {
		outer.Targets = append(outer.Targets, tree.New(tree.As, c.Name, c))
	}
	return outer
}

func (s *statement) derived(q *tree.Query) *tree.Item {
	return &tree.Item{Join: tree.Cross, Query: q, Alias: s.aliases.New("d")}
}

// layers takes the block apart: into a plain query for its rows, and a function
// that puts the rest back on top of any query with those columns.
func (b *block) layers() (rows *tree.Query, top func(*tree.Query) *tree.Query) {
	if b.plain() {
		return b.Query, func(rows *tree.Query) *tree.Query { return rows }
	}
	rows, item := &tree.Query{From: b.From, Where: b.Where}, b.derived(nil)
	rest := b.With(func(q *tree.Query) { q.From, q.Where, q.Group = nil, nil, b.spelledOutGroup() })
	var names tree.Aliases
	for _, from := range b.From {
		for _, c := range columnsOf(from.Alias, rest) {
			rows.Targets = append(rows.Targets, tree.New(tree.As, names.New(c.Name), c))
		}
	}
	rest = substituting(func(c *tree.Expr) *tree.Expr {
		if i := slices.IndexFunc(rows.Targets, func(t *tree.Expr) bool { return t.Value().Equal(c) }); i >= 0 {
			return tree.Ref(item.Alias, rows.Targets[i].Name)
		}
		return nil
	}).Below(rest)
	if rows.Targets == nil {
		rows.Targets = one()
	}
	return rows, func(rows *tree.Query) *tree.Query {
		return rest.With(func(q *tree.Query) { q.From = []*tree.Item{item.With(func(it *tree.Item) { it.Query = rows })} })
	}
}

// spelledOutGroup returns GROUP BY with the columns that it may leave out because
// it has their table's key. Over a derived table it may not.
func (b *block) spelledOutGroup() []*tree.Expr {
	group := b.Group
	for _, e := range tree.Find(func(e *tree.Expr) bool { return isColumn(e) || e.Query != nil || tree.IsAggregate(e) }, b.Outputs()...) {
		for _, c := range tree.Columns(e) {
			keyed := func(item *tree.Item) bool {
				return item.Alias == c.Table && item.Source != nil && b.keyAmong(item, true, b.Group)
			}
			if !tree.IsAggregate(e) && !slices.ContainsFunc(tree.Columns(group...), c.Equal) && slices.ContainsFunc(b.From, keyed) {
				group = tree.Plus(group, c)
			}
		}
	}
	return group
}

func one() []*tree.Expr { return []*tree.Expr{tree.Const("1")} }

func exists(q *tree.Query) *tree.Expr {
	return tree.Sub(tree.Exists, "", q.With(func(q *tree.Query) { q.Targets = one() }))
}

func not(e *tree.Expr) *tree.Expr { return tree.New(tree.Not, "", e) }

func equal(a, b *tree.Expr) *tree.Expr { return tree.New(tree.Infix, "=", a, b) }

func values(list []*tree.Expr) (values []*tree.Expr) {
	for _, e := range list {
		values = append(values, e.Value())
	}
	return values
}

func every(list []*tree.Expr, is func(*tree.Expr) bool) bool {
	return !slices.ContainsFunc(list, func(e *tree.Expr) bool { return !is(e) })
}

func isColumn(e *tree.Expr) bool { return e.Kind == tree.Column }
