package finding

import (
	"context"
	"errors"

	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/shrink"
	"github.com/planfuzz/planfuzz/internal/supervisor"
	"github.com/planfuzz/planfuzz/internal/trial"
	"github.com/planfuzz/planfuzz/internal/workload"
)

// An Examiner shrinks, diagnoses and explains findings.
type Examiner struct {
	trial.Court
	// Relations are those that a finding may be reported under.
	Relations   []*relation.Relation
	MaxAttempts int
	// Confirm has both sides of each violation executed. A failure or a wrong result
	// has been seen to happen, and counts as confirmed.
	Confirm bool
	// Hurry reports whether to stop shrinking, and make do with what there is.
	Hurry func() bool
}

// Examine works on f in place. Whenever it stops, f is a check that was seen to fail.
func (e Examiner) Examine(ctx context.Context, f *Finding) error {
	if f.Outcome.Blamed != nil && (f.Check.Options == nil || f.Outcome.Blamed != f.Check.Related) { // else the options matter too
		f.probeBlamed()
	}
	f.Confirmed = e.Confirm && f.Kind() != KindViolation
	if f.afterGap && f.Kind() == KindViolation {
		// A heuristic's misses break every relation, and all go into one draft. Once that
		// has examples, shrinking more would take half of a campaign's time for nothing.
		if err := e.diagnose(ctx, f); err != nil || f.IsSearchMiss() {
			return err
		}
		f.Diagnosis = Undiagnosed
	}
	for _, step := range e.steps(f) {
		if err := step(ctx, f); err != nil && !errors.Is(err, errHurry) {
			return err
		}
	}
	return nil
}

type step func(context.Context, *Finding) error

func (e Examiner) steps(f *Finding) []step {
	switch kind := f.Kind(); {
	case kind == KindWrongResult:
		return []step{e.shrink, e.blameRule, e.explain}
	case kind == Kind(supervisor.Hang):
		return []step{e.shrinkHang, e.dryRun}
	case kind != KindViolation:
		return []step{e.shrink, e.dryRun}
	case f.Change() == "":
		return []step{e.shrink, e.simplifyRelation, e.diagnose, e.blameRule, e.explain, e.confirm}
	case f.betweenEstimates():
		return []step{e.shrinkEstimate, e.simplifyRelation, e.diagnose, e.explain, e.findSuspects, e.confirmChange}
	default:
		return []step{e.shrink, e.simplifyRelation, e.diagnose, e.explain, e.findSuspects, e.confirmChange}
	}
}

func (e Examiner) explain(ctx context.Context, f *Finding) error {
	explained, err := e.Explaining().TryOne(ctx, f.Check)
	if err == nil && f.failsLike(explained) {
		f.Outcome = explained
	}
	f.ExplainFailure = explained.Failure
	return err
}

// dryRun asks how to bring a failure about without the fuzzer.
func (e Examiner) dryRun(ctx context.Context, f *Finding) (err error) {
	e.Court, _ = e.Ranked(f.Change())
	replies := &f.Outcome.Replies
	if replies.Base, err = e.DryRun(ctx, f.Check.Base, nil); err == nil && f.Check.Related != nil {
		replies.Related, err = e.DryRun(ctx, f.Check.Related, f.Check.Options)
	}
	return err
}

// probeBlamed makes f about just the workload that the planner failed on.
func (f *Finding) probeBlamed() {
	if blamed, err := workload.Parse(f.Outcome.Blamed); err == nil {
		f.Case = shrink.Case{Parsed: blamed}
		f.Check = &relation.Check{Base: blamed.Workload}
	}
}

// diagnose plans again with the strongest search. Two builds that then agree, or
// change places, have the same plans to choose from, and differ in their luck.
func (e Examiner) diagnose(ctx context.Context, f *Finding) error {
	strongest := e.Description().GetStrongestSearch()
	if strongest == "" || f.In() == trial.InScale {
		return nil
	}
	outcome, err := e.Searching(strongest).TryOne(ctx, f.Check)
	switch {
	case err != nil:
	case outcome.Verdict == relation.Holds, outcome.Contrast != nil && outcome.Contrast.Change != f.Change():
		f.Diagnosis = SearchMiss
	case outcome.Verdict == relation.Violated:
		f.Diagnosis = MissingRule
	}
	return err
}
