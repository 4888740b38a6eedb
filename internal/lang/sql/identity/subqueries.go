package identity

import (
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// a NOT IN (SELECT b FROM t), where both are NOT NULL
// NOT EXISTS (SELECT 1 FROM t WHERE b = a)
func notInAsNotExists(s *statement, e *tree.Expr) *tree.Expr {
	if e.Kind != tree.Not || !e.Args[0].Is(tree.Quantified, tree.In) {
		return nil
	}
	if in := e.Args[0]; in.Args[0].NotNull && tree.ColumnsOf(in.Query, "")[0].NotNull {
		return not(inAsExists(s, in))
	}
	return nil
}

// a IN (SELECT b FROM t)
// EXISTS (SELECT 1 FROM t WHERE b = a)
func inAsExists(s *statement, e *tree.Expr) *tree.Expr {
	if !e.Is(tree.Quantified, tree.In) || len(e.Query.First().Targets) > 1 {
		return nil
	}
	rows := s.filterable(e.Query)
	return exists(where(rows, equal(rows.Targets[0].Value(), e.Args[0])))
}

// oneAggregate returns the block of a scalar subquery that is one aggregate of all
// its rows, and so always has a value. Otherwise it is nil.
func (s *statement) oneAggregate(e *tree.Expr) *block {
	if !e.Is(tree.Scalar, "") || len(e.Query.Targets) != 1 || !tree.IsAggregate(e.Query.Targets[0].Value()) {
		return nil
	}
	if q := e.Query; len(q.CTEs)+len(q.Group)+len(q.Having)+len(q.Order) > 0 || q.Limited() {
		return nil
	}
	return s.newBlock(e.Query)
}

// (SELECT count(*) FROM t WHERE p) > 0
// EXISTS (SELECT 1 FROM t WHERE p)
func countAsExists(s *statement, e *tree.Expr) *tree.Expr {
	if !e.Is(tree.Infix, ">") && !e.Is(tree.Infix, "=") || !e.Args[1].Is(tree.Constant, "0") {
		return nil
	}
	count := s.oneAggregate(e.Args[0])
	switch {
	case count == nil || !count.aggregates[0].Equal(tree.CountAll()):
		return nil
	case e.Name == "=":
		return not(exists(count.written))
	}
	return exists(count.written)
}

// a > ANY (SELECT b FROM t)
// a > (SELECT min(b) FROM t)
func anyAsExtreme(s *statement, e *tree.Expr) *tree.Expr {
	operator, isAny := strings.CutSuffix(e.Name, " ANY")
	extreme := map[string]string{">": "min", ">=": "min", "<": "max", "<=": "max"}[operator]
	if e.Kind != tree.Quantified || !isAny || extreme == "" {
		return nil
	}
	rows := s.filterable(e.Query)
	value := rows.Targets[0].Value()
	// Other types may have no min, and the left side's collation may decide the comparison.
	ordered := value.Type == pb.ColumnType_COLUMN_TYPE_INTEGER || value.Type == pb.ColumnType_COLUMN_TYPE_FLOAT ||
		value.Type == pb.ColumnType_COLUMN_TYPE_TIMESTAMP || value.Type == pb.ColumnType_COLUMN_TYPE_STRING && sortAlike(value, e.Args[0])
	if !ordered || len(rows.Targets) > 1 || len(itemsIn(rows, value)) == 0 {
		return nil
	}
	rows = rows.With(func(q *tree.Query) { q.Targets = []*tree.Expr{tree.New(tree.Call, extreme, value)} })
	return tree.New(tree.Infix, operator, e.Args[0], tree.Sub(tree.Scalar, "", rows))
}

// a IN (SELECT DISTINCT b FROM t)
// a IN (SELECT b FROM t)
func distinctInSubquery(_ *statement, e *tree.Expr) *tree.Expr {
	if e.Kind != tree.Quantified && e.Kind != tree.Exists || !e.Query.Distinct || e.Query.Limited() {
		return nil
	}
	return e.With(func(e *tree.Expr) { e.Query = e.Query.With(func(q *tree.Query) { q.Distinct = false }) })
}

// child.parent_id IN (SELECT id FROM parent)
// child.parent_id IS NOT NULL
func semiJoinAlongForeignKey(s *statement, e *tree.Expr) *tree.Expr {
	if e.Kind != tree.Exists && !e.Is(tree.Quantified, tree.In) || len(e.Query.From) != 1 || !s.newBlock(e.Query).plain() {
		return nil
	}
	conditions := e.Query.Where
	if e.Kind == tree.Quantified {
		conditions = tree.Plus(conditions, equal(e.Query.Targets[0].Value(), e.Args[0]))
	}
	matched := along(e.Query.From[0], conditions)
	switch left := present(matched); {
	case matched == nil || len(matched) != len(conditions):
		return nil
	case left == nil:
		return tree.Const("true")
	default:
		return tree.Joined(tree.And, left...)
	}
}

// scalarAggregates lists the subqueries of an ungrouped block that are one aggregate.
func (b *block) scalarAggregates() (found []*tree.Expr) {
	if b.grouped() {
		return nil
	}
	return tree.Find(func(e *tree.Expr) bool { return b.oneAggregate(e) != nil }, slices.Concat(b.Targets, b.Where)...)
}

// SELECT (SELECT sum(a) FROM t WHERE p), (SELECT max(b) FROM t WHERE p AND q)
// SELECT d.x, d.y FROM (SELECT sum(a) AS x, max(b) FILTER (WHERE q) AS y FROM t WHERE p) d
func scalarSubqueriesAsOne(b *block) *tree.Query {
	found := b.scalarAggregates()
	for i, first := range found {
		for _, second := range found[i+1:] {
			both := bothAggregates(b.oneAggregate(first), b.oneAggregate(second))
			if both == nil {
				continue
			}
			item := b.derived(both)
			item.Lateral = len(itemsIn(b.Query, first, second)) > 0
			q := (&tree.Edit{OnExpr: tree.Replacing(first, tree.Ref(item.Alias, "x"))}).Below(b.Query)
			q = (&tree.Edit{OnExpr: tree.Replacing(second, tree.Ref(item.Alias, "y"))}).Below(q)
			return q.With(func(q *tree.Query) { q.From = tree.Plus(q.From, item) })
		}
	}
	return nil
}

// bothAggregates is nil unless one scan can compute the aggregates of both blocks.
func bothAggregates(x, other *block) *tree.Query {
	if !sameTables(x, other) {
		return nil
	}
	y := realiasing(other.From, x.From).Below(other.Query)
	_, onlyX, onlyY := common(x.Where, y.Where)
	filtered := func(name string, q *tree.Query, conditions []*tree.Expr) *tree.Expr {
		return tree.New(tree.As, name, q.Targets[0].Value().With(func(call *tree.Expr) {
			if call.Filter != nil {
				conditions = tree.Plus(conditions, call.Filter)
			}
			if len(conditions) > 0 {
				call.Filter = tree.Joined(tree.And, conditions...)
			}
		}))
	}
	both := &tree.Query{Targets: []*tree.Expr{filtered("x", x.Query, onlyX), filtered("y", y, onlyY)}, From: x.From, Where: eitherOf(x.Where, y.Where)}
	// A FILTER on outer columns alone would make count(*) an aggregate of the outer query.
	if !every(both.Targets, func(call *tree.Expr) bool { return tree.Columns(call) == nil || len(itemsIn(both, call)) > 0 }) {
		return nil
	}
	return both
}

// SELECT (SELECT sum(a) FROM t WHERE t.k = o.k) FROM o
// SELECT d.value FROM o LEFT JOIN (SELECT k, sum(a) AS value FROM t GROUP BY k) d ON d.k = o.k
func correlatedAggregateAsJoin(b *block) *tree.Query {
	for _, e := range b.scalarAggregates() {
		inner := b.oneAggregate(e)
		pairs := slices.DeleteFunc(equalities(inner.Where), func(e equality) bool {
			return len(itemsIn(inner.Query, e.column)) == 0 || len(itemsIn(b.Query, e.value)) == 0
		})
		grouping := inner.With(func(q *tree.Query) {
			q.Where, q.Targets = tree.Without(q.Where, conditionsOf(pairs)...), []*tree.Expr{tree.New(tree.As, "value", inner.aggregates[0])}
		})
		if len(pairs) == 0 || len(itemsIn(b.Query, tree.Sub(tree.Scalar, "", grouping))) > 0 {
			continue
		}
		item, names := b.derived(grouping), tree.Aliases{}
		item.Join = tree.Left
		value := tree.Ref(item.Alias, names.New("value"))
		for _, pair := range pairs {
			key := tree.New(tree.As, names.New(pair.column.Name), pair.column)
			grouping.Group, grouping.Targets = append(grouping.Group, pair.column), append(grouping.Targets, key)
			item.On = append(item.On, equal(tree.Ref(item.Alias, key.Name), pair.value))
		}
		if inner.aggregates[0].Name == "count" { // the others are NULL over no rows
			value = tree.New(tree.Call, "coalesce", value, tree.Const("0"))
		}
		return (&tree.Edit{OnExpr: tree.Replacing(e, value)}).Below(b.Query).With(func(q *tree.Query) { q.From = tree.Plus(q.From, item) })
	}
	return nil
}

// WITH w AS (q) SELECT … FROM w a, w b
// SELECT … FROM (q) a, (q) b
func withInlined(s *statement) (places []func() *tree.Query) {
	for _, b := range s.blocks {
		for _, cte := range b.written.CTEs {
			uses := 0
			inline := tree.Edit{OnItem: func(item *tree.Item) *tree.Item {
				if item.Table != cte.Name {
					return nil
				}
				uses++
				return item.With(func(it *tree.Item) { it.Table, it.Query = "", cte.Query })
			}}
			inlined := b.written.With(func(q *tree.Query) { q.CTEs = tree.Without(q.CTEs, cte) })
			for before := -1; before != uses; { // again for the uses in an inlined item's ON
				before, inlined = uses, inline.Below(inlined)
			}
			if uses > 1 && cte.Hint == "" && cte.Query.HasOneAnswer() {
				places = append(places, func() *tree.Query { return (&tree.Edit{OnQuery: tree.Replacing(b.written, inlined)}).Query(s.root) })
			}
		}
	}
	return places
}

// SELECT count(*) FROM (SELECT a FROM t ORDER BY a) d
// SELECT count(*) FROM (SELECT a FROM t) d
//
// People do rely on such an order to come through an outer query that leaves rows
// as they are, so the outer one must group, sort or drop duplicates.
func orderInSubquery(b *block) *tree.Query {
	for _, item := range b.From {
		if q := item.Query; q != nil && len(q.Order) > 0 && !q.Limited() && (b.grouped() || b.Distinct || len(b.Order) > 0) && b.root.HasOneAnswer() {
			return replaceItem(b.Query, item, item.With(func(it *tree.Item) { it.Query = q.With(func(q *tree.Query) { q.Order = nil }) }))
		}
	}
	return nil
}
