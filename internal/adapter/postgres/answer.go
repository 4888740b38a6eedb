package postgres

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Past either limit, a result is only counted.
const (
	mostRows  = 20_000
	mostBytes = 16 << 20
)

// null stands for NULL among cells. No value's text holds a NUL.
const null = "\x00"

// A result is what a query returned, as text.
type result struct {
	count uint64
	types []uint32
	rows  [][]string
}

func readResult(reader *pgconn.ResultReader) (*result, error) {
	r, size := &result{}, 0
	for _, field := range reader.FieldDescriptions() {
		r.types = append(r.types, field.DataTypeOID)
	}
	for reader.NextRow() {
		if r.count++; r.count > mostRows || size > mostBytes {
			r.rows = nil
			continue
		}
		row := make([]string, len(r.types))
		for i, value := range reader.Values() {
			if row[i], size = string(value), size+len(value); value == nil {
				row[i] = null
			}
		}
		r.rows = append(r.rows, row)
	}
	_, err := reader.Close()
	return r, err
}

// A columnKind is how closely the cells of a column can be compared.
type columnKind int

const (
	exact columnKind = iota
	rounded
	// A sum of reals depends on the order of its rows from the fourth digit or so on, and
	// which of two equal citexts or intervals stands for their group depends on the plan.
	onlyNullness
)

// columnKinds gives each position the loosest kind that it has in any result. So equal
// values are spelled alike even where one side has bigint and another has numeric, and
// whole numbers are compared exactly unless some side could have rounded them.
func columnKinds(results []*result, plainTypes []uint32) map[int]columnKind {
	kinds := map[int]columnKind{}
	for _, r := range results {
		for i := range r.types {
			kinds[i] = max(kinds[i], r.kind(i, plainTypes))
		}
	}
	return kinds
}

func (r *result) kind(column int, plainTypes []uint32) columnKind {
	switch r.types[column] {
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID:
	case pgtype.Float8OID:
		return rounded
	case pgtype.NumericOID:
		for _, row := range r.rows {
			if strings.Contains(withoutZeros(row[column]), ".") {
				return rounded
			}
		}
	default:
		if !slices.Contains(plainTypes, r.types[column]) {
			return onlyNullness
		}
	}
	return exact
}

// withoutZeros cuts the zeros that a numeric has only because of its scale.
func withoutZeros(number string) string {
	if !strings.Contains(number, ".") {
		return number
	}
	return strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
}

func (r *result) answer(kinds map[int]columnKind) *pb.Answer {
	answer := &pb.Answer{RowCount: r.count, Rows: make([]*pb.Row, len(r.rows))}
	var key []byte
	for n, cells := range r.rows {
		row := &pb.Row{}
		key = key[:0]
		for i, cell := range cells {
			if i > 0 {
				key = append(key, ", "...)
			}
			key = append(key, cellKey(cell, r.types[i], kinds[i], row)...)
		}
		row.Key, answer.Rows[n] = string(key), row
	}
	return answer
}

// cellKey returns what stands for a cell in the row's key, and adds it to the row's
// numbers if it belongs there.
func cellKey(cell string, typ uint32, kind columnKind, row *pb.Row) string {
	switch {
	case cell == null:
		return "NULL"
	case kind == onlyNullness:
		return "not NULL"
	case typ == pgtype.BPCharOID:
		return strconv.Quote(strings.TrimRight(cell, " "))
	case !slices.Contains([]uint32{pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.NumericOID, pgtype.Float8OID}, typ):
		return strconv.Quote(cell)
	case kind == exact:
		return withoutZeros(cell)
	}
	number, _ := strconv.ParseFloat(cell, 64) // past the range, it is infinite
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return strconv.FormatFloat(number, 'g', -1, 64)
	}
	row.Numbers = append(row.Numbers, number)
	return "#"
}
