package finding

import (
	"context"
	"slices"

	"github.com/planfuzz/planfuzz/internal/relation"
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

// identifyByCause gives a finding whose cause is known an id that does not depend
// on its example.
func (f *Finding) identifyByCause() {
	switch {
	case f.In() == trial.InScale:
		f.ID, f.Others = hash(string(f.Change()), string(trial.InScale)), nil
	case f.Culprit.Rule != "":
		f.ID = hash(string(f.Change()), "rule", f.Culprit.Rule)
	case f.isSearchMiss():
		f.ID = hash(string(f.Change()), string(SearchMiss))
	}
}

// tellsCause prefers a changed verdict, which says what is missed. Where a rule does
// harm the verdicts are its side effects, and a cost says more.
func (f *Finding) tellsCause() bool { return (f.In() == trial.InCost) == f.Culprit.Harms }

// confirmChange executes, on each build, the workload that they differ on. Of the many
// examples that are timed some would pass by chance, so time alone must show it twice.
func (e Examiner) confirmChange(ctx context.Context, f *Finding) error {
	if !e.Confirm || !e.Description().GetMeasures() || f.losesPlan() {
		return nil
	}
	faster, lessWork, err := e.timeBoth(ctx, f)
	if faster && !lessWork {
		faster, lessWork, err = e.timeBoth(ctx, f)
	}
	if f.Confirmed = faster || lessWork; f.Confirmed {
		f.Outcome.Evidence = relation.Proven
	}
	return err
}

// timeBoth reports what the better build saves.
func (e Examiner) timeBoth(ctx context.Context, f *Finding) (time, work bool, err error) {
	moved, measured := f.Outcome.Contrast.Moved, &pb.Reply{Status: pb.Status_STATUS_PLANNED}
	worse, better := e.Ranked(f.Change())
	for _, build := range []trial.Court{worse, better} {
		side, err := build.Time(ctx, moved.Workload(f.Check), moved.Options(f.Check))
		if side == nil {
			return false, false, err
		}
		measured.Measurements = append(measured.Measurements, side)
	}
	f.Outcome.Replies.Measured = measured
	time, work = relation.Saving(measured.Measurements[1], measured.Measurements[0])
	return time, work, nil
}
