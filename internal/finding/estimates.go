package finding

import (
	"context"
	"fmt"
	"math"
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

// clearerFirst orders the examples of one cause: by whether execution bears them
// out, whether they are typical, whether the clock shows it, and whether the gap is
// plain. The widest gaps are not preferred: they often take a second miss.
func clearerFirst(a, b *Finding) int {
	clarity := func(f *Finding) []int {
		_, typical := f.estimateCause()
		faster, _ := relation.Saves(f.Outcome.Replies)
		sides := f.Outcome.Replies.Measured.GetMeasurements()
		timed := faster && max(sides[0].GetSeconds(), sides[1].GetSeconds()) > clearSeconds
		return []int{rank(f.Confirmed), rank(typical), rank(!math.IsInf(f.Ratio(), 1)), rank(timed), min(f.gap().width, len(gapRatios)-1)}
	}
	return slices.Compare(clarity(b), clarity(a))
}

// clearSeconds is well above the noise in timing one statement.
const clearSeconds = 0.001

func rank(better bool) int {
	if better {
		return 1
	}
	return 0
}

// confirm executes both sides. If that shows a worse fault, f becomes that.
func (e Examiner) confirm(ctx context.Context, f *Finding) error {
	if !e.Confirm || !f.Check.CanConfirm() {
		return nil
	}
	executed, err := e.Timing().TryOne(ctx, f.Check)
	// Of the many examples that are timed, some would pass by chance.
	if faster, lessWork := relation.Saves(executed.Replies); err == nil && faster && !lessWork && executed.Replies.RanToTheEnd() {
		executed, err = e.Timing().TryOne(ctx, f.Check)
	}
	if err != nil {
		return err
	}
	if executed.Wrong != "" || executed.Failure != nil {
		check := *f.Check
		check.Execute = true
		f.Check, f.Outcome = &check, executed
		return e.Examine(ctx, f)
	}
	f.Outcome.Replies.Measured = executed.Replies.Measured
	faster, lessWork := relation.Saves(f.Outcome.Replies)
	if f.Confirmed = faster || lessWork; f.Confirmed {
		f.Outcome.Evidence = relation.Proven
	}
	return nil
}
