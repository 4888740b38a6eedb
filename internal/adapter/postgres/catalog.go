package postgres

import (
	"context"
	_ "embed"
	"math"

	"github.com/jackc/pgx/v5"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

//go:embed catalog.sql
var catalogQuery string

// A table is a row of catalogQuery.
type table struct {
	Name    string
	Rows    float64
	Columns []column
	Indexes []struct {
		Columns []string
		IsKey   bool
	}
	ForeignKeys []*pb.ForeignKey
}

type column struct {
	Name string
	// Kind is the end of the name of a pb.ColumnType.
	Kind    string
	NotNull bool
	statistics
}

// readCatalog describes the tables on a search path.
func readCatalog(ctx context.Context, conn *pgx.Conn, path string) (sources []*pb.Source, err error) {
	// A large catalog takes longer than a query may, and the user's settings of the
	// planner are not meant for it. Without statistics of its own, it invites nested loops.
	if _, err := conn.Exec(ctx, `SELECT set_config('search_path', $1, false), set_config('statement_timeout', '1min', false),
		count(set_config(name, CASE name WHEN 'enable_nestloop' THEN 'off' ELSE boot_val END, false)), set_config('jit', 'off', false)
		FROM pg_settings WHERE name LIKE 'enable\_%'`, path); err != nil {
		return nil, err
	}
	rows, _ := conn.Query(ctx, catalogQuery) // CollectRows reports the error
	tables, err := pgx.CollectRows(rows, pgx.RowToStructByPos[table])
	if err != nil {
		return nil, err
	}
	for _, t := range tables {
		values, err := sortedSamples(ctx, conn, t.Columns)
		if err != nil {
			return nil, err
		}
		sources = append(sources, t.source(values))
	}
	return sources, nil
}

func (t *table) source(values [][]string) *pb.Source {
	source := &pb.Source{Name: t.Name, RowsHeld: uint64(t.Rows), ForeignKeys: t.ForeignKeys}
	for i, c := range t.Columns {
		source.Columns = append(source.Columns, &pb.Column{
			Name:           c.Name,
			Type:           pb.ColumnType(pb.ColumnType_value["COLUMN_TYPE_"+c.Kind]),
			NotNull:        c.NotNull,
			DistinctValues: uint32(min(c.distinctValues(t.Rows), math.MaxUint32)),
			Values:         values[i],
		})
		if rate := c.recentRate(t.Rows); rate > source.GetRowsPerSecond() {
			source.TimeColumn, source.RowsPerSecond = c.Name, rate
		}
	}
	for _, index := range t.Indexes {
		source.Indexes = append(source.Indexes, &pb.Index{Table: t.Name, Columns: index.Columns})
		if index.IsKey {
			source.Keys = append(source.Keys, &pb.Key{Columns: index.Columns})
		}
	}
	return source
}
