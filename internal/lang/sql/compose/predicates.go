package compose

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

func (c *composer) predicate(s scope) *tree.Expr {
	switch {
	case c.chance(0.2):
		return tree.Joined(tree.Or, c.term(s), c.term(s))
	case c.chance(0.03):
		return tree.New(tree.Not, "", tree.Joined(lang.Pick(c.r, tree.And, tree.Or), c.term(s), c.term(s)))
	}
	return c.term(s)
}

// term tests one item.
func (c *composer) term(s scope) *tree.Expr {
	columns := lang.Pick(c.r, s.items...)
	if c.nests(lang.Subqueries, 0.3) {
		if test := c.subqueryTest(columns); test != nil {
			return test
		}
	}
	// Often, take a column that rows are found by.
	if links := c.links(columns); len(links) > 0 && c.chance(0.35) {
		columns = lang.Pick(c.r, links...).own
	}
	return c.comparison(lang.Pick(c.r, columns...))
}

// comparison tests a column against constants.
func (c *composer) comparison(col column) *tree.Expr {
	values := constants(col.facts)
	if len(values) == 0 || c.roll(lang.NullTests, 0.08) {
		return tree.New(tree.Postfix, lang.Pick(c.r, tree.IsNull, tree.IsNotNull), col.Expr)
	}
	at := c.r.IntN(len(values))
	value := func(i int) *tree.Expr { return tree.Const(tree.Literal(values[min(i, len(values)-1)], isNumber(col))) }
	some := func() *tree.Expr { return value(c.r.IntN(len(values))) }
	several := func(term func(*tree.Expr) *tree.Expr) (terms []*tree.Expr) {
		for _, i := range c.r.Perm(len(values))[:min(len(values), 2+c.r.IntN(2))] {
			terms = append(terms, term(value(i)))
		}
		return terms
	}
	switch equal := func(other *tree.Expr) *tree.Expr { return tree.New(tree.Infix, "=", col.Expr, other) }; {
	case c.roll(lang.NullTests, 0.03):
		return tree.New(tree.Infix, "=", tree.New(tree.Call, "coalesce", col.Expr, some()), some())
	case c.roll(lang.NullTests, 0.02):
		return tree.New(tree.Infix, tree.NotDistinct, col.Expr, some())
	case c.roll(lang.ListFilter, 0.08):
		return tree.New(tree.InList, "", append([]*tree.Expr{col.Expr}, several((*tree.Expr).Value)...)...)
	case c.roll(lang.ListFilter, 0.1):
		return tree.Joined(tree.Or, several(equal)...)
	case c.roll(lang.NotEqualFilter, 0.04):
		return tree.New(tree.Infix, "<>", col.Expr, some())
	case c.roll(lang.EqualFilter, 0.5):
		return equal(some())
	case c.chance(0.25):
		return tree.New(tree.Between, "", col.Expr, value(at), value(at+1+c.r.IntN(3)))
	}
	return tree.New(tree.Infix, lang.Pick(c.r, "<", "<=", ">", ">="), col.Expr, value(at))
}

// constants are the column's own values or, with no statistics, any of its type.
func constants(facts *pb.Column) []string {
	if len(facts.GetValues()) > 0 {
		return facts.GetValues()
	}
	switch facts.GetType() {
	case pb.ColumnType_COLUMN_TYPE_INTEGER, pb.ColumnType_COLUMN_TYPE_FLOAT:
		return []string{"1", "2", "10", "100"}
	case pb.ColumnType_COLUMN_TYPE_STRING:
		return []string{"a", "m", "z"}
	case pb.ColumnType_COLUMN_TYPE_TIMESTAMP:
		return []string{"2000-01-01", "2020-01-01", "2030-01-01"}
	default:
		return nil
	}
}

func isNumber(col column) bool {
	return col.facts.GetType() == pb.ColumnType_COLUMN_TYPE_INTEGER || col.facts.GetType() == pb.ColumnType_COLUMN_TYPE_FLOAT
}

// subqueryTest is nil if the columns lead to no table.
func (c *composer) subqueryTest(columns []column) *tree.Expr {
	links := c.links(columns)
	if len(links) == 0 {
		return nil
	}
	l := lang.Pick(c.r, links...)
	switch kind := c.r.IntN(20); {
	case kind < 10 && len(l.own) == 1:
		in := tree.Sub(tree.Quantified, tree.In, c.nested(l.want()).Query, l.own[0].Expr)
		if kind == 0 {
			in.Name = lang.Pick(c.r, "> ANY", "< ANY")
			return in
		}
		return c.perhapsNot(in)
	case kind < 16:
		rows := c.correlated(l)
		rows.Targets = []*tree.Expr{tree.Const("1")}
		return c.perhapsNot(tree.Sub(tree.Exists, "", rows.Query))
	case kind < 18:
		rows := c.correlated(l)
		rows.Targets = []*tree.Expr{tree.CountAll()}
		return tree.New(tree.Infix, lang.Pick(c.r, ">", ">", "="), tree.Sub(tree.Scalar, "", rows.Query), tree.Const(lang.Pick(c.r, "0", "0", "2")))
	}
	return c.comparison(c.scalars(l, 1)[0])
}

func (c *composer) perhapsNot(test *tree.Expr) *tree.Expr {
	if c.chance(0.35) {
		return tree.New(tree.Not, "", test)
	}
	return test
}

// correlated selects the rows of a link's table that match the current one.
func (c *composer) correlated(l link) scope {
	c.depth++
	defer func() { c.depth-- }()
	s := c.from(l.want())
	s.Where = append(l.conditions(s.items[0]), s.Where...)
	return s
}

// scalars returns n subqueries that each aggregate the rows of a link's table. The
// later ones select the same rows as the first, or some of them.
func (c *composer) scalars(l link, n int) (columns []column) {
	rows := c.correlated(l)
	for i := range n {
		measure, q := c.aggregate(rows), *rows.Query
		if q.Targets = []*tree.Expr{measure.Expr}; i > 0 && c.chance(0.5) {
			q.Where = append(slices.Clip(q.Where), c.comparison(lang.Pick(c.r, rows.columns()...)))
		}
		columns = append(columns, column{Expr: tree.Sub(tree.Scalar, "", &q), facts: measure.facts})
	}
	return columns
}
