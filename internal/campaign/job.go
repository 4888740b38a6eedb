package campaign

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/generate"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/shrink"
	"github.com/planfuzz/planfuzz/internal/trial"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A call to the planner costs as much as several quick plans, so a job puts as many
// cases in a batch as make about batchChecks. It puts in fewer if they would take more
// than batchTime, or more than a small share of a short time budget.
const (
	batchChecks     = 700
	batchTime       = 120 * time.Millisecond
	batchesInBudget = 50
)

func (c *Campaign) nextSize(last *batch, took time.Duration) int {
	aim := min(batchTime, cmp.Or(c.Budget/batchesInBudget, batchTime))
	growth := min(2, batchChecks/float64(last.size+last.tally.Checks()), float64(aim)/float64(max(1, took)))
	return int(growth * float64(last.size))
}

func (c *Campaign) job(ctx context.Context, oracles Oracles, work *queue) error {
	examiner := finding.Examiner{
		Court:       c.court(oracles),
		Relations:   c.Relations,
		MaxAttempts: c.MaxShrinkAttempts,
		Confirm:     c.Confirm,
		Hurry:       func() bool { return c.past(shrinkShare) },
	}
	size := 1
	for t, ok := work.take(size); ok; t, ok = work.take(size) {
		var err error
		if started := time.Now(); t.sample != nil {
			err = c.examine(ctx, examiner, t.sample, work)
		} else if err = c.run(ctx, examiner.Court, t.batch); err == nil {
			size = c.nextSize(t.batch, time.Since(started))
			work.finish(t.batch)
		}
		if work.note(oracles); err != nil {
			return err
		}
	}
	return nil
}

// examine keeps half-done work only if the campaign is over. One that is resumed
// must start from the sample, to end as it would have.
func (c *Campaign) examine(ctx context.Context, examiner finding.Examiner, sample *finding.Sample, work *queue) error {
	f := sample.Finding
	generated, err := c.Generator.Case(f.CaseNumber) // the journal leaves out the planner's data
	if err != nil {
		return err
	}
	f.Case.Parsed = generated.Workload
	if err = examiner.Examine(ctx, &f); err == nil || errors.Is(context.Cause(ctx), ErrBudget) {
		work.settle(sample, f)
	}
	return err
}

func (c *Campaign) run(ctx context.Context, court trial.Court, b *batch) error {
	var (
		workloads []*pb.Workload
		checks    []*relation.Check
		made      []origin
	)
	for n := range b.size {
		generated, err := c.Generator.Case(c.Shard.number(b.first + n))
		if err != nil {
			return err
		}
		recipes, derived := c.derive(generated, court)
		if c.Confirm {
			executeSample(generated, derived)
		}
		workloads, checks = append(workloads, generated.Workload.Workload), append(checks, derived...)
		for _, r := range recipes {
			made = append(made, origin{generated, r})
		}
	}
	outcomes, err := court.Try(ctx, workloads, checks)
	if err != nil {
		return err
	}
	b.tally.Cases = b.size
	compared := map[*pb.Workload]bool{}
	for i, o := range outcomes {
		if b.tally.count(checks[i], o); o.Before != nil {
			b.tally.Comparison.count(court, checks[i], o, compared)
		}
		if check, fault := court.Fault(checks[i], o); fault.Fails() {
			from := made[i]
			v := finding.Violation{
				Seed: c.Seed, CaseNumber: from.Number, Case: shrink.Case{Parsed: from.Workload, Target: from.Target},
				Relation: from.Relation, Choice: from.Recipe.Choice, Check: check, Outcome: fault,
			}
			if checks[i].Estimated && check.Base == checks[i].Related {
				v.Hint = checks[i].Variant
			}
			b.violations = append(b.violations, v)
		}
	}
	return nil
}

// An origin is how a check was made.
type origin struct {
	generate.Case
	relation.Recipe
}

// derive returns the checks of a case. A relation makes the same ones whichever
// others are run beside it.
func (c *Campaign) derive(generated generate.Case, court trial.Court) (recipes []relation.Recipe, checks []*relation.Check) {
	for _, r := range c.Relations {
		targets := generated.Targets
		if r.PerCase {
			targets = targets[:1]
		}
		for _, target := range targets {
			recipe := r.Recipe(target, generated.Choice)
			for _, check := range recipe.DeriveAll(generated.Workload, court.Description()) {
				if court.CanJudge(check) {
					recipes, checks = append(recipes, recipe), append(checks, check)
				}
			}
		}
	}
	return recipes, checks
}

// executeSample marks one check to be executed in about 2√n of the first n cases.
// Executing takes a hundred times as long as planning, so the sample thins out: a
// short campaign compares some answers, and a long one is hardly slowed.
func executeSample(generated generate.Case, checks []*relation.Check) {
	sampled := func(cases int) int { return int(2 * math.Sqrt(float64(cases))) }
	if sampled(generated.Number+1) == sampled(generated.Number) {
		return
	}
	candidates := slices.DeleteFunc(slices.Clone(checks), func(c *relation.Check) bool { return !c.Estimated || len(c.Agree) == 0 })
	if len(candidates) > 0 {
		candidates[generated.Choice%uint64(len(candidates))].Execute = true
	}
}
