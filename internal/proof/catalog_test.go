package proof

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// catalog has every kind of fact that an identity relies on, and names that need
// quotes. Its columns have so few values that rows often agree.
func catalog() []*pb.Source {
	const integer, text, float = pb.ColumnType_COLUMN_TYPE_INTEGER, pb.ColumnType_COLUMN_TYPE_STRING, pb.ColumnType_COLUMN_TYPE_FLOAT
	few, ids, words := []string{"1", "2", "3"}, []string{"1", "2", "3", "4", "5", "6"}, []string{"", "a", "it's"}
	keys := func(lists ...[]string) (keys []*pb.Key) {
		for _, list := range lists {
			keys = append(keys, &pb.Key{Columns: list})
		}
		return keys
	}
	id := []string{"id"}
	return []*pb.Source{{
		Name:    "Parent",
		Columns: []*pb.Column{column("id", integer, true, ids...), column("code", integer, false, ids...), column("order", text, true, words...), column("note", text, false, words...)},
		Keys:    keys(id, []string{"code"}),
	}, {
		Name: "child",
		Columns: []*pb.Column{
			column("id", integer, true, ids...), column("parent id", integer, true, ids...), column("code", integer, false, ids...),
			column("price", float, false, "-1.5", "0", "2.25"), column("n", integer, true, few...),
		},
		Keys: keys(id),
		ForeignKeys: []*pb.ForeignKey{
			{Columns: []string{"parent id"}, Table: "Parent", ReferencedColumns: id},
			{Columns: []string{"code"}, Table: "Parent", ReferencedColumns: []string{"code"}},
		},
	}, {
		Name:        "part",
		Columns:     []*pb.Column{column("child", integer, true, ids...), column("line", integer, true, few...), column("value", integer, false, few...)},
		Keys:        keys([]string{"child", "line"}),
		ForeignKeys: []*pb.ForeignKey{{Columns: []string{"child"}, Table: "child", ReferencedColumns: id}},
	}, {
		Name:       "event",
		TimeColumn: "ts",
		Columns: []*pb.Column{
			column("child", integer, false, ids...), column("line", integer, false, few...), column("kind", text, false, words...),
			column("amount", float, false, "0.5", "1", "8"), column("ts", pb.ColumnType_COLUMN_TYPE_TIMESTAMP, true, minutesAgo(200, 50, 20, 8, 4, 1.5, 0.5)...),
		},
		ForeignKeys: []*pb.ForeignKey{{Columns: []string{"child", "line"}, Table: "part", ReferencedColumns: []string{"child", "line"}}},
	}}
}

func column(name string, kind pb.ColumnType, notNull bool, values ...string) *pb.Column {
	return &pb.Column{Name: name, Type: kind, NotNull: notNull, Values: values}
}

const catalogNow = 1_700_000_000

func minutesAgo(minutes ...float64) (times []string) {
	for _, m := range minutes {
		times = append(times, time.Unix(catalogNow-int64(60*m), 0).UTC().Format(time.RFC3339))
	}
	return times
}

// A record maps a column to its value, and lacks those that are NULL.
type record map[string]string

// loadCatalog replaces the tables with random ones for which the facts hold. They
// are not declared to the server, so its own use of them cannot hide a wrong claim.
func (p *postgres) loadCatalog(r *rand.Rand, tables []*pb.Source) {
	types := map[pb.ColumnType]string{
		pb.ColumnType_COLUMN_TYPE_INTEGER: "integer", pb.ColumnType_COLUMN_TYPE_STRING: "text",
		pb.ColumnType_COLUMN_TYPE_FLOAT: "numeric(9, 2)", pb.ColumnType_COLUMN_TYPE_TIMESTAMP: "timestamptz",
	}
	byName := map[string]string{"single": "real", "day": "date", "alphabetic": `text COLLATE "und-x-icu"`}
	script, held := fmt.Sprintf("DISCARD TEMP; SET proof.now = %d;", catalogNow), map[string][]record{}
	for _, table := range tables {
		var columns []string
		for _, c := range table.GetColumns() {
			columns = append(columns, tree.Quote(c.GetName())+" "+cmp.Or(byName[c.GetName()], types[c.GetType()]))
		}
		script += fmt.Sprintf("CREATE TEMPORARY TABLE %s (%s);", tree.Quote(table.GetName()), strings.Join(columns, ", "))
		for range []int{0, 3, 12, 12, 20, 20, 20, 20}[r.IntN(8)] {
			if row := randomRecord(r, table, held); row != nil {
				held[table.GetName()] = append(held[table.GetName()], row)
				script += row.insert(table)
			}
		}
	}
	p.exec(script)
}

// randomRecord is nil if the row that it drew would break a key.
func randomRecord(r *rand.Rand, table *pb.Source, held map[string][]record) record {
	row := record{}
	for _, c := range table.GetColumns() {
		if c.GetNotNull() || r.IntN(4) > 0 {
			row[c.GetName()] = c.GetValues()[r.IntN(len(c.GetValues()))]
		}
	}
	for _, fk := range table.GetForeignKeys() {
		parents := held[fk.GetTable()]
		if own := row.pick(fk.GetColumns()); own != nil && len(parents) == 0 {
			return nil
		} else if own != nil {
			parent := parents[r.IntN(len(parents))].pick(fk.GetReferencedColumns())
			if parent == nil {
				return nil
			}
			for i, name := range fk.GetColumns() {
				row[name] = parent[i]
			}
		}
	}
	for _, key := range table.GetKeys() {
		own := row.pick(key.GetColumns())
		if own != nil && slices.ContainsFunc(held[table.GetName()], func(other record) bool { return slices.Equal(own, other.pick(key.GetColumns())) }) {
			return nil
		}
	}
	return row
}

// pick is nil if any of the columns is NULL.
func (r record) pick(columns []string) (values []string) {
	for _, name := range columns {
		value, ok := r[name]
		if !ok {
			return nil
		}
		values = append(values, value)
	}
	return values
}

func (r record) insert(table *pb.Source) string {
	var cells []string
	for _, c := range table.GetColumns() {
		if value, ok := r[c.GetName()]; ok {
			cells = append(cells, tree.Literal(value, false))
		} else {
			cells = append(cells, "NULL")
		}
	}
	return fmt.Sprintf("INSERT INTO %s VALUES (%s);", tree.Quote(table.GetName()), strings.Join(cells, ", "))
}

// multiset returns a statement's rows in order, with equal numbers spelled alike.
func (p *postgres) multiset(statement string) (rows []string) {
	for _, cells := range p.exec(statement).Rows {
		var row []string
		for _, cell := range cells {
			if n, err := strconv.ParseFloat(string(cell), 64); err == nil {
				row = append(row, fmt.Sprintf("%.9g", n))
			} else if cell == nil {
				row = append(row, "NULL")
			} else {
				row = append(row, strconv.Quote(string(cell)))
			}
		}
		rows = append(rows, strings.Join(row, " "))
	}
	slices.Sort(rows)
	return rows
}
