package compose

import (
	"slices"
	"strconv"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// shape puts a select list, and perhaps a grouping, on the rows of s.
func (c *composer) shape(s scope, w want) result {
	columns := findAll(s.items[0], w.table, w.names)
	switch {
	case w.only && c.roll(lang.Grouping, 0.06):
		c.group(s, columns)
	case w.only:
		s.Distinct = c.roll(lang.SelectDistinct, 0.12)
	case c.roll(lang.Grouping, 0.42):
		columns = c.more(s, columns, lang.Pick(c.r, 0, 1, 1, 2)-len(columns))
		c.group(s, columns)
		for range lang.Pick(c.r, 1, 1, 2) {
			columns = append(columns, c.aggregate(s))
		}
	case c.roll(lang.WindowFunctions, 0.12+0.33*float64(min(c.depth, 1))): // a subquery is the only way to filter on one
		columns = c.more(s, columns, 1)
		columns = append(columns, c.window(s, columns[0]))
	default:
		columns = c.more(s, columns, lang.Pick(c.r, 1, 1, 2, 3))
		if links := c.links(s.items[0]); len(links) > 0 && c.nests(lang.Subqueries, 0.12) {
			columns = append(columns, c.scalars(lang.Pick(c.r, links...), 1+c.r.IntN(2))...)
		}
		s.Distinct = c.roll(lang.SelectDistinct, 0.25)
	}
	list := named(columns)
	s.Targets = list.Targets
	return result{s.Query, list.columns}
}

// more returns columns with up to n others. Most are the first item's, so that some
// joins only filter.
func (c *composer) more(s scope, columns []column, n int) []column {
	for range n {
		from := s.items[0]
		if c.chance(0.35) {
			from = lang.Pick(c.r, s.items...)
		}
		if c.chance(0.2) {
			from = from[:1] // most tables start with their key
		}
		if col := lang.Pick(c.r, from...); !slices.Contains(columns, col) {
			columns = append(columns, col)
		}
	}
	return columns
}

// named gives each column a name of its own.
func named(columns []column) result {
	var names tree.Aliases
	list := result{Query: &tree.Query{}}
	for _, col := range columns {
		name := col.Name
		if col.Kind != tree.Column {
			name = "v"
		}
		name = names.New(name)
		list.Targets = append(list.Targets, tree.New(tree.As, name, col.Expr))
		col.Expr = tree.Ref("", name)
		list.columns = append(list.columns, col)
	}
	return list
}

func exprs(columns []column) (list []*tree.Expr) {
	for _, col := range columns {
		list = append(list, col.Expr)
	}
	return list
}

func (c *composer) group(s scope, keys []column) {
	if len(keys) == 0 {
		return
	}
	if s.Group = exprs(keys); c.roll(lang.GroupingSets, 0.12) {
		sets := tree.New(tree.GroupingSets, lang.Pick(c.r, "ROLLUP", "CUBE", "GROUPING SETS"), s.Group...)
		if sets.Name == "GROUPING SETS" {
			sets.Args = []*tree.Expr{tree.New(tree.GroupingSets, "", s.Group...), tree.New(tree.GroupingSets, "", s.Group[1:]...)}
		}
		s.Group = []*tree.Expr{sets}
	}
	if c.roll(lang.Having, 0.25) {
		s.Having = []*tree.Expr{c.comparison(lang.Pick(c.r, lang.Pick(c.r, keys...), c.aggregate(s)))}
	}
}

func integer() *pb.Column { return &pb.Column{Type: pb.ColumnType_COLUMN_TYPE_INTEGER} }

func (c *composer) aggregate(s scope) column {
	col, measure := lang.Pick(c.r, lang.Pick(c.r, s.items...)...), column{Expr: tree.CountAll(), facts: integer()}
	switch call := func(names ...string) *tree.Expr { return tree.New(tree.Call, lang.Pick(c.r, names...), col.Expr) }; {
	case c.chance(0.22):
	case c.roll(lang.CountDistinct, 0.12):
		measure.Expr = call("count")
		measure.Distinct = true
	case c.chance(0.12) || col.facts.GetType() == pb.ColumnType_COLUMN_TYPE_OTHER:
		measure.Expr = call("count")
	case isNumber(col) && c.chance(0.7):
		measure = column{Expr: call("sum", "sum", "avg"), facts: &pb.Column{Type: pb.ColumnType_COLUMN_TYPE_FLOAT}}
	default:
		measure = column{Expr: call("min", "max"), facts: col.facts}
	}
	if c.chance(0.08) {
		measure.Filter = c.comparison(lang.Pick(c.r, s.columns()...))
	}
	return measure
}

func (c *composer) window(s scope, partition column) column {
	over := tree.New(tree.Window, "", partition.Expr)
	if c.chance(0.4) {
		if measure := c.aggregate(s); !measure.Distinct {
			measure.Over = over
			return measure
		}
	}
	over.Order = []*tree.Expr{tree.New(tree.Sort, lang.Pick(c.r, "", "DESC"), lang.Pick(c.r, s.columns()...).Expr)}
	return column{Expr: &tree.Expr{Kind: tree.Call, Name: lang.Pick(c.r, "rank", "dense_rank", "row_number"), Over: over}, facts: integer()}
}

// ordered may sort a query, and keep its first rows. It mostly sorts by all of the
// columns, so that the query has one answer.
func (c *composer) ordered(r result) result {
	if !c.roll(lang.TopKs, 0.25/float64(1+c.depth)) {
		return r
	}
	targets, direction := r.First().Targets, lang.Pick(c.r, "", "", "DESC")
	if c.chance(0.25) {
		targets = targets[:1]
	}
	for i, target := range targets {
		by := target.Value()
		if r.Op != "" || by.Kind != tree.Column {
			by = tree.Const(strconv.Itoa(i + 1))
		}
		r.Order = append(r.Order, tree.New(tree.Sort, direction, by))
	}
	if c.chance(0.8 - 0.4*float64(min(c.depth, 1))) {
		r.Limit = tree.Const(strconv.Itoa(lang.NewK(c.r)))
	}
	return r
}
