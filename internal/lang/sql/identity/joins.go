package identity

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
)

// SELECT … WHERE p OR q
// SELECT … WHERE p UNION ALL SELECT … WHERE q AND p IS NOT TRUE
//
// fits says which ORs are split.
func orAsUnion(fits func(b *block, or *tree.Expr) bool) func(*block) *tree.Query {
	return func(b *block) *tree.Query {
		at := slices.IndexFunc(b.Where, func(e *tree.Expr) bool { return e.Kind == tree.Or && fits(b, e) })
		if at < 0 || !b.readsTwiceAlike() {
			return nil
		}
		or := b.Where[at]
		// The first term is evaluated in both branches, so it had better be a cheap one.
		first := or.Args[max(0, slices.IndexFunc(or.Args, func(e *tree.Expr) bool { return !tree.HasSubquery(e) }))]
		rest := tree.Joined(tree.Or, tree.Without(or.Args, first)...)
		rows, top := b.layers()
		return top(&tree.Query{
			Op:    tree.UnionAll,
			Left:  replaceCondition(rows, or, first),
			Right: replaceCondition(rows, or, rest, tree.New(tree.Postfix, "IS NOT TRUE", first)),
		})
	}
}

func acrossTables(b *block, or *tree.Expr) bool {
	return !tree.HasSubquery(or) && len(itemsIn(b.Query, or)) > 1
}

func withSubquery(_ *block, or *tree.Expr) bool { return tree.HasSubquery(or) }

// FROM a JOIN b ON p JOIN c ON q
// FROM c JOIN b ON q JOIN a ON p
func joinsReversed(b *block) *tree.Query {
	if len(b.From) < 2 || !b.allInner() {
		return nil
	}
	return b.With(func(q *tree.Query) {
		q.From = slices.Clone(q.From)
		slices.Reverse(q.From)
	})
}

// absorb returns the block without an item, of which the matched equalities give
// each row of another at most one. Its columns become what value returns. It is nil
// if they would then be named before that other item.
func (b *block) absorb(item *tree.Item, matched []equality, value func(column *tree.Expr) *tree.Expr) *tree.Query {
	other := itemsIn(b.Query, matched[0].value)
	if item.Join == tree.Left || len(other) == 0 || !b.allInner() && slices.Index(b.From, item) < slices.Index(b.From, other[0]) {
		return nil
	}
	q := b.With(func(q *tree.Query) {
		q.From, q.Where = tree.Without(q.From, item), tree.Plus(tree.Without(q.Where, conditionsOf(matched)...), present(matched)...)
	})
	q = substituting(func(c *tree.Expr) *tree.Expr {
		if c.Table != item.Alias {
			return nil
		}
		return value(c)
	}).Below(q)
	// Two keys of grouping sets that became one would be NULL at the same times.
	if len(columnsOf(item.Alias, q)) > 0 || b.HasGroupingSets() && tree.Mentions(item.Alias, b.Group...) {
		return nil
	}
	return q
}

// SELECT c.a FROM child c JOIN parent p ON p.id = c.parent_id
// SELECT c.a FROM child c WHERE c.parent_id IS NOT NULL
func joinAlongForeignKey(b *block) *tree.Query {
	for _, parent := range b.From {
		matched := along(parent, b.Where)
		if matched == nil || b.typed { // the two columns may be integers of different widths, or spell equal numbers apart
			continue
		}
		q := b.absorb(parent, matched, func(c *tree.Expr) *tree.Expr {
			if i := slices.IndexFunc(matched, func(e equality) bool { return e.column.Equal(c) }); i >= 0 {
				return matched[i].value
			}
			return nil
		})
		if q != nil {
			return q
		}
	}
	return nil
}

// SELECT x.a, y.b FROM t x JOIN t y ON y.id = x.id
// SELECT x.a, x.b FROM t x
func selfJoinOnKey(b *block) *tree.Query {
	for i, first := range b.From {
		for _, second := range b.From[i+1:] {
			if first.Source != second.Source {
				continue
			}
			pairs := slices.DeleteFunc(equalities(b.Where), func(e equality) bool { return e.column.Table != second.Alias })
			for _, key := range first.Source.GetKeys() {
				if matched := matching(pairs, first.Alias, key.GetColumns(), key.GetColumns()); matched != nil {
					return b.absorb(second, matched, func(c *tree.Expr) *tree.Expr { return tree.Ref(first.Alias, c.Name) })
				}
			}
		}
	}
	return nil
}

// dropping returns q without an item, or nil if the rest of q needs it.
func dropping(q *tree.Query, item *tree.Item) *tree.Query {
	if q = q.With(func(q *tree.Query) { q.From = tree.Without(q.From, item) }); len(columnsOf(item.Alias, q)) > 0 {
		return nil
	}
	return q
}

// matches is the test that an item has a row that meets the conditions.
func matches(item *tree.Item, conditions []*tree.Expr) *tree.Expr {
	alone := item.With(func(it *tree.Item) { it.Join, it.On, it.Lateral = tree.Cross, nil, false })
	return exists(&tree.Query{From: []*tree.Item{alone}, Where: conditions})
}

// SELECT a.x FROM a LEFT JOIN b ON b.id = a.b_id
// SELECT a.x FROM a
func unusedLeftJoin(b *block) *tree.Query {
	for _, item := range b.From {
		if item.Join == tree.Left && b.matchesOne(item) {
			if q := dropping(b.Query, item); q != nil {
				return q
			}
		}
	}
	return nil
}

// FROM a LEFT JOIN b ON p WHERE b.x > 1
// FROM a JOIN b ON p WHERE b.x > 1
func leftJoinAsInner(b *block) *tree.Query {
	for _, item := range b.From {
		rejectsNull := func(e *tree.Expr) bool {
			strict := e.Kind == tree.Between || e.Kind == tree.InList || e.Is(tree.Postfix, tree.IsNotNull) ||
				e.Kind == tree.Infix && slices.Contains(tree.Comparisons(), e.Name)
			return strict && isColumn(e.Args[0]) && e.Args[0].Table == item.Alias
		}
		if item.Join == tree.Left && slices.ContainsFunc(b.Where, rejectsNull) {
			return replaceItem(b.Query, item, item.With(func(it *tree.Item) { it.Join = tree.Inner }))
		}
	}
	return nil
}

// FROM a LEFT JOIN b ON p WHERE b.x IS NULL, where b.x is NOT NULL
// FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE p)
func leftJoinAsNotExists(b *block) *tree.Query {
	for _, e := range b.Where {
		if !e.Is(tree.Postfix, tree.IsNull) || !isColumn(e.Args[0]) {
			continue
		}
		named, declaredNotNull := itemsIn(b.Query, e), e.Args[0].Source != nil && e.Args[0].Origin.GetNotNull()
		if len(named) == 0 || named[0].Join != tree.Left || !declaredNotNull {
			continue
		}
		if q := dropping(replaceCondition(b.Query, e), named[0]); q != nil {
			return where(q, not(matches(named[0], named[0].On)))
		}
	}
	return nil
}

// SELECT DISTINCT a.x FROM a JOIN b ON p
// SELECT DISTINCT a.x FROM a WHERE EXISTS (SELECT 1 FROM b WHERE p)
func distinctJoinAsExists(b *block) *tree.Query {
	if !b.Distinct || b.grouped() || len(b.windows) > 0 || len(b.From) < 2 || !b.allInner() {
		return nil
	}
	for _, item := range b.From {
		own := slices.DeleteFunc(slices.Clone(b.Where), func(e *tree.Expr) bool { return !tree.Mentions(item.Alias, e) })
		if q := dropping(b.With(func(q *tree.Query) { q.Where = tree.Without(q.Where, own...) }), item); q != nil {
			return where(q, matches(item, own))
		}
	}
	return nil
}
