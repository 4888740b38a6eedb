package identity

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
)

// SELECT DISTINCT id, a FROM t
// SELECT id, a FROM t
func distinctOverKey(b *block) *tree.Query {
	targets := values(b.Targets)
	if !b.Distinct || b.HasGroupingSets() || b.grouped() && !holds(targets, b.Group) || !b.grouped() && !b.identifies(targets) {
		return nil
	}
	return b.With(func(q *tree.Query) { q.Distinct = false })
}

// SELECT DISTINCT a, b FROM t
// SELECT a, b FROM t GROUP BY a, b
func distinctAsGrouping(b *block) *tree.Query {
	if !b.Distinct || b.grouped() || !every(values(b.Targets), isColumn) {
		return nil
	}
	return b.With(func(q *tree.Query) { q.Distinct, q.Group = false, values(b.Targets) })
}

// withAggregates returns the block with what change makes of each aggregate, or nil
// if that is nil for any.
func (b *block) withAggregates(change func(call *tree.Expr) *tree.Expr) *tree.Query {
	fits := true
	edit := tree.Edit{OnQuery: tree.Stop[tree.Query], OnExpr: func(e *tree.Expr) *tree.Expr {
		if !tree.IsAggregate(e) {
			return nil
		}
		other := change(e)
		fits = fits && other != nil
		return other
	}}
	if q := edit.Below(b.Query); fits {
		return q
	}
	return nil
}

// SELECT id, max(a), count(*) FROM t GROUP BY id
// SELECT id, a, 1 FROM t
func groupingOverKey(b *block) *tree.Query {
	if len(b.Group) == 0 || b.HasGroupingSets() || !b.identifies(b.Group) {
		return nil
	}
	q := b.withAggregates(func(call *tree.Expr) *tree.Expr {
		switch {
		case call.Equal(tree.CountAll()):
			return tree.Const("1::bigint")
		case call.Filter != nil || !isColumn(call.Args[0]):
		case call.Name == "min" || call.Name == "max" || (call.Name == "sum" || call.Name == "avg") && !b.typed && !b.calculates():
			return call.Args[0]
		}
		return nil
	})
	if q == nil {
		return nil
	}
	return q.With(func(q *tree.Query) { q.Where, q.Group, q.Having = tree.Plus(q.Where, q.Having...), nil, nil })
}

// calculates reports whether an aggregate is an operand of arithmetic, which could
// overflow in the narrower type of the aggregate's argument.
func (b *block) calculates() bool {
	return tree.Find(func(e *tree.Expr) bool {
		return e.Kind == tree.Infix && !slices.Contains(tree.Comparisons(), e.Name) && tree.Find(tree.IsAggregate, e) != nil
	}, b.Outputs()...) != nil
}

// count(a), where a is NOT NULL
// count(*)
func countOfNotNull(b *block) *tree.Query {
	fits := func(call *tree.Expr) bool { return call.Name == "count" && !call.Distinct && call.Args[0].NotNull }
	if !slices.ContainsFunc(b.aggregates, fits) {
		return nil
	}
	return b.withAggregates(func(call *tree.Expr) *tree.Expr {
		if !fits(call) {
			return call
		}
		return call.With(func(call *tree.Expr) { call.Args = tree.CountAll().Args })
	})
}

// SELECT k, count(DISTINCT a) FROM t GROUP BY k
// SELECT k, count(a) FROM (SELECT DISTINCT k, a FROM t) d GROUP BY k
func countDistinctAsSubquery(b *block) *tree.Query {
	if len(b.aggregates) == 0 || !every(b.Group, isColumn) {
		return nil
	}
	counted := b.withAggregates(func(call *tree.Expr) *tree.Expr {
		if call.Name != "count" || !call.Distinct || call.Filter != nil || !isColumn(call.Args[0]) || !call.Equal(b.aggregates[0]) {
			return nil
		}
		return call.With(func(call *tree.Expr) { call.Distinct = false })
	})
	if counted == nil {
		return nil
	}
	rows, top := b.newBlock(counted).layers()
	return top(rows.With(func(q *tree.Query) { q.Distinct = true }))
}

// GROUP BY k HAVING k > 1
// WHERE k > 1 GROUP BY k
func havingAsWhere(b *block) *tree.Query {
	at := slices.IndexFunc(b.Having, func(e *tree.Expr) bool { return tree.Find(tree.IsAggregate, e) == nil })
	if at < 0 || len(b.Group) == 0 || b.HasGroupingSets() || b.typed {
		return nil
	}
	return where(b.Query, b.Having[at]).With(func(q *tree.Query) { q.Having = tree.Without(q.Having, b.Having[at]) })
}

// SELECT sum(a) FILTER (WHERE p) FROM t
// SELECT sum(a) FROM t WHERE p
func filterAsWhere(b *block) *tree.Query {
	if len(b.Group) > 0 || len(b.aggregates) == 0 || b.aggregates[0].Filter == nil {
		return nil
	}
	filter := b.aggregates[0].Filter
	q := b.withAggregates(func(call *tree.Expr) *tree.Expr {
		if !filter.Equal(call.Filter) {
			return nil
		}
		return call.With(func(call *tree.Expr) { call.Filter = nil })
	})
	if q == nil {
		return nil
	}
	return where(q, filter)
}

// SELECT p.x, sum(c.a) FROM c JOIN p ON p.id = c.p_id GROUP BY p.x
// SELECT p.x, sum(c.s) FROM (SELECT p_id, sum(a) AS s FROM c GROUP BY p_id) c JOIN p ON p.id = c.p_id GROUP BY p.x
func aggregateBelowJoin(b *block) *tree.Query {
	for _, item := range b.From {
		if len(b.From) > 1 && !b.HasGroupingSets() {
			if q := b.inTwoSteps(item); q != nil {
				return q
			}
		}
	}
	return nil
}

// SELECT a, b, sum(x) FROM t GROUP BY ROLLUP (a, b)
// SELECT a, b, sum(s) FROM (SELECT a, b, sum(x) AS s FROM t GROUP BY a, b) t GROUP BY ROLLUP (a, b)
func groupingSetsFromFinest(b *block) *tree.Query {
	if len(b.From) != 1 || !b.HasGroupingSets() {
		return nil
	}
	return b.inTwoSteps(b.From[0])
}

// inTwoSteps first aggregates one table, by all of its columns that the rest of the
// block names. It is nil if an aggregate cannot be split so, or no rows would merge.
func (b *block) inTwoSteps(item *tree.Item) *tree.Query {
	if item.Source == nil || item.Join == tree.Left || len(b.aggregates) == 0 || b.typed {
		return nil
	}
	partial, names := &tree.Query{From: []*tree.Item{item}}, tree.Aliases{}
	for _, c := range item.Source.GetColumns() {
		names.New(c.GetName())
	}
	var parts []*tree.Expr
	q := b.withAggregates(func(call *tree.Expr) *tree.Expr {
		if call.Distinct || len(itemsIn(b.Query, call)) > 0 && !b.namesOnly(item, call) {
			return nil
		}
		at := slices.IndexFunc(parts, func(part *tree.Expr) bool { return part.Value().Equal(call) })
		if at < 0 {
			at, parts = len(parts), append(parts, tree.New(tree.As, names.New("part"), call))
		}
		return merged(call.Name, tree.Ref(item.Alias, parts[at].Name))
	})
	if q == nil {
		return nil
	}
	partial.Where = slices.DeleteFunc(slices.Clone(b.Where), func(e *tree.Expr) bool { return !b.namesOnly(item, e) })
	q = q.With(func(q *tree.Query) { q.Where = tree.Without(q.Where, partial.Where...) })
	for _, c := range columnsOf(item.Alias, q) {
		if c.Source != nil {
			partial.Group, partial.Targets = append(partial.Group, c), append(partial.Targets, tree.New(tree.As, c.Name, c))
		}
	}
	if partial.Targets = append(partial.Targets, parts...); len(partial.Group) == 0 || b.keyAmong(item, false, partial.Group) {
		return nil
	}
	return replaceItem(q, item, item.With(func(it *tree.Item) { it.Table, it.Source, it.Query = "", nil, partial }))
}

// merged returns the aggregate over partial results of the named one, or nil.
func merged(name string, part *tree.Expr) *tree.Expr {
	switch name {
	case "sum", "min", "max":
		return tree.New(tree.Call, name, part)
	case "count": // a sum over no rows is NULL
		return tree.New(tree.Call, "coalesce", tree.New(tree.Call, "sum", part), tree.Const("0"))
	}
	return nil
}

// SELECT a, sum(x) FROM t GROUP BY ROLLUP (a)
// SELECT a, sum(x) FROM t GROUP BY a UNION ALL SELECT NULL, sum(x) FROM t
func groupingSetsAsUnion(b *block) *tree.Query {
	if len(b.Group) != 1 || b.Distinct || b.Limited() || len(b.windows)+len(b.Order)+len(b.Having) > 0 {
		return nil
	}
	sets := expand(b.Group[0])
	simple := every(values(b.Targets), func(e *tree.Expr) bool { return tree.IsAggregate(e) && e.Name != "grouping" || isColumn(e) })
	// Two bare NULLs in the first two branches would make the column a text.
	if len(sets) < 2 || len(b.aggregates) == 0 || !simple || !holds(slices.Concat(sets[:2]...), slices.Concat(sets...)) || !b.readsTwiceAlike() {
		return nil
	}
	var union *tree.Query
	for _, set := range sets {
		branch := b.With(func(q *tree.Query) { q.Group, q.Targets = set, slices.Clone(q.Targets) })
		for i, target := range branch.Targets {
			if value := []*tree.Expr{target.Value()}; holds(slices.Concat(sets...), value) && !holds(set, value) {
				branch.Targets[i] = tree.New(tree.As, target.Name, tree.Const("NULL"))
			}
		}
		if union != nil {
			branch = &tree.Query{Op: tree.UnionAll, Left: union, Right: branch}
		}
		union = branch
	}
	return union
}

// expand lists the sets that a ROLLUP, a small CUBE or GROUPING SETS of columns stands for.
func expand(e *tree.Expr) (sets [][]*tree.Expr) {
	const largestCube = 3
	switch keys := e.Args; {
	case e.Is(tree.GroupingSets, "GROUPING SETS"):
		for _, set := range keys {
			if isColumn(set) {
				set = tree.New(tree.GroupingSets, "", set)
			}
			if !set.Is(tree.GroupingSets, "") || !every(set.Args, isColumn) {
				return nil
			}
			sets = append(sets, set.Args)
		}
	case !every(keys, isColumn):
	case e.Is(tree.GroupingSets, "ROLLUP"):
		for n := len(keys); n >= 0; n-- {
			sets = append(sets, keys[:n])
		}
	case e.Is(tree.GroupingSets, "CUBE") && len(keys) <= largestCube:
		sets = [][]*tree.Expr{keys}
		for _, key := range keys {
			for _, set := range sets {
				sets = append(sets, tree.Without(set, key))
			}
		}
	}
	return sets
}
