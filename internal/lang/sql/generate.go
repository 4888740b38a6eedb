package sql

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/lang/sql/compose"
	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// NewSource invents a table of events.
func (Language) NewSource(r *rand.Rand, n int, _ lang.Features) *pb.Source {
	table := &pb.Source{
		Name:          []string{"orders", "clicks", "trips"}[n],
		RowsPerSecond: lang.Pick[float64](r, 10, 100, 1000, 10_000, 50_000),
		TimeColumn:    "ts",
		Columns:       []*pb.Column{{Name: "ts", Type: pb.ColumnType_COLUMN_TYPE_TIMESTAMP, NotNull: true}},
	}
	for _, name := range lang.Some(r, 2+r.IntN(3), []string{"region", "store", "device", "channel", "tier"}) {
		table.Columns = append(table.Columns, &pb.Column{
			Name:           name,
			Type:           pb.ColumnType_COLUMN_TYPE_STRING,
			DistinctValues: lang.Pick[uint32](r, 2, 3, 5, 10, 25, 100),
			NotNull:        r.IntN(2) == 0,
		})
	}
	table.Columns = append(table.Columns,
		&pb.Column{Name: "customer", Type: pb.ColumnType_COLUMN_TYPE_INTEGER, DistinctValues: lang.Pick[uint32](r, 1000, 100_000)},
		&pb.Column{Name: "amount", Type: pb.ColumnType_COLUMN_TYPE_FLOAT, NotNull: true, NonNegative: true},
		&pb.Column{Name: "duration", Type: pb.ColumnType_COLUMN_TYPE_FLOAT},
	)
	return table
}

// CanQuery reports whether source is a table.
func (Language) CanQuery(source *pb.Source) bool {
	return slices.ContainsFunc(source.GetColumns(), func(c *pb.Column) bool {
		return c.GetType() != pb.ColumnType_COLUMN_TYPE_UNSPECIFIED
	})
}

// Trivial counts a table's rows.
func (Language) Trivial(source *pb.Source) string {
	return "SELECT count(*) FROM " + tree.Identifier(source.GetName())
}

type generator struct {
	r *rand.Rand
	lang.Features
	table *pb.Source
}

// Generate writes an aggregate over one table or, mostly if it may, any SELECT.
func (Language) Generate(r *rand.Rand, sources []*pb.Source, features lang.Features) string {
	if features&lang.GeneralSQL != 0 && r.IntN(10) > 0 {
		return compose.Statement(r, sources, features).String()
	}
	g := generator{r, features, lang.Pick(r, sources...)}
	var keys []string
	if g.Has(lang.Grouping) {
		for _, c := range lang.Some(r, lang.Pick(r, 0, 1, 1, 2, 2, 3), lang.KeyColumns(g.table)) {
			keys = append(keys, tree.Identifier(c.GetName()))
		}
	}
	measure := g.aggregate()
	targets := append(slices.Clone(keys), measure)
	switch {
	case g.Roll(r, lang.SeveralAggregates, 0.15):
		targets = append(targets, g.aggregate())
	case g.Roll(r, lang.Arithmetic, 0.1):
		targets[len(keys)] += lang.Pick(r, " * 100", " / 60.0")
	}
	text := statement(targets, "FROM "+tree.Identifier(g.table.GetName()), g.conditions(), keys)
	if g.Roll(r, lang.Having, 0.12) {
		text += " HAVING " + lang.Pick(r, measure, "count(*)") + " > 10"
	}
	if len(keys) > 0 && g.Roll(r, lang.TopKs, 0.25) {
		return ranked(text, len(targets), lang.NewK(r))
	}
	return text
}

// column returns a column of the first of the types that the table has, or "".
func (g generator) column(types ...pb.ColumnType) string {
	for _, t := range types {
		columns := slices.DeleteFunc(slices.Clone(g.table.GetColumns()), func(c *pb.Column) bool { return c.GetType() != t })
		if len(columns) > 0 {
			return tree.Identifier(lang.Pick(g.r, columns...).GetName())
		}
	}
	return ""
}

func (g generator) aggregate() string {
	numeric := g.column(pb.ColumnType_COLUMN_TYPE_FLOAT, pb.ColumnType_COLUMN_TYPE_INTEGER)
	discrete := g.column(pb.ColumnType_COLUMN_TYPE_INTEGER, pb.ColumnType_COLUMN_TYPE_STRING)
	switch {
	case discrete != "" && g.Roll(g.r, lang.CountDistinct, 0.15):
		return "count(DISTINCT " + discrete + ")"
	case numeric == "" || g.r.IntN(7) == 0:
		return "count(*)"
	case g.Roll(g.r, lang.Quantiles, 0.3):
		return aggregate(lang.Quantile, lang.Pick(g.r, lang.Ranks()...), numeric)
	}
	return aggregate(lang.Pick(g.r, lang.Sum, lang.Sum, lang.Average, lang.Average, lang.Min, lang.Max, lang.Count, lang.Spread), 0, numeric)
}

func (g generator) conditions() (conditions []string) {
	if g.table.GetTimeColumn() != "" {
		ts, window := tree.Identifier(g.table.GetTimeColumn()), lang.NewWindow(g.r, g.Features)
		if g.Roll(g.r, lang.Offsets, 0.05) {
			offset := lang.NewWindow(g.r, 0)
			conditions, window = []string{ts + " <= now() - " + interval(offset)}, window+offset
		}
		conditions = slices.Insert(conditions, 0, ts+" > now() - "+interval(window))
	}
	for _, c := range lang.Some(g.r, lang.Pick(g.r, 0, 0, 1, 1, 2), lang.KeyColumns(g.table)) {
		values := lang.Some(g.r, 2, lang.Values(c))
		one := lang.OneOf(c, values[0])
		switch {
		case g.Roll(g.r, lang.ListFilter, 0.25):
			conditions = append(conditions, condition(lang.OneOf(c, values...)))
		case g.Roll(g.r, lang.NotEqualFilter, 0.2):
			conditions = append(conditions, tree.Identifier(c.GetName())+" <> "+literals(one))
		case c.GetType() == pb.ColumnType_COLUMN_TYPE_STRING && g.Roll(g.r, lang.PatternFilter, 0.15):
			conditions = append(conditions, tree.Identifier(c.GetName())+" LIKE "+strings.TrimSuffix(literals(one), "'")+"%'")
		case g.Has(lang.EqualFilter):
			conditions = append(conditions, condition(one))
		}
	}
	return conditions
}
