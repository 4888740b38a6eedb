// Package identity rewrites a SELECT by identities of relational algebra. Each
// keeps the multiset of rows on any data that meets the tables' facts: their keys,
// foreign keys and NOT NULL columns. Package proof runs every one.
//
// An identity is a function and one line of the table below. The function returns
// nil where its preconditions do not hold.
package identity

import (
	"cmp"
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

type identity struct {
	name string
	// from and to follow "with", and given follows "because".
	from, to, given string
	apply           rewrite
}

// A rewrite returns the statement after one change at each place where it fits. It
// makes a statement only when that is called for.
type rewrite func(*statement) []func() *tree.Query

var all = []identity{
	{"or-as-list", "an OR of equalities", "an IN list", "", onValue(orAsList)},
	{"list-as-or", "an IN list", "an OR of equalities", "", onValue(listAsOr)},
	{"between-as-bounds", "BETWEEN", "two comparisons", "", onValue(betweenAsBounds)},
	{"negation-inwards", "NOT around AND or OR", "each term negated", "", onValue(negationInwards)},
	{"and-over-or", "AND outside OR", "AND inside each term of OR", "", onBlock(andOverOr)},
	{"null-test-of-not-null", "a NULL test", "its result", "the column is NOT NULL", onValue(nullTestOfNotNull)},
	{"coalesce-of-not-null", "coalesce", "its first column", "that column is NOT NULL", onValue(coalesceOfNotNull)},
	{"not-distinct-as-equal", "IS NOT DISTINCT FROM", "an equality", "neither side can be NULL", onValue(notDistinctAsEqual)},
	{"range-across-join", "a range on one side of an equality", "the range on both sides", "", onBlock(rangeAcrossJoin)},

	{"not-in-as-not-exists", "NOT IN (subquery)", "NOT EXISTS", "both columns are NOT NULL", onValue(notInAsNotExists)},
	{"in-as-exists", "IN (subquery)", "EXISTS", "", onCondition(inAsExists)},
	{"count-as-exists", "a count compared with zero", "EXISTS", "", onValue(countAsExists)},
	{"any-as-extreme", "an inequality with ANY row", "an inequality with the least or greatest", "", onCondition(anyAsExtreme)},
	{"distinct-in-subquery", "DISTINCT inside IN or EXISTS", "no DISTINCT", "", onValue(distinctInSubquery)},
	{"semi-join-along-foreign-key", "a test that a parent row exists", "no subquery", "a foreign key says that it does", onCondition(semiJoinAlongForeignKey)},
	{"scalar-subqueries-as-one", "two scalar subqueries over one table", "one that computes both", "", onBlock(scalarSubqueriesAsOne)},
	{"correlated-aggregate-as-join", "a correlated aggregate", "a join to a grouping", "", onBlock(correlatedAggregateAsJoin)},
	{"with-inlined", "a WITH that is used twice", "its query inlined", "", withInlined},
	{"order-in-subquery", "an ORDER BY that nothing relies on", "no ORDER BY", "", onBlock(orderInSubquery)},

	{"or-across-tables-as-union", "an OR across joined tables", "a UNION ALL of disjoint branches", "", onBlock(orAsUnion(acrossTables))},
	{"or-of-subquery-as-union", "an OR that holds a subquery", "a UNION ALL of disjoint branches", "", onBlock(orAsUnion(withSubquery))},
	{"joins-reversed", "joins in one order", "the reverse order", "", onBlock(joinsReversed)},
	{"join-along-foreign-key", "a join to a parent whose other columns are unused", "no join", "a foreign key gives each row one match", onBlock(joinAlongForeignKey)},
	{"self-join-on-key", "a self-join", "one scan", "the join is on a key", onBlock(selfJoinOnKey)},
	{"unused-left-join", "an unused LEFT JOIN", "no join", "the join is on a key", onBlock(unusedLeftJoin)},
	{"left-join-as-inner", "a LEFT JOIN", "an inner join", "a filter rejects its NULL rows", onBlock(leftJoinAsInner)},
	{"left-join-as-not-exists", "a LEFT JOIN and IS NULL", "NOT EXISTS", "the tested column is NOT NULL", onBlock(leftJoinAsNotExists)},
	{"distinct-join-as-exists", "a join under DISTINCT whose columns are unused", "EXISTS", "", onBlock(distinctJoinAsExists)},

	{"distinct-over-key", "DISTINCT", "no DISTINCT", "the columns hold a key", onBlock(distinctOverKey)},
	{"distinct-as-grouping", "DISTINCT", "GROUP BY", "", onBlock(distinctAsGrouping)},
	{"grouping-over-key", "GROUP BY", "no grouping", "the columns hold a key, and each group is one row", onBlock(groupingOverKey)},
	{"count-of-not-null", "a count of a column", "a count of rows", "the column is NOT NULL", onBlock(countOfNotNull)},
	{"count-distinct-as-subquery", "count(DISTINCT)", "a count over SELECT DISTINCT", "", onBlock(countDistinctAsSubquery)},
	{"having-as-where", "HAVING on a key", "WHERE", "", onBlock(havingAsWhere)},
	{"filter-as-where", "the same FILTER on every aggregate", "WHERE", "there is no GROUP BY", onBlock(filterAsWhere)},
	{"aggregate-below-join", "an aggregate above a join", "a partial aggregate below it", "", onBlock(aggregateBelowJoin)},
	{"grouping-sets-as-union", "grouping sets", "a UNION ALL of groupings", "", onBlock(groupingSetsAsUnion)},
	{"grouping-sets-from-finest", "grouping sets over rows", "grouping sets over the finest grouping", "", onBlock(groupingSetsFromFinest)},

	{"filter-into-grouping", "a filter outside a grouping", "the filter inside it", "it is on a key", onBlock(pushDown(filter, grouping))},
	{"filter-into-window", "a filter outside a window function", "the filter inside it", "it is on the partition", onBlock(pushDown(filter, window))},
	{"filter-into-set-operation", "a filter outside a set operation", "the filter in each branch", "", onBlock(pushDown(filter, setOperation))},
	{"semi-join-into-grouping", "IN or EXISTS outside a grouping", "the same inside it", "it is on a key", onBlock(pushDown(semiJoin, grouping))},
	{"semi-join-into-window", "IN or EXISTS outside a window function", "the same inside it", "it is on the partition", onBlock(pushDown(semiJoin, window))},
	{"join-into-grouping", "a join to a grouping", "a LATERAL grouping of each row's matches", "the join is on a key of the grouping", onBlock(pushDown(join, grouping))},

	{"except-as-not-exists", "EXCEPT", "NOT EXISTS", "the left columns are NOT NULL", onBlock(setOperationAsExists(tree.Except))},
	{"intersect-as-exists", "INTERSECT", "EXISTS", "the left columns are NOT NULL", onBlock(setOperationAsExists(tree.Intersect))},
	{"union-as-or", "a UNION of two selections", "DISTINCT over their OR", "they are from the same tables", onBlock(unionAsOr)},
	{"limit-into-union", "LIMIT outside UNION ALL", "LIMIT in each branch too", "", onBlock(limitIntoUnion)},
	{"limit-below-left-join", "LIMIT above a LEFT JOIN", "LIMIT below it too", "the order is by the left side alone", onBlock(limitBelowLeftJoin)},
	{"order-past-key", "more sort columns after a key", "just the key", "no two rows share it", onBlock(orderPastKey)},
}

// sameRuleAs holds the identities that a planner would learn together with another.
var sameRuleAs = map[string]string{
	"list-as-or":            "or-as-list",
	"semi-join-into-window": "semi-join-into-grouping",
}

// Describe lists every identity, with no text.
func Describe() (list []lang.Equivalent) {
	for _, id := range all {
		list = append(list, id.equivalent(""))
	}
	return list
}

func (id identity) equivalent(text string) lang.Equivalent {
	described := lang.Identity{From: id.from, To: id.to, Cause: cmp.Or(sameRuleAs[id.name], id.name), Given: id.given}
	return lang.Equivalent{Rewrite: lang.Rewrite{Name: id.name, Text: text}, Identity: described}
}

// Apply does as lang.Relational's Identities does.
func Apply(q *tree.Query, tables []*pb.Source, only string, choice uint64) (base string, equivalents []lang.Equivalent) {
	root, aliases := tree.Bind(q, tables)
	if root == nil {
		return "", nil
	}
	s := survey(root)
	for _, id := range all {
		if only != "" && id.name != only {
			continue
		}
		s.aliases = aliases.Fork()
		if places := id.apply(s); len(places) > 0 {
			equivalents = append(equivalents, id.equivalent(places[choice%uint64(len(places))]().String()))
		}
	}
	return root.String(), equivalents
}

// A statement is a bound query, and the places in it where an identity may fit.
type statement struct {
	root    *tree.Query
	aliases *tree.Aliases
	blocks  []*block
	// conditions are the terms of WHERE and ON that can only keep or drop a row:
	// there, NULL and false are alike. values are all the expressions in those clauses.
	conditions, values []*tree.Expr
	// typed is set if an answer could show that an integer has become a numeric, or
	// that 1.0 has stood for 1.00: there is a division, a cast or the like.
	typed bool
}

func survey(root *tree.Query) *statement {
	s := &statement{root: root}
	look := tree.Edit{
		OnQuery: tree.Visiting(func(q *tree.Query) {
			s.blocks = append(s.blocks, s.newBlock(q))
			s.note(q.Where, true)
		}),
		OnItem: tree.Visiting(func(item *tree.Item) { s.note(item.On, true) }),
		OnExpr: tree.Visiting(func(e *tree.Expr) { s.typed = s.typed || showsType(e) }),
	}
	look.Query(root)
	return s
}

// showsType is false for a function of strings and times alone, such as LIKE: those
// that are equal are the same.
func showsType(e *tree.Expr) bool {
	mayBeNumber := func(e *tree.Expr) bool {
		return e.Query != nil || tree.IsAggregate(e) || tree.IsWindowed(e) ||
			isColumn(e) && e.Type != pb.ColumnType_COLUMN_TYPE_STRING && e.Type != pb.ColumnType_COLUMN_TYPE_TIMESTAMP
	}
	function := e.Kind == tree.Template || e.Kind == tree.Infix && slices.Contains([]string{"/", "%", "||"}, e.Name) ||
		e.Kind == tree.Call && e.Over == nil && !tree.IsAggregate(e) && e.Name != "coalesce"
	return function && tree.Find(mayBeNumber, e.Args...) != nil
}

func (s *statement) note(list []*tree.Expr, condition bool) {
	for _, e := range list {
		if s.values = append(s.values, e); condition {
			s.conditions = append(s.conditions, e)
		}
		s.note(e.Args, condition && (e.Kind == tree.And || e.Kind == tree.Or))
	}
}

// onValue is for a function that keeps an expression's value, NULL included.
func onValue(change func(*statement, *tree.Expr) *tree.Expr) rewrite {
	return func(s *statement) []func() *tree.Query { return s.atEach(s.values, change) }
}

// onCondition is for a function that only keeps whether an expression is true.
func onCondition(change func(*statement, *tree.Expr) *tree.Expr) rewrite {
	return func(s *statement) []func() *tree.Query { return s.atEach(s.conditions, change) }
}

func (s *statement) atEach(list []*tree.Expr, change func(*statement, *tree.Expr) *tree.Expr) (places []func() *tree.Query) {
	for _, e := range list {
		if other := change(s, e); other != nil {
			places = append(places, func() *tree.Query { return (&tree.Edit{OnExpr: tree.Replacing(e, other)}).Query(s.root) })
		}
	}
	return places
}

// onBlock is for a function that keeps a query's rows and the names of its columns.
func onBlock(change func(*block) *tree.Query) rewrite {
	return func(s *statement) (places []func() *tree.Query) {
		for _, b := range s.blocks {
			if other := change(b); other != nil {
				places = append(places, func() *tree.Query {
					other = withJoins(other).With(func(q *tree.Query) { q.CTEs = tree.Plus(b.written.CTEs, q.CTEs...) })
					return (&tree.Edit{OnQuery: tree.Replacing(b.written, other)}).Query(s.root)
				})
			}
		}
		return places
	}
}
