package identity

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
)

// What is pushed down, and through what. Planners have a rule for each pair.
type (
	cargo   uint8
	barrier uint8
)

const (
	filter cargo = iota
	semiJoin
	join
)

const (
	noBarrier barrier = iota
	grouping
	window
	setOperation
)

// SELECT … FROM (SELECT k, sum(a) FROM t GROUP BY k) d WHERE p(d.k)
// SELECT … FROM (SELECT k, sum(a) FROM t WHERE p(k) GROUP BY k) d
//
// A condition on what groups or partitions rows keeps or drops whole groups.
func pushDown(what cargo, through barrier) func(*block) *tree.Query {
	return func(b *block) *tree.Query {
		for _, item := range b.From {
			if item.Query == nil || item.Join == tree.Left || b.typed || b.newBlock(item.Query).barrier() != through {
				continue
			}
			for _, e := range b.Where {
				named := itemsIn(b.Query, e)
				if len(named) == 0 || named[len(named)-1] != item || b.cargoOf(e, item) != what {
					continue
				}
				if inside := b.pushed(e, tree.ColumnsOf(item.Query, item.Alias), item.Query); inside != nil {
					moved := item.With(func(it *tree.Item) { it.Query, it.Lateral = inside, it.Lateral || what == join })
					return replaceItem(replaceCondition(b.Query, e), item, moved)
				}
			}
		}
		return nil
	}
}

// cargoOf takes a condition on a column of an outer query for a join.
func (b *block) cargoOf(condition *tree.Expr, item *tree.Item) cargo {
	switch {
	case !b.namesOnly(item, condition) || tree.Find(func(e *tree.Expr) bool { return isColumn(e) && e.Table != item.Alias }, condition) != nil:
		return join
	case tree.Find(func(e *tree.Expr) bool { return e.Kind == tree.Quantified || e.Kind == tree.Exists }, condition) != nil:
		return semiJoin
	}
	return filter
}

func (b *block) barrier() barrier {
	switch {
	case b.Op != "":
		return setOperation
	case len(b.windows) > 0:
		return window
	case b.grouped() || b.Distinct:
		return grouping
	}
	return noBarrier
}

// pushed returns q with a condition on its columns inside it, or nil if that would
// change its other rows.
func (s *statement) pushed(condition *tree.Expr, columns []*tree.Expr, q *tree.Query) *tree.Query {
	if q.Limited() || q.HasGroupingSets() {
		return nil
	}
	if q.Op != "" {
		left, right := s.pushed(condition, columns, q.Left), s.pushed(condition, columns, q.Right)
		if left == nil || right == nil {
			return nil
		}
		return q.With(func(q *tree.Query) { q.Left, q.Right = left, right })
	}
	b, fits := s.newBlock(q), true
	inside := substituting(func(c *tree.Expr) *tree.Expr {
		at := slices.IndexFunc(columns, c.Equal)
		if at < 0 {
			return nil
		}
		value := q.Targets[at].Value()
		key := []*tree.Expr{value}
		fits = fits && isColumn(value) && sortAlike(value, columns[at]) && (!b.grouped() || holds(b.Group, key)) &&
			every(b.windows, func(call *tree.Expr) bool { return holds(call.Over.Args, key) })
		return value
	}).Expr(condition)
	if !fits {
		return nil
	}
	return where(q, inside)
}
