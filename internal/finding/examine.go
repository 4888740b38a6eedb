package finding

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/shrink"
	"github.com/planfuzz/planfuzz/internal/supervisor"
	"github.com/planfuzz/planfuzz/internal/trial"
	"github.com/planfuzz/planfuzz/internal/workload"
)

// Every smaller case that still hangs costs a timeout or two. So a hang is shrunk
// under a short timeout, for a bounded time, and then confirmed under the real one.
const (
	hangTimeout    = 2 * time.Second
	hangShrinkTime = time.Minute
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

var errHurry = errors.New("no time is left for shrinking")

// Examine works on f in place. Whenever it stops, f is a check that was seen to fail.
func (e Examiner) Examine(ctx context.Context, f *Finding) error {
	if f.Outcome.Blamed != nil && (f.Check.Options == nil || f.Outcome.Blamed != f.Check.Related) { // else the options matter too
		f.probeBlamed()
	}
	f.Confirmed = e.Confirm && f.Kind() != KindViolation
	if f.afterGap && f.Kind() == KindViolation {
		// A heuristic's misses break every relation, and all go into one draft. Once that
		// has examples, shrinking more would take half of a campaign's time for nothing.
		if err := e.diagnose(ctx, f); err != nil || f.isSearchMiss() {
			return err
		}
		f.Diagnosis = Undiagnosed
	}
	steps := []func(context.Context, *Finding) error{e.shrink, e.dryRun}
	switch f.Kind() {
	case KindViolation:
		steps = []func(context.Context, *Finding) error{e.shrink, e.simplifyRelation, e.diagnose, e.blameRule, e.explain, e.confirm}
		if f.Change() != "" {
			steps = []func(context.Context, *Finding) error{e.shrink, e.simplifyRelation, e.diagnose, e.explain, e.findSuspects, e.confirmChange}
		}
		if f.betweenEstimates() {
			steps[0] = e.shrinkEstimate
		}
	case KindWrongResult:
		steps = []func(context.Context, *Finding) error{e.shrink, e.blameRule, e.explain}
	case Kind(supervisor.Hang):
		steps[0] = e.shrinkHang
	}
	for _, step := range steps {
		if err := step(ctx, f); err != nil {
			return err
		}
	}
	return nil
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

// failsLike reports whether o is a failure for the same reason as v's.
func (v *Violation) failsLike(o trial.Outcome) bool {
	other := Violation{Check: v.Check, Outcome: o}
	if !o.Fails() || other.Kind() != v.Kind() || other.losesPlan() != v.losesPlan() {
		return false
	}
	if !other.gap().covers(v.gap()) || !v.differsLike(&other) {
		return false
	}
	return o.Failure == nil || (o.Blamed == nil) == (v.Outcome.Blamed == nil)
}

// adopt tries a relation on c, and makes that f's check if it fails in f's way.
func (e Examiner) adopt(ctx context.Context, f *Finding, r *relation.Relation, c shrink.Case) (bool, error) {
	return e.adoptRecipe(ctx, f, relation.Recipe{Relation: r, Choice: f.Choice, Variant: f.Check.Variant}, c)
}

func (e Examiner) adoptRecipe(ctx context.Context, f *Finding, recipe relation.Recipe, c shrink.Case) (bool, error) {
	if e.Hurry() {
		return false, errHurry
	}
	recipe.Target = c.Target
	check := recipe.Derive(c.Parsed, e.Description())
	if !e.CanJudge(check) || recipe.Relation == f.Check.Relation && recipe.Variant != "" && check.Variant != recipe.Variant {
		return false, nil
	}
	check.Execute = f.Check.Execute && f.Kind() != KindViolation
	outcome, err := e.TryOne(ctx, check)
	if err != nil || !f.failsLike(outcome) {
		return false, err
	}
	f.Case, f.Choice, f.Check, f.Outcome = c, recipe.Choice, check, outcome
	return true, nil
}

func (e Examiner) shrink(ctx context.Context, f *Finding) error {
	r := f.Check.Relation
	return e.shrinkWhile(f, func(c shrink.Case) (bool, error) { return e.adopt(ctx, f, r, c) })
}

func (e Examiner) shrinkWhile(f *Finding, adopts shrink.Predicate) error {
	_, err := shrink.Minimize(f.Case, adopts, e.MaxAttempts)
	if f.Minimal = err == nil; errors.Is(err, shrink.ErrAttempts) || errors.Is(err, errHurry) {
		return nil
	}
	return err
}

func (e Examiner) shrinkHang(ctx context.Context, f *Finding) error {
	quick, started, shrunk := e, time.Now(), *f
	quick.Timeout = min(e.Timeout, hangTimeout)
	quick.Hurry = func() bool { return e.Hurry() || time.Since(started) > hangShrinkTime }
	if quick.Timeout == e.Timeout {
		return quick.shrink(ctx, f)
	}
	if err := quick.shrink(ctx, &shrunk); err != nil || shrunk.Check == f.Check {
		f.Minimal = shrunk.Minimal
		return err
	}
	confirmed, err := e.adopt(ctx, f, f.Check.Relation, shrunk.Case)
	if f.Minimal = confirmed && shrunk.Minimal; errors.Is(err, errHurry) {
		return nil
	}
	return err
}

// simplifyRelation moves f to a simpler relation that fails on the same small case:
// one missing rule breaks every relation that rests on it, and is one finding.
func (e Examiner) simplifyRelation(ctx context.Context, f *Finding) error {
	if f.Check.Relation == nil {
		return nil
	}
	alone := shrink.Case{Parsed: f.Case.Only(f.Case.Target)}
	for _, r := range f.Check.Simpler() {
		for _, c := range []shrink.Case{alone, f.Case} {
			if !f.Minimal || !slices.Contains(e.Relations, r) {
				continue
			}
			switch adopted, err := e.adoptAtAnySite(ctx, f, r, c); {
			case errors.Is(err, errHurry):
				return nil
			case err != nil:
				return err
			case adopted:
				f.Relation = r
				return e.shrink(ctx, f)
			}
		}
	}
	return nil
}

// adoptAtAnySite is adopt, for each site of the target at which r may be applied.
func (e Examiner) adoptAtAnySite(ctx context.Context, f *Finding, r *relation.Relation, c shrink.Case) (adopted bool, err error) {
	recipe := relation.Recipe{Relation: r, Choice: f.Choice, Variant: f.Check.Variant}
	for range max(1, len(c.Trees[c.Target].Sites())) {
		if adopted, err = e.adoptRecipe(ctx, f, recipe, c); adopted || err != nil {
			break
		}
		recipe = recipe.AtNextSite()
	}
	return adopted, err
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
