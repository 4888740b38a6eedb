package proof

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/prometheus/prometheus/model/labels"
)

// A number is a sample's value, or a SQL value that may be NULL.
type number struct {
	value float64
	null  bool
}

func some(value float64) number { return number{value: value} }

func null() number { return number{null: true} }

func (n number) String() string {
	if n.null {
		return "NULL"
	}
	return fmt.Sprint(n.value)
}

// compare puts NaN first and, as PostgreSQL does, NULL last.
func (n number) compare(other number) int {
	switch {
	case n.null == other.null:
		return cmp.Compare(n.value, other.value)
	case n.null:
		return 1
	}
	return -1
}

// near allows for the rounding of sums that were taken in another order.
func (n number) near(other number) bool {
	const tolerance = 1e-9
	difference := math.Abs(n.value - other.value)
	return n.compare(other) == 0 ||
		n.null == other.null && !math.IsInf(difference, 0) && difference <= tolerance*max(1, math.Abs(n.value))
}

// nullKey stands for NULL in a key column. Like NULL, it sorts after every value.
const nullKey = "~NULL"

// A row is a series without its name, or a SQL row split into keys and aggregates.
type row struct {
	keys   labels.Labels
	values []number
}

// An answer is a multiset of rows.
type answer []row

func (a answer) String() string {
	var text strings.Builder
	for _, r := range a.sorted() {
		fmt.Fprintf(&text, "\n\t%s %v", r.keys, r.values)
	}
	return cmp.Or(text.String(), " no rows")
}

func (a answer) sorted() answer {
	return slices.SortedFunc(slices.Values(a), func(x, y row) int {
		return cmp.Or(labels.Compare(x.keys, y.keys), slices.CompareFunc(x.values, y.values, number.compare))
	})
}

// telling reports whether a holds more than empty input would give.
func (a answer) telling() bool {
	return slices.ContainsFunc(a, func(r row) bool {
		return !r.keys.IsEmpty() || slices.ContainsFunc(r.values, func(n number) bool { return n.value != 0 })
	})
}

// A ranking is how a top-k orders rows: by a key if it names one, and else by a value.
type ranking struct {
	key       string
	column    int
	ascending bool
	// Each group is ranked apart: that of these labels or, with without, of the others.
	grouping []string
	without  bool
}

// first returns the k rows of each group that rank highest. NaN ranks last in either direction.
func (by ranking) first(k int, a answer) answer {
	sorted := slices.SortedStableFunc(slices.Values(a), func(x, y row) int {
		if by.key != "" {
			return cmp.Compare(y.keys.Get(by.key), x.keys.Get(by.key))
		}
		m, n := x.values[by.column], y.values[by.column]
		if by.ascending {
			m.value, n.value = -m.value, -n.value
		}
		return n.compare(m)
	})
	var kept answer
	seen := map[string]int{}
	for _, r := range sorted {
		group := r.keys.MatchLabels(!by.without, by.grouping...).String()
		if seen[group]++; seen[group] <= k {
			kept = append(kept, r)
		}
	}
	return kept
}

// ranks keeps only what rows are ranked by, as an engine may return any of those that tie.
func (by ranking) ranks(a answer) (ranks answer) {
	for _, r := range a {
		if by.key != "" {
			ranks = append(ranks, row{keys: labels.FromStrings(by.key, r.keys.Get(by.key))})
		} else {
			ranks = append(ranks, row{values: r.values[by.column : by.column+1]})
		}
	}
	return ranks
}

// same reports whether two answers to a query are equal.
func same(e engine, query string, a, b answer) bool {
	if by, ranked := e.ranking(query); ranked {
		a, b = by.ranks(a), by.ranks(b)
	}
	return slices.EqualFunc(a.sorted(), b.sorted(), func(x, y row) bool {
		return labels.Equal(x.keys, y.keys) && slices.EqualFunc(x.values, y.values, number.near)
	})
}
