package identity

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
)

// SELECT a FROM t EXCEPT SELECT b FROM u, where a is NOT NULL
// SELECT DISTINCT a FROM t WHERE NOT EXISTS (SELECT 1 FROM u WHERE b = a)
//
// The same goes for INTERSECT and EXISTS. A set operation takes two NULLs as equal.
func setOperationAsExists(op tree.SetOp) func(*block) *tree.Query {
	return func(b *block) *tree.Query {
		if b.Op != op || b.Limited() || len(b.Order) > 0 || b.typed {
			return nil
		}
		left, right := b.filterable(b.Left), b.filterable(b.Right)
		for i, target := range left.Targets {
			own, other := target.Value(), right.Targets[i].Value()
			if !own.NotNull || !equalAlike(own, other) {
				return nil
			}
			right = where(right, equal(other, own))
		}
		test := exists(right)
		if op == tree.Except {
			test = not(test)
		}
		return where(left, test).With(func(q *tree.Query) { q.Distinct = true })
	}
}

// SELECT a FROM t WHERE p UNION SELECT a FROM t WHERE q
// SELECT DISTINCT a FROM t WHERE p OR q
func unionAsOr(b *block) *tree.Query {
	if b.Op != tree.Union || b.Limited() || len(b.Order)+len(b.Left.CTEs)+len(b.Right.CTEs) > 0 {
		return nil
	}
	left, right := b.newBlock(b.Left), b.newBlock(b.Right)
	if !left.plainButForDistinct() || !right.plainButForDistinct() || !sameTables(left, right) {
		return nil
	}
	other := realiasing(right.From, left.From).Below(right.Query)
	if !slices.EqualFunc(values(left.Targets), values(other.Targets), (*tree.Expr).Equal) {
		return nil
	}
	return left.With(func(q *tree.Query) { q.Distinct, q.Where = true, eitherOf(q.Where, other.Where) })
}
