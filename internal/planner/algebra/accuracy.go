package algebra

import "fmt"

// An Accuracy allows each estimate an error of Epsilon, exceeded with a chance
// of at most Delta. The zero value is exact.
type Accuracy struct{ Epsilon, Delta float64 }

// Exact reports whether no error is allowed.
func (a Accuracy) Exact() bool { return a.Epsilon == 0 }

// Meets reports whether a is at least as tight as target.
func (a Accuracy) Meets(target Accuracy) bool {
	return a.Epsilon <= target.Epsilon && a.Delta <= target.Delta
}

// Cover returns the loosest accuracy that meets both.
func (a Accuracy) Cover(other Accuracy) Accuracy {
	return Accuracy{min(a.Epsilon, other.Epsilon), min(a.Delta, other.Delta)}
}

// Share returns what each of the estimating parts of e may use of a: errors
// add, and so do chances of failure.
func (a Accuracy) Share(e *Expr) Accuracy {
	if e.estimators == 0 {
		return Accuracy{}
	}
	return Accuracy{a.Epsilon / float64(e.estimators), a.Delta / float64(e.estimators)}
}

// For returns a, or exact if e has no use for an allowance. Demands that differ
// in nothing else then meet.
func (a Accuracy) For(e *Expr) Accuracy {
	if e.estimators == 0 {
		return Accuracy{}
	}
	return a
}

func (a Accuracy) String() string {
	if a.Exact() {
		return "exact"
	}
	return fmt.Sprintf("ε=%g δ=%g", a.Epsilon, a.Delta)
}
