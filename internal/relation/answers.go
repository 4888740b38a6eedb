package relation

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Pair is the place of one query in a check's base and in its related workload.
type Pair struct {
	Base    int `json:"base"`
	Related int `json:"related"`
}

// agreeing lists the case's exact queries that are on both sides of c.
func (t target) agreeing(c *Check) (pairs []Pair) {
	for i, q := range t.Queries {
		pair := Pair{slices.Index(c.Base.GetQueries(), q), slices.Index(c.Related.GetQueries(), q)}
		if i == t.index && c.Relation.respells {
			pair = Pair{i, i}
		}
		if pair.Base >= 0 && pair.Related >= 0 && workload.IsExact(q.GetAccuracy()) && t.Trees[i].HasOneAnswer() {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// disagreement says how the first pair of answers that should agree does not, or is "".
func (c *Check) disagreement(r Replies) string {
	base, related := r.Base.GetAnswers(), r.Related.GetAnswers()
	if sides := r.Measured.GetMeasurements(); len(sides) == 2 {
		base, related = sides[0].GetAnswers(), sides[1].GetAnswers()
	}
	for _, pair := range c.Agree {
		if pair.Base >= len(base) || pair.Related >= len(related) {
			continue
		}
		if how := difference(base[pair.Base], related[pair.Related]); how != "" {
			return fmt.Sprintf("query %d %s", pair.Base+1, how)
		}
	}
	return ""
}

// difference says how two answers differ as multisets of rows, or is "".
func difference(base, related *pb.Answer) string {
	if base.GetRowCount() != related.GetRowCount() {
		return fmt.Sprintf("returns %d rows in the base, and %d in the related workload", base.GetRowCount(), related.GetRowCount())
	}
	a, b := base.GetRows(), related.GetRows()
	if len(a) != len(b) || slices.EqualFunc(a, b, sameRow) {
		return ""
	}
	a, b = slices.SortedFunc(slices.Values(a), compareRows), slices.SortedFunc(slices.Values(b), compareRows)
	// Rounding can sort nearly equal rows apart, so a row's match may be further on.
	for i, row := range a {
		at := i
		for at < len(b) && b[at].GetKey() == row.GetKey() && !sameRow(row, b[at]) {
			at++
		}
		if at == len(b) || !sameRow(row, b[at]) {
			return fmt.Sprintf("has %s in the base, where the related workload has %s", spellRow(row), spellRow(b[i]))
		}
		b[i], b[at] = b[at], b[i]
	}
	return ""
}

func compareRows(a, b *pb.Row) int {
	return cmp.Or(cmp.Compare(a.GetKey(), b.GetKey()), slices.Compare(a.GetNumbers(), b.GetNumbers()))
}

func sameRow(a, b *pb.Row) bool {
	return a.GetKey() == b.GetKey() && slices.EqualFunc(a.GetNumbers(), b.GetNumbers(), sameNumber)
}

// sameNumber allows for sums that are taken in another order.
func sameNumber(a, b float64) bool {
	const relative, absolute = 1e-6, 1e-6
	return cmp.Compare(a, b) == 0 || math.Abs(a-b) <= max(relative*min(math.Abs(a), math.Abs(b)), absolute) && !math.IsInf(a, 0)
}

func spellRow(row *pb.Row) string {
	return fmt.Sprintf("the row %q %v", row.GetKey(), row.GetNumbers())
}
