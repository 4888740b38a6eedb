package finding

import (
	"context"
	"slices"

	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/trial"
)

// Two versions of a planner that estimates differ in thousands of statements, and
// each real change tips the verdicts of many identities that have nothing to do with
// it. This file makes a few findings of that.

// betweenEstimates reports whether f is a difference between two builds' estimates.
func (f *Finding) betweenEstimates() bool {
	switch f.In() {
	case trial.InVerdict:
		return f.Check.Estimated && f.Kind() == KindViolation
	case trial.InCost:
		return f.Outcome.Evidence == relation.Likely || f.Confirmed
	default:
		return false
	}
}

// shrinkEstimate shrinks the statement whose cost moved, for as long as it does. Only
// an identity whose verdict changes on what is left says what one build knows and
// the other does not.
func (e Examiner) shrinkEstimate(ctx context.Context, f *Finding) error {
	variant := f.Check.Variant
	if moved := f.Outcome.Contrast.Moved; f.In() == trial.InVerdict && moved.Options(f.Check) == nil {
		outcome, err := e.TryOne(ctx, &relation.Check{Base: moved.Workload(f.Check)})
		if err != nil {
			return err
		}
		if c := outcome.Contrast; c != nil && c.In == trial.InCost && c.Change == f.Change() {
			f.Outcome = outcome
			f.probeBlamed()
		}
	}
	if err := e.shrink(ctx, f); err != nil || f.In() != trial.InCost || !f.Minimal {
		return err
	}
	return e.findIdentity(ctx, f, variant)
}

// findIdentity takes the first that fits, unless the preferred one does. One whose
// verdict changes by too little to be shown, or the other way, is still a suspect.
func (e Examiner) findIdentity(ctx context.Context, f *Finding, preferred string) error {
	var checks []*relation.Check
	for _, r := range e.Relations {
		checks = append(checks, relation.Recipe{Relation: r, Choice: f.Choice}.DeriveAll(f.Case.Parsed, e.Description())...)
	}
	checks = slices.DeleteFunc(checks, func(c *relation.Check) bool { return c.Identity.From == "" })
	outcomes, err := e.Try(ctx, nil, checks)
	if err != nil {
		return err
	}
	for i, check := range checks {
		if name, _ := check.Cause(true); e.onlyBaseMoved(outcomes[i]) && !slices.Contains(f.Suspects, Suspect{Identity: name}) {
			f.Suspects = append(f.Suspects, Suspect{Identity: name})
		}
		_, o := e.Fault(check, outcomes[i])
		c := o.Contrast
		fits := c != nil && o.Failure == nil && c.In == trial.InVerdict && c.Change == f.Change() && c.Moved == trial.Base
		if fits && (f.In() == trial.InCost || check.Variant == preferred) {
			f.Relation, f.Check, f.Outcome = check.Relation, check, o
		}
	}
	return nil
}

// onlyBaseMoved reports whether a check is violated on just one build, although both
// price its related side alike.
func (e Examiner) onlyBaseMoved(b trial.Outcome) bool {
	a := *b.Before
	for move := range e.Moves(a, b) {
		if move.Side == trial.Related && move.Change == "" {
			return a.Verdict == relation.Violated && b.Verdict == relation.Holds || a.Verdict == relation.Holds && b.Verdict == relation.Violated
		}
	}
	return false
}
