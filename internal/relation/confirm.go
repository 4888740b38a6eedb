package relation

import (
	"slices"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// confirmedSaving is the share of work or time that execution must show to be saved.
const confirmedSaving = 0.2

// CanConfirm reports whether a violation has a better side, which could be executed.
func (c *Check) CanConfirm() bool {
	return c.Relation != nil && c.Derivation == nil && c.Apart == nil && c.Relation.Expect != Doubles && c.Relation.Expect != Rises
}

// Saves is the Saving of the side that the planner prices lower.
func Saves(r Replies) (time, work bool) {
	switch sides := r.Measured.GetMeasurements(); {
	case len(sides) != 2:
		return false, false
	case Cost(r.Related) < Cost(r.Base):
		return Saving(sides[1], sides[0])
	default:
		return Saving(sides[0], sides[1])
	}
}

// Saving reports whether better took less time than worse, and whether it did less
// work. Either confirms a finding. Of a side that timed out, only a least time is known.
func Saving(better, worse *pb.Measurement) (time, work bool) {
	saves := func(a, b float64) bool { return !better.GetTimedOut() && b > 0 && a <= (1-confirmedSaving)*b }
	return saves(better.GetSeconds(), worse.GetSeconds()), !worse.GetTimedOut() && saves(better.GetWork(), worse.GetWork())
}

// RanToTheEnd reports whether the sides were executed, and none was stopped.
func (r Replies) RanToTheEnd() bool {
	sides := r.Measured.GetMeasurements()
	return len(sides) > 0 && !slices.ContainsFunc(sides, (*pb.Measurement).GetTimedOut)
}
