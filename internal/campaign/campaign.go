// Package campaign runs many cases against a planner, on several jobs, and
// examines what they find while the rest go on.
package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/generate"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/shrink"
	"github.com/planfuzz/planfuzz/internal/supervisor"
	"github.com/planfuzz/planfuzz/internal/trial"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Campaign is what to run, and for how long.
type Campaign struct {
	Generator *generate.Generator
	Relations []*relation.Relation
	Options   *pb.Options
	Tolerance relation.Tolerance
	// Cases is zero for no limit.
	Cases int
	// Budget is zero for none. It counts from Started.
	Budget            time.Duration
	Started           time.Time
	Jobs              int
	MaxShrinkAttempts int
	// Confirm has the planner execute each finding, and a sample of checks.
	Confirm bool
	// Progress, if set, is called after each case, by one job at a time.
	Progress func(cases, checks, failed int)
}

// The shares of a time budget after which no case starts, no shrinking goes on,
// and what is still in flight is abandoned. The rest is for the reports.
const (
	casesShare  = 0.90
	shrinkShare = 0.95
	callsShare  = 0.97
)

// A Result is what a campaign found, also when it ends in an error.
type Result struct {
	Tally
	Findings []*finding.Finding
	Planner  supervisor.Stats
	// Abandoned is how many cases were still being planned when the campaign ended.
	Abandoned int
}

// Preflight fails unless the planner gives a finite cost for a trivial workload.
func (c *Campaign) Preflight(ctx context.Context, oracle *supervisor.Oracle) error {
	w := c.Generator.Trivial()
	results, err := oracle.Plan(ctx, []*pb.PlanTask{{Workload: w, Options: c.Options}}, oracle.Timeout())
	if err != nil {
		return err
	}
	said := results[0].Reply.GetStatus().String() + ": " + results[0].Reply.GetReason()
	if failure := results[0].Failure; failure != nil {
		said = failure.String()
	} else if results[0].Reply.GetStatus() == pb.Status_STATUS_PLANNED {
		return nil
	}
	return fmt.Errorf("the planner gave no cost for the trivial query %s: %s", w.GetQueries()[0].GetText(), said)
}

// Run runs the campaign on oracle and, unless that takes concurrent calls, on one
// more like it for each further job.
func (c *Campaign) Run(ctx context.Context, oracle *supervisor.Oracle) (*Result, error) {
	inBudget, cancel := c.Limit(ctx)
	defer cancel()
	group, groupCtx := errgroup.WithContext(inBudget)
	work := newQueue(c)
	defer context.AfterFunc(groupCtx, work.stop)()

	stats := make([]supervisor.Stats, min(c.Jobs, cmp.Or(c.Cases, c.Jobs)))
	for job := range stats {
		group.Go(func() error {
			if job == 0 || oracle.Description().GetConcurrent() {
				return c.job(groupCtx, oracle, work)
			}
			own, err := oracle.Another(groupCtx)
			if err != nil {
				return err
			}
			defer func() {
				own.Close()
				stats[job] = own.Stats()
			}()
			return c.job(groupCtx, own, work)
		})
	}
	err := group.Wait()
	if inBudget.Err() != nil {
		err = ctx.Err() // running out of time is how such a campaign ends
	}
	stats[0] = oracle.Stats()
	result := work.result()
	for _, s := range stats {
		result.Planner.Add(s)
	}
	return result, err
}

// ErrBudget is why a context from Limit ends.
var ErrBudget = errors.New("the time budget ran out")

// Limit returns a context that ends when calls to the planner must.
func (c *Campaign) Limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.Budget == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithDeadlineCause(ctx, c.Started.Add(time.Duration(callsShare*float64(c.Budget))), ErrBudget)
}

func (c *Campaign) past(share float64) bool {
	return c.Budget > 0 && float64(time.Since(c.Started)) > share*float64(c.Budget)
}

func (c *Campaign) job(ctx context.Context, oracle *supervisor.Oracle, work *queue) error {
	examiner := finding.Examiner{
		Court:       trial.Court{Oracle: oracle, Options: c.Options, Tolerance: c.Tolerance, Timeout: oracle.Timeout()},
		Relations:   c.Relations,
		MaxAttempts: c.MaxShrinkAttempts,
		Confirm:     c.Confirm,
		Hurry:       func() bool { return c.past(shrinkShare) },
	}
	for t, ok := work.take(); ok; t, ok = work.take() {
		var err error
		if t.sample != nil {
			err = examiner.Examine(ctx, t.sample)
		} else {
			err = c.runCase(ctx, examiner.Court, t.caseNumber, work)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Campaign) runCase(ctx context.Context, court trial.Court, number int, work *queue) error {
	generated, err := c.Generator.Case(number)
	if err != nil {
		return err
	}
	recipes, checks := c.derive(generated, court)
	if c.Confirm {
		executeSample(generated, checks)
	}
	outcomes, err := court.Try(ctx, generated.Workload.Workload, checks)
	if err != nil {
		return err
	}
	var violations []finding.Violation
	for i, outcome := range outcomes {
		if outcome.Fails() {
			violations = append(violations, finding.Violation{
				CaseNumber: number,
				Case:       shrink.Case{Parsed: generated.Workload, Target: recipes[i].Target},
				Relation:   recipes[i].Relation,
				Choice:     recipes[i].Choice,
				Check:      checks[i],
				Outcome:    outcome,
			})
		}
	}
	work.finish(number, checks, outcomes, violations)
	return nil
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
			for _, check := range recipe.DeriveAll(generated.Workload, court.Oracle.Description()) {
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
