package tree

import "slices"

// An Edit is applied to a tree from the top down. Each function that is set is
// asked about each node of its type. If it returns nil the edit goes on below the
// node, and otherwise what it returns takes the node's place. Parts that do not
// change are shared, so an edit that changes nothing is also the way to look around.
type Edit struct {
	OnQuery func(*Query) *Query
	OnItem  func(*Item) *Item
	OnExpr  func(*Expr) *Expr
}

// Query returns q, which may be nil, after the edit.
func (d *Edit) Query(q *Query) *Query {
	if q == nil {
		return nil
	}
	if d.OnQuery != nil {
		if other := d.OnQuery(q); other != nil {
			return other
		}
	}
	return d.Below(q)
}

// Below returns q after the edit of its parts.
func (d *Edit) Below(q *Query) *Query {
	same, c := true, *q
	c.CTEs, c.From = each(q.CTEs, d.cte, &same), each(q.From, d.item, &same)
	c.Left, c.Right = one(q.Left, d.Query, &same), one(q.Right, d.Query, &same)
	for _, list := range [...]*[]*Expr{&c.DistinctOn, &c.Targets, &c.Where, &c.Group, &c.Having, &c.Order} {
		*list = each(*list, d.Expr, &same)
	}
	c.Limit, c.Offset = one(q.Limit, d.Expr, &same), one(q.Offset, d.Expr, &same)
	if same {
		return q
	}
	return new(c)
}

func (d *Edit) cte(cte *CTE) *CTE {
	if q := d.Query(cte.Query); q != cte.Query {
		return changed(cte, func(c *CTE) { c.Query = q })
	}
	return cte
}

func (d *Edit) item(i *Item) *Item {
	if d.OnItem != nil {
		if other := d.OnItem(i); other != nil {
			return other
		}
	}
	same := true
	query, nested, on := one(i.Query, d.Query, &same), each(i.Nested, d.item, &same), each(i.On, d.Expr, &same)
	if same {
		return i
	}
	return i.With(func(c *Item) { c.Query, c.Nested, c.On = query, nested, on })
}

// Expr returns e, which may be nil, after the edit.
func (d *Edit) Expr(e *Expr) *Expr {
	if e == nil {
		return nil
	}
	if d.OnExpr != nil {
		if other := d.OnExpr(e); other != nil {
			return other
		}
	}
	if e.Kind <= Constant {
		return e
	}
	same := true
	args, query, order := each(e.Args, d.Expr, &same), one(e.Query, d.Query, &same), each(e.Order, d.Expr, &same)
	filter, over := one(e.Filter, d.Expr, &same), one(e.Over, d.Expr, &same)
	if same {
		return e
	}
	return e.With(func(c *Expr) { c.Args, c.Query, c.Order, c.Filter, c.Over = args, query, order, filter, over })
}

// Exprs returns the list after the edit.
func (d *Edit) Exprs(list []*Expr) []*Expr { return each(list, d.Expr, new(bool)) }

func one[T any](node *T, edit func(*T) *T, same *bool) *T {
	edited := edit(node)
	*same = *same && edited == node
	return edited
}

func each[T any](list []*T, edit func(*T) *T, same *bool) []*T {
	shared := true
	for i, node := range list {
		if edited := edit(node); edited != node {
			if shared {
				list, shared, *same = slices.Clone(list), false, false
			}
			list[i] = edited
		}
	}
	return list
}

// Replacing is the edit that puts other in the place of one node.
func Replacing[T Query | Item | Expr](node, other *T) func(*T) *T {
	return func(at *T) *T {
		if at == node {
			return other
		}
		return nil
	}
}

// Visiting is the edit that calls visit for every node, and changes none.
func Visiting[T Query | Item | Expr](visit func(*T)) func(*T) *T {
	return func(node *T) *T {
		visit(node)
		return nil
	}
}

// Stop is the edit that does not go below a node.
func Stop[T Query | Item | Expr](node *T) *T { return node }

// Find returns the outermost expressions under list that match, outside subqueries.
func Find(match func(*Expr) bool, list ...*Expr) (found []*Expr) {
	edit := Edit{OnQuery: Stop[Query], OnExpr: func(e *Expr) *Expr {
		if !match(e) {
			return nil
		}
		found = append(found, e)
		return e
	}}
	edit.Exprs(list)
	return found
}

// Columns returns the columns that list names, also in subqueries.
func Columns(list ...*Expr) (columns []*Expr) {
	edit := Edit{OnExpr: Visiting(func(e *Expr) {
		if e.Kind == Column {
			columns = append(columns, e)
		}
	})}
	edit.Exprs(list)
	return columns
}

// Mentions reports whether list names a column of the item with that alias.
func Mentions(alias string, list ...*Expr) bool {
	return slices.ContainsFunc(Columns(list...), func(c *Expr) bool { return c.Table == alias })
}

// Without returns list less the given nodes.
func Without[T any](list []*T, nodes ...*T) []*T {
	return slices.DeleteFunc(slices.Clone(list), func(node *T) bool { return slices.Contains(nodes, node) })
}

// Plus returns list with more at its end, and leaves list as it is.
func Plus[T any](list []*T, more ...*T) []*T { return slices.Concat(list, more) }
