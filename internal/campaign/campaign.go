// Package campaign runs many cases against a planner or two builds of one, on
// several jobs, and examines what they find while the rest go on.
package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/planfuzz/planfuzz/internal/generate"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/supervisor"
	"github.com/planfuzz/planfuzz/internal/trial"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Campaign is what to run, and for how long.
type Campaign struct {
	Seed      uint64
	Shard     Shard
	Generator *generate.Generator
	// Planner is what may be asked of the planner, or of both builds.
	Planner   *pb.Description
	Scale     trial.Scale
	Relations []*relation.Relation
	Options   *pb.Options
	Tolerance relation.Tolerance
	// Cases counts those of all shards, and is zero for no limit.
	Cases int
	// Budget is zero for none. It counts from Started.
	Budget            time.Duration
	Started           time.Time
	Jobs              int
	MaxShrinkAttempts int
	// Confirm has the planner execute each finding, and a sample of checks.
	Confirm bool
	// Progress, if set, is called after each batch of cases, by one job at a time.
	Progress func(cases, checks, failed int)
	// Save is called now and then, and a last time, with a state to resume from. If
	// it fails, the campaign ends.
	Save func(state *State, last bool) error
}

// The shares of a time budget after which no case starts, no shrinking goes on,
// and what is still in flight is abandoned. The rest is for the reports.
const (
	casesShare  = 0.90
	shrinkShare = 0.95
	callsShare  = 0.97
)

// Oracles are the planner's, or those of builds A and B.
type Oracles []*supervisor.Oracle

func (c *Campaign) court(oracles Oracles) trial.Court {
	b := oracles[len(oracles)-1]
	court := trial.Court{Oracle: b, Planner: c.Planner, Options: c.Options, Tolerance: c.Tolerance, Timeout: b.Timeout(), Scale: c.Scale}
	if len(oracles) > 1 {
		court.Baseline = oracles[0]
	}
	return court
}

// Preflight fails unless the planner gives a finite cost for a trivial workload.
func (c *Campaign) Preflight(ctx context.Context, oracle *supervisor.Oracle) error {
	w := c.Generator.Trivial()
	results, err := c.court(Oracles{oracle}).Plan(ctx, w, nil)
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

// Run goes on from a state. It returns all that was found, also with an error, and
// by then has given Save a state to resume from.
func (c *Campaign) Run(ctx context.Context, oracles Oracles, from *State) (*State, error) {
	if from.Complete {
		return from, nil
	}
	c.Started = c.Started.Add(-from.Elapsed)
	inBudget, cancel := c.Limit(ctx)
	defer cancel()
	running, stop := context.WithCancelCause(inBudget)
	defer stop(nil)
	work := newQueue(c, from)
	saved := make(chan error)
	go func() {
		err := c.saveOften(running, work)
		stop(err)
		saved <- err
	}()
	err := c.runJobs(running, oracles, work)
	if inBudget.Err() != nil {
		err = ctx.Err() // running out of time is how such a campaign ends
	}
	stop(nil)
	err = cmp.Or(<-saved, err)
	result := work.result()
	if result.Complete = err == nil; result.Complete {
		return result, c.Save(result, true)
	}
	return result, cmp.Or(err, c.Save(work.snapshot(), true))
}

// runJobs gives each job but the first its own oracles, except for those that take
// concurrent calls.
func (c *Campaign) runJobs(ctx context.Context, first Oracles, work *queue) error {
	group, ctx := errgroup.WithContext(ctx)
	defer context.AfterFunc(ctx, work.stop)()
	for job := range max(1, min(c.Jobs, work.end)) {
		group.Go(func() (err error) {
			own := slices.Clone(first)
			for build, oracle := range first {
				if job == 0 || oracle.Description().GetConcurrent() {
					continue
				}
				if own[build], err = oracle.Another(ctx); err != nil {
					return err
				}
				defer own[build].Close()
			}
			return c.job(ctx, own, work)
		})
	}
	return group.Wait()
}

// Saving takes no more than a hundredth of the time, within these bounds on the pause.
const (
	minPause   = 250 * time.Millisecond
	maxPause   = 10 * time.Second
	pauseShare = 100
)

func (c *Campaign) saveOften(ctx context.Context, work *queue) error {
	for pause := minPause; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
		started := time.Now()
		if err := c.Save(work.snapshot(), false); err != nil {
			return err
		}
		pause = min(max(minPause, pauseShare*time.Since(started)), maxPause)
	}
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
