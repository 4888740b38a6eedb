package identity

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
)

// isTop reports whether the block is the first so many rows of an order.
func (b *block) isTop() bool {
	return b.Limit != nil && b.Limit.Kind == tree.Constant && b.Offset == nil && len(b.Order) > 0 && len(b.DistinctOn) == 0
}

// p UNION ALL q ORDER BY 1 LIMIT 5
// (p ORDER BY 1 LIMIT 5) UNION ALL (q ORDER BY 1 LIMIT 5) ORDER BY 1 LIMIT 5
func limitIntoUnion(b *block) *tree.Query {
	if b.Op != tree.UnionAll || !b.isTop() || b.Left.Limited() || b.Right.Limited() {
		return nil
	}
	if !slices.EqualFunc(tree.ColumnsOf(b.Left, ""), tree.ColumnsOf(b.Right, ""), sortAlike) {
		return nil
	}
	cut := func(q *tree.Query) { q.Order, q.Limit = b.Order, b.Limit }
	return b.With(func(q *tree.Query) { q.Left, q.Right = q.Left.With(cut), q.Right.With(cut) })
}

// SELECT … FROM a LEFT JOIN b ON p ORDER BY a.x LIMIT 5
// SELECT … FROM (SELECT … FROM a ORDER BY a.x LIMIT 5) a LEFT JOIN b ON p ORDER BY a.x LIMIT 5
//
// Each row of a gives at least one row of the join.
func limitBelowLeftJoin(b *block) *tree.Query {
	if !b.isTop() || b.Distinct || b.grouped() || len(b.windows) > 0 || len(b.From) < 2 {
		return nil
	}
	first := b.From[0]
	if slices.ContainsFunc(b.From[1:], func(item *tree.Item) bool { return item.Join != tree.Left }) ||
		!every(slices.Concat(b.Order, b.Where), func(e *tree.Expr) bool { return b.namesOnly(first, e) }) {
		return nil
	}
	outer := b.With(func(q *tree.Query) { q.Where = nil })
	top := &tree.Query{From: b.From[:1], Where: b.Where, Order: b.Order, Limit: b.Limit}
	for _, c := range columnsOf(first.Alias, outer) {
		top.Targets = append(top.Targets, tree.New(tree.As, c.Name, c))
	}
	return replaceItem(outer, first, &tree.Item{Join: tree.Cross, Query: top, Alias: first.Alias})
}

// ORDER BY id, a
// ORDER BY id
func orderPastKey(b *block) *tree.Query {
	for n := 1; n < len(b.Order) && b.Op == "" && !b.grouped() && len(b.DistinctOn) == 0; n++ {
		if b.identifies(values(b.Order[:n])) {
			return b.With(func(q *tree.Query) { q.Order = q.Order[:n] })
		}
	}
	return nil
}
