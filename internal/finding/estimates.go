package finding

import (
	"fmt"
	"slices"

	"github.com/planfuzz/planfuzz/internal/relation"
)

// Fell reports whether the related workload costs less than the base.
func (v *Violation) Fell() bool {
	return relation.Cost(v.Outcome.Replies.Related) < relation.Cost(v.Outcome.Replies.Base)
}

// Ratio is the dearer side's cost over the cheaper side's.
func (v *Violation) Ratio() float64 {
	base, related := relation.Cost(v.Outcome.Replies.Base), relation.Cost(v.Outcome.Replies.Related)
	return max(base, related) / min(base, related)
}

// A gap is which way two estimates differ, and roughly how far. Shrinking keeps
// both: a gap that had worn down to the tolerance would be lost in execution's noise.
type gap struct {
	fell  bool
	width int
}

// gapRatios are where each wider kind of gap starts.
var gapRatios = []float64{1.3, 1.8, 5}

// isEstimate reports whether v is a violation between estimates.
func (v *Violation) isEstimate() bool { return v.Check.Estimated && v.Kind() == KindViolation }

// gap is zero for any other.
func (v *Violation) gap() gap {
	if !v.isEstimate() {
		return gap{}
	}
	width, _ := slices.BinarySearch(gapRatios, v.Ratio())
	return gap{v.Fell(), width}
}

// covers reports whether g goes the same way as other, and at least as far.
func (g gap) covers(other gap) bool { return g.fell == other.fell && g.width >= other.width }

// estimateClass stands for the skeleton in the id of a violation between estimates,
// and is "" for any other. Which statement shows such a miss best depends on the
// seed and on the data.
func (v *Violation) estimateClass() string {
	if !v.isEstimate() {
		return ""
	}
	return fmt.Sprint(v.Fell())
}

// estimateCause is what the violations between estimates that share a draft have in
// common, and is "" for any other.
func (v *Violation) estimateCause() (name string, typical bool) {
	if !v.isEstimate() {
		return "", false
	}
	return v.Check.Cause(v.Fell())
}
