package finding

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/trial"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Change is empty outside a comparison.
func (v *Violation) Change() trial.Change {
	if v.Outcome.Contrast == nil {
		return ""
	}
	return v.Outcome.Contrast.Change
}

// In is empty outside a comparison.
func (v *Violation) In() trial.Aspect {
	if v.Outcome.Contrast == nil {
		return ""
	}
	return v.Outcome.Contrast.In
}

// Moved returns the worse and the better build's replies for the workload that
// they differ on the most.
func (v *Violation) Moved() (worse, better *pb.Reply) {
	c := v.Outcome.Contrast
	return c.Moved.Reply(v.Outcome.Replies), c.Moved.Reply(c.Better)
}

func (v *Violation) contrastWidth() int {
	width, _ := slices.BinarySearch(gapRatios, v.Outcome.Contrast.Ratio)
	return width
}

// differsLike keeps a wide difference in cost from wearing down to the tolerance,
// where any small change between the builds would do.
func (v *Violation) differsLike(other *Violation) bool {
	return other.Change() == v.Change() && other.In() == v.In() && (v.In() != trial.InCost || other.contrastWidth() >= v.contrastWidth())
}
