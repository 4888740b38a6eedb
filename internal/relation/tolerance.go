package relation

import "math"

// A Tolerance says which costs count as equal.
type Tolerance struct {
	Relative float64 `json:"relative"`
	Absolute float64 `json:"absolute"`
}

// rounding is the share of a total that adding in another order can change. It
// matters only where one query costs a trillionth of its neighbours.
const rounding = 1e-12

// exceeds is the one comparison of costs: whether a is more than b, by more than
// the tolerance for a cost of the given scale.
func (t Tolerance) exceeds(a, b, scale float64) bool {
	if math.IsInf(scale, 1) {
		scale = min(a, b)
	}
	return a-b > max(t.Relative*scale, t.Absolute, rounding*min(a, b))
}

// Compare returns +1 if a is more than b by more than the tolerance, -1 if it is
// that much less, and otherwise 0.
func (t Tolerance) Compare(a, b float64) int {
	switch scale := min(a, b); {
	case t.exceeds(a, b, scale):
		return 1
	case t.exceeds(b, a, scale):
		return -1
	}
	return 0
}
