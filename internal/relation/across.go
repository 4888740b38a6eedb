package relation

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
