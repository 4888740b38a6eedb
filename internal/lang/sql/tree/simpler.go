package tree

import (
	"cmp"
	"slices"
)

// Simpler returns the statements that are one cut smaller than root, big cuts first.
// It knows no catalog, so some may not be valid.
func Simpler(root *Query) []*Query {
	var hoisted, cut []*Query
	look := Edit{OnQuery: Visiting(func(q *Query) {
		if q != root {
			hoisted = append(hoisted, q)
		}
		for _, smaller := range smallerQueries(q) {
			cut = append(cut, (&Edit{OnQuery: Replacing(q, smaller)}).Query(root))
		}
	})}
	look.Query(root)
	return slices.Concat(hoisted, cut, withSmallerExprs(root))
}

// withSmallerExprs changes an expression everywhere at once, as one that is grouped or
// sorted by must be.
func withSmallerExprs(root *Query) (made []*Query) {
	type spelling struct {
		kind Kind
		text string
	}
	var distinct []*Expr
	first, like := map[spelling]*Expr{}, map[*Expr]*Expr{}
	look := Edit{OnExpr: Visiting(func(e *Expr) {
		key := spelling{e.Kind, e.String()}
		if first[key] == nil {
			first[key], distinct = e, append(distinct, e)
		}
		like[e] = first[key]
	})}
	look.Query(root)
	for _, e := range distinct {
		for _, smaller := range smallerExprs(e) {
			replace := Replacing(e, smaller)
			made = append(made, (&Edit{OnExpr: func(at *Expr) *Expr { return replace(like[at]) }}).Query(root))
		}
	}
	return made
}

// cuts collects copies of one query, each with one change.
type cuts struct {
	*Query
	made []*Query
}

func (c *cuts) add(applies bool, change func(*Query)) {
	if applies {
		c.made = append(c.made, c.With(change))
	}
}

func smallerQueries(q *Query) []*Query {
	c := &cuts{Query: q}
	if q.Op != "" {
		c.made = []*Query{q.Left, q.Right}
	}
	for _, cte := range q.CTEs {
		c.add(true, func(q *Query) { q.CTEs = Without(q.CTEs, cte) })
	}
	for _, item := range q.From {
		if len(q.From) > 1 {
			c.dropItem(item)
		}
	}
	c.add(len(q.From) > 0 && len(q.Where)+len(q.Group) == 0 && HasSubquery(q.Targets...), func(q *Query) { q.From = nil })
	c.add(len(q.Where) > 1, func(q *Query) { q.Where = nil })
	c.add(len(q.Order) > 0, func(q *Query) { q.Order, q.Limit, q.Offset, q.DistinctOn = nil, nil, nil, nil })
	c.add(q.Limit != nil || q.Offset != nil, func(q *Query) { q.Limit, q.Offset = nil, nil })
	c.add(q.Distinct || len(q.DistinctOn) > 0, func(q *Query) { q.Distinct, q.DistinctOn = false, nil })
	c.add(q.Windows != "", func(q *Query) { q.Windows = "" })
	c.add(q.Locking != "", func(q *Query) { q.Locking = "" })
	c.add(len(q.Group) > 0, ungroup)
	c.lists()
	c.items()
	return c.made
}

func (c *cuts) lists() {
	for _, e := range slices.Concat(c.Where, c.Having, c.Order) {
		c.add(true, func(q *Query) {
			q.Where, q.Having, q.Order = Without(q.Where, e), Without(q.Having, e), Without(q.Order, e)
		})
	}
	for _, key := range c.Group {
		c.add(true, func(q *Query) {
			columns := Columns(key)
			keep(q, func(e *Expr) bool { return e != key && !slices.ContainsFunc(columns, e.Value().Equal) })
		})
	}
	if targets := c.First().Targets; len(targets) > 1 {
		for i := range targets {
			c.made = append(c.made, dropTarget(c.Query, i))
		}
	}
}

func (c *cuts) items() {
	for i, item := range c.From {
		var smaller []*Item
		for _, on := range item.On {
			if slices.ContainsFunc(Without(item.On, on), linksItems) {
				smaller = append(smaller, item.With(func(it *Item) { it.On = Without(it.On, on) }))
			}
		}
		if i > 0 && len(item.On) > 0 && item.Join != Inner {
			smaller = append(smaller, item.With(func(it *Item) { it.Join = Inner }))
		}
		if item.Query != nil {
			for _, inner := range item.Query.First().From {
				if inner.Table != "" {
					smaller = append(smaller, item.With(func(it *Item) { it.Query, it.Lateral, it.Schema, it.Table = nil, false, inner.Schema, inner.Table }))
				}
			}
		}
		for _, other := range smaller {
			c.made = append(c.made, (&Edit{OnItem: Replacing(item, other)}).Below(c.Query))
		}
	}
}

// keep drops the expressions of q's own clauses that are not wanted. If no target is
// left it takes a column: a planner has short cuts for a constant, as after DISTINCT.
func keep(q *Query, wanted func(*Expr) bool) {
	named := Find(func(e *Expr) bool { return e.Kind == Column && wanted(e) }, slices.Concat(q.Targets, q.Group, q.Where)...)
	for _, list := range []*[]*Expr{&q.Targets, &q.Where, &q.Group, &q.Having, &q.Order, &q.DistinctOn} {
		*list = slices.DeleteFunc(slices.Clone(*list), func(e *Expr) bool { return !wanted(e) })
	}
	if len(q.Targets) == 0 {
		q.Targets = append(named, Const("1"))[:1]
	}
}

// dropItem also drops whatever names the item. It leaves one that others are joined
// through: a product of tables has misses of its own, and nobody writes it.
func (c *cuts) dropItem(item *Item) {
	unrelated := func(e *Expr) bool { return !Mentions(cmp.Or(item.Alias, item.Table), e) }
	from, on := Without(c.From, item), slices.Clone(item.On)
	for i, other := range from {
		left := slices.DeleteFunc(slices.Clone(other.On), func(e *Expr) bool { return i == 0 || !unrelated(e) })
		if i > 0 && len(other.On) > 0 && !slices.ContainsFunc(left, linksItems) {
			return
		}
		from[i], on = other.With(func(it *Item) { it.On = left }), append(on, other.On...)
	}
	c.add(true, func(q *Query) {
		q.From, q.Where = from, Plus(q.Where, on...) // for keep to find a column in
		keep(q, unrelated)
		q.Where = Without(q.Where, on...)
	})
}

// linksItems reports whether a condition may be on more than one item.
func linksItems(e *Expr) bool {
	columns := Columns(e)
	return slices.ContainsFunc(columns, func(c *Expr) bool { return c.Table == "" || c.Table != columns[0].Table })
}

func ungroup(q *Query) {
	q.Group, q.Having = nil, nil
	keep(q, func(e *Expr) bool { return Find(IsAggregate, e) == nil })
}

func dropTarget(q *Query, i int) *Query {
	return q.With(func(q *Query) {
		switch {
		case q.Op != "":
			q.Left, q.Right, q.Order = dropTarget(q.Left, i), dropTarget(q.Right, i), q.Order[:min(len(q.Order), max(len(q.First().Targets)-1, 0))]
		case i < len(q.Targets):
			dropped := q.Targets[i]
			q.Targets = Without(q.Targets, dropped)
			q.Order = slices.DeleteFunc(slices.Clone(q.Order), func(by *Expr) bool { return by.Value().Equal(dropped.Value()) })
		}
	})
}

// halves is the only cut of a long IN list. One for each value would take quadratic
// time, and then as many steps as there are values.
func halves(list *Expr) []*Expr {
	middle := len(list.Args) / 2
	return []*Expr{New(InList, "", list.Args[:middle]...), New(InList, "", Plus(list.Args[:1], list.Args[middle:]...)...)}
}

func smallerExprs(e *Expr) (smaller []*Expr) {
	const longList = 16
	if e.Kind == InList && len(e.Args) > longList {
		return halves(e)
	}
	add := func(applies bool, change func(*Expr)) {
		if applies {
			smaller = append(smaller, e.With(change))
		}
	}
	for i, arg := range e.Args {
		switch e.Kind {
		case And, Or, Not, Call, Template, Infix:
			if arg.Kind > Constant || arg.Kind == Column && !isTest(e) && !IsAggregate(e) {
				smaller = append(smaller, arg)
			}
		default:
		}
		droppable := len(e.Args) > 2 && (e.Kind == And || e.Kind == Or || e.Kind == InList && i > 0) || e.Kind == Window || e.Kind == GroupingSets
		add(droppable, func(e *Expr) { e.Args = Without(e.Args, arg) })
	}
	if e.Kind == InList && len(e.Args) == 2 {
		smaller = append(smaller, New(Infix, "=", e.Args...))
	}
	if e.Kind == As {
		smaller = append(smaller, e.Value())
	}
	if IsAggregate(e) && !e.Equal(CountAll()) {
		smaller = append(smaller, CountAll())
	}
	add(e.Filter != nil, func(e *Expr) { e.Filter = nil })
	add(e.Distinct, func(e *Expr) { e.Distinct = false })
	add(len(e.Order) > 0 && !e.WithinGroup, func(e *Expr) { e.Order = nil })
	add(e.Name != "" && (e.Kind == Sort || e.Kind == Window), func(e *Expr) { e.Name = "" })
	return smaller
}

func isTest(e *Expr) bool {
	return e.Kind == Infix && (slices.Contains(Comparisons(), e.Name) || e.Name == NotDistinct)
}

// Comparisons lists the operators that compare two values, and are NULL if either is.
func Comparisons() []string { return []string{"=", "<>", "<", "<=", ">", ">="} }
