package finding

import (
	"context"

	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/trial"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// confirm executes both sides. If that shows a worse fault, f becomes that.
func (e Examiner) confirm(ctx context.Context, f *Finding) error {
	if !e.Confirm || !f.Check.CanConfirm() {
		return nil
	}
	var worse trial.Outcome
	err := f.confirmBy(func() (faster, lessWork bool, err error) {
		executed, err := e.Timing().TryOne(ctx, f.Check)
		if executed.Wrong != "" || executed.Failure != nil {
			worse = executed
			return false, false, err
		}
		f.Outcome.Replies.Measured = executed.Replies.Measured
		faster, lessWork = relation.Saves(f.Outcome.Replies)
		return faster, lessWork, err
	})
	if err != nil || !worse.Fails() {
		return err
	}
	check := *f.Check
	check.Execute = true
	f.Check, f.Outcome, f.Diagnosis = &check, worse, Undiagnosed
	return e.Examine(ctx, f)
}

// confirmChange executes, on each build, the workload that they differ on.
func (e Examiner) confirmChange(ctx context.Context, f *Finding) error {
	if !e.Confirm || !e.Description().GetMeasures() || f.losesPlan() {
		return nil
	}
	moved := f.Outcome.Contrast.Moved
	worse, better := e.Ranked(f.Change())
	return f.confirmBy(func() (faster, lessWork bool, err error) {
		var sides []*pb.Measurement
		for _, build := range []trial.Court{worse, better} {
			side, err := build.Time(ctx, moved.Workload(f.Check), moved.Options(f.Check))
			if side == nil {
				return false, false, err
			}
			sides = append(sides, side)
		}
		f.Outcome.Replies.Measured = &pb.Reply{Status: pb.Status_STATUS_PLANNED, Measurements: sides}
		faster, lessWork = relation.Saving(sides[1], sides[0])
		return faster, lessWork, nil
	})
}

// confirmBy takes a function that measures f, and says what its cheaper side saves.
// Of the many examples that are timed some would pass by chance, so time alone must
// show it twice. A side that ran out of time is no chance, and is slow to repeat.
func (f *Finding) confirmBy(measure func() (faster, lessWork bool, err error)) error {
	faster, lessWork, err := measure()
	if faster && !lessWork && f.Outcome.Replies.RanToTheEnd() {
		faster, lessWork, err = measure()
	}
	if f.Confirmed = faster || lessWork; f.Confirmed {
		f.Outcome.Evidence = relation.Proven
	}
	return err
}
