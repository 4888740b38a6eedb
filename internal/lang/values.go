package lang

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Pick returns one of the options.
func Pick[T any](r *rand.Rand, options ...T) T { return options[r.IntN(len(options))] }

// Some returns n of the options, or all if there are fewer, in random order.
func Some[T any](r *rand.Rand, n int, options []T) []T {
	some := slices.Clone(options)
	r.Shuffle(len(some), func(i, j int) { some[i], some[j] = some[j], some[i] })
	return some[:min(n, len(some))]
}

// NewWindow returns a window to generate.
func NewWindow(r *rand.Rand, features Features) time.Duration {
	if features.Roll(r, UnevenWindows, 0.3) {
		return Pick(r, 90*time.Second, 200*time.Second, 7*time.Minute, 45*time.Minute)
	}
	return Pick(r, time.Minute, 2*time.Minute, 5*time.Minute, 5*time.Minute, 10*time.Minute, 30*time.Minute, time.Hour)
}

// Ranks lists the quantile ranks to generate.
func Ranks() []float64 { return []float64{0.5, 0.9, 0.95, 0.99} }

// NewK returns the k of a top-k to generate.
func NewK(r *rand.Rand) int { return Pick(r, 3, 5, 10, 50) }

// Named returns the source or column of that name, or nil.
func Named[T interface{ GetName() string }](list []T, name string) (none T) {
	for _, each := range list {
		if each.GetName() == name {
			return each
		}
	}
	return none
}

// KeyColumns returns the labels or columns of a source that it makes sense to
// group by, and to filter by value.
func KeyColumns(source *pb.Source) []*pb.Column {
	return slices.DeleteFunc(slices.Clone(source.GetColumns()), func(c *pb.Column) bool {
		return c.GetType() == pb.ColumnType_COLUMN_TYPE_TIMESTAMP || c.GetType() == pb.ColumnType_COLUMN_TYPE_FLOAT ||
			c.GetType() == pb.ColumnType_COLUMN_TYPE_OTHER && len(c.GetValues()) == 0
	})
}

// Values returns a few values of a key column. Where the facts give only how many
// there are, the same made-up ones stand for them everywhere.
func Values(column *pb.Column) []string {
	const few = 4
	if known := column.GetValues(); len(known) > 0 {
		values := make([]string, min(few, len(known)))
		for i := range values {
			values[i] = known[i*len(known)/len(values)]
		}
		return values
	}
	values := make([]string, few)
	if n := column.GetDistinctValues(); n > 0 && n < few {
		values = values[:n]
	}
	for i := range values {
		values[i] = strconv.Itoa(i + 1)
		if !isNumeric(column) {
			values[i] = "v" + values[i]
		}
	}
	return values
}

// OneOf returns the filter that keeps the given values of a key column.
func OneOf(column *pb.Column, values ...string) Filter {
	return Filter{Label: column.GetName(), Values: values, Numeric: isNumeric(column)}
}

// isNumeric counts in a histogram's bounds, which are numbers in a label.
func isNumeric(column *pb.Column) bool {
	return column.GetType() == pb.ColumnType_COLUMN_TYPE_INTEGER ||
		column.GetType() == pb.ColumnType_COLUMN_TYPE_UNSPECIFIED && column.GetName() == "le"
}
