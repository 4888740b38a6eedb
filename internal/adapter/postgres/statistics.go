package postgres

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/jackc/pgx/v5"
)

const (
	// A column's values are its most common ones, and bounds from all over its histogram.
	commonValues = 12
	boundValues  = 16
	longestValue = 64
)

// statistics are what pg_stats has on a column. They are zero if it was never analysed.
type statistics struct {
	// SortAs is the column's type and collation, as they follow `::`.
	SortAs string
	// Distinct is a count, or if it is negative, a share of the rows.
	Distinct       float64
	Common, Bounds []string
	// HistogramShare is the share of the rows that Bounds cut into equal parts.
	HistogramShare float64
	// BoundAges are the seconds since each bound, if they are times.
	BoundAges []float64
}

func (s statistics) distinctValues(rows float64) float64 {
	if s.Distinct < 0 {
		return math.Round(-s.Distinct * rows)
	}
	return s.Distinct
}

// recentRate is how many rows arrive in a second. It is zero unless rows arrived within
// the last hour, at least one a minute, and none is from the future.
func (s statistics) recentRate(rows float64) float64 {
	buckets := len(s.BoundAges) - 1
	if buckets < 1 {
		return 0
	}
	newest, before := s.BoundAges[buckets], s.BoundAges[buckets-1]
	rate := rows * s.HistogramShare / float64(buckets) / max(before-newest, 1)
	if newest < -time.Minute.Seconds() || newest > time.Hour.Seconds() || rate < 1/time.Minute.Seconds() {
		return 0
	}
	return rate
}

// sample picks the column's values, in no order.
func (c *column) sample() []string {
	common := slices.DeleteFunc(slices.Clone(c.Common), c.isAwkward)
	rest := slices.DeleteFunc(slices.Clone(c.Bounds), c.isAwkward)
	first := min(commonValues, len(common))
	if len(rest) < boundValues { // a column with few values has no histogram
		rest = append(rest, common[first:]...)
	}
	picked, n := common[:first:first], min(boundValues, len(rest))
	for i := range n {
		picked = append(picked, rest[i*(len(rest)-1)/max(n-1, 1)])
	}
	return picked
}

// isAwkward reports whether a value would make a poor constant, or need escapes.
func (c *column) isAwkward(value string) bool {
	special := strings.ToLower(strings.TrimPrefix(value, "-"))
	return len(value) > longestValue || strings.ContainsAny(value, `'\`) || strings.ContainsFunc(value, unicode.IsControl) ||
		c.Kind != "STRING" && (special == "nan" || special == "infinity")
}

// sortedSamples returns the values of each column. Only the server knows their order.
func sortedSamples(ctx context.Context, conn *pgx.Conn, columns []column) ([][]string, error) {
	values := make([][]string, len(columns))
	var lists []string
	args, targets := []any{pgx.QueryExecModeExec}, []any(nil)
	for i, c := range columns {
		if sample := c.sample(); len(sample) > 0 {
			args, targets = append(args, sample), append(targets, &values[i])
			lists = append(lists, fmt.Sprintf("ARRAY(SELECT v FROM unnest($%d::text[]) v GROUP BY v ORDER BY v::%s)", len(targets), c.SortAs))
		}
	}
	// The role may be able to read a column, and yet not to name its type. Its table then
	// goes without values.
	if err := conn.QueryRow(ctx, "SELECT "+strings.Join(lists, ", "), args...).Scan(targets...); refused(err) == nil {
		return values, err
	}
	return values, nil
}
