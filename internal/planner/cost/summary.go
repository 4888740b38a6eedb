package cost

import (
	"math"

	"github.com/planfuzz/planfuzz/internal/planner/algebra"
)

// A Summary is how a group's state is stored.
type Summary uint8

// The summaries.
const (
	Accumulator Summary = iota
	// Values keeps every value: sorted input, a set, or an opaque function's buffer.
	Values
	KLL
	HyperLogLog
	// CountMin is one sketch for all groups, with a heap of the largest.
	CountMin
)

// ExactSummary returns the summary that holds state with no error.
func ExactSummary(state algebra.State) Summary {
	if state == algebra.Moments || state == algebra.Endpoints {
		return Accumulator
	}
	return Values
}

// IsSketch reports whether s only estimates.
func (s Summary) IsSketch() bool { return s >= KLL }

// Bounded reports whether s stops growing, which a chain of panes needs.
func (s Summary) Bounded() bool { return s != Values }

// KLLSize is the k at which a KLL sketch's rank error meets target.
func KLLSize(target algebra.Accuracy) float64 {
	confidence := max(1, math.Sqrt(math.Log(1/target.Delta)/math.Log(100)))
	return math.Ceil(math.Pow(2.296*confidence/target.Epsilon, 1/0.9723))
}

// HyperLogLogSize is the number of registers at which a count meets target.
func HyperLogLogSize(target algebra.Accuracy) float64 {
	const fewestRegisters = 16
	z := math.Sqrt2 * math.Erfcinv(target.Delta)
	return max(fewestRegisters, math.Exp2(math.Ceil(2*math.Log2(1.04*z/target.Epsilon))))
}

// CountMinSize is the shape at which a Count-Min sketch's totals meet target.
func CountMinSize(target algebra.Accuracy) (width, depth float64) {
	return math.Ceil(math.E / target.Epsilon), math.Ceil(math.Log(1 / target.Delta))
}

// Entries is how many items the summaries of groups hold between them, when
// they have seen rows. size is a sketch's, or a count of accumulators a group.
func (s Summary) Entries(groups, rows, size float64) float64 {
	switch s {
	case Values:
		return rows
	case KLL:
		return min(rows, groups*3*size)
	default:
		return groups * size
	}
}

// Bytes is the memory of those entries.
func (s Summary) Bytes(groups, rows, size float64) float64 {
	entries := s.Entries(groups, rows, size)
	switch s {
	case Accumulator:
		return entries * accumulatorBytes
	case HyperLogLog:
		return entries
	case CountMin:
		return entries * numberBytes
	default:
		return groups*kllHeaderBytes + entries*numberBytes
	}
}

func (s Summary) String() string {
	return [...]string{"accumulators", "values", "KLL", "HyperLogLog", "Count-Min"}[s]
}
