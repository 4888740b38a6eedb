// Package supervisor starts, watches and restarts a planner's process.
//
// A task is blamed for a failure only if it fails as the first and only task of a
// new process. So after a failure, what was in flight is tried again one task at a
// time, and one that fails on a process that has done other work gets another.
package supervisor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Config says how to run a planner.
type Config struct {
	// Command is run as it is, and never by a shell.
	Command []string
	// Timeout is how long one reply may take.
	Timeout time.Duration
}

// startTimeout leaves room for a plugin that is compiled or loads data as it starts.
func (c Config) startTimeout() time.Duration {
	return min(max(c.Timeout, 10*time.Second), 2*time.Minute)
}

// A Result has a reply, or else the failure that its task was blamed for.
type Result struct {
	Reply   *pb.Reply
	Failure *Failure
}

// An Incident is a failure that did not recur, and so blames no workload.
type Incident struct {
	Failure
	InFlight []*pb.Workload
}

// Stats counts an oracle's work.
type Stats struct {
	Requests, CacheHits, Restarts int
	Incidents                     []Incident
}

// Add adds other to s.
func (s *Stats) Add(other Stats) {
	s.Requests, s.CacheHits, s.Restarts = s.Requests+other.Requests, s.CacheHits+other.CacheHits, s.Restarts+other.Restarts
	s.Incidents = append(s.Incidents, other.Incidents...)
}

// maxIncidents bounds how many incidents an oracle describes. All count as restarts.
const maxIncidents = 10

// An Oracle is a planner that survives its own failures. It is safe for concurrent
// use, which sends the planner concurrent calls.
type Oracle struct {
	config      Config
	description *pb.Description

	// Calls share mu. Sorting out a failure takes it for itself.
	mu      sync.RWMutex
	current *life
	// unexplained holds the lives that ended in a failure with nobody to blame.
	unexplained []*life

	requests, cacheHits, restarts atomic.Int64
}

// A life is a process and what is known of it.
type life struct {
	*process
	used, dead atomic.Bool
	// abandoned is set if the fuzzer gave up on it, which is no failure.
	abandoned atomic.Bool
	explained bool
	incident  Incident
}

// Start starts the planner.
func Start(ctx context.Context, config Config) (*Oracle, error) {
	p, err := startProcess(ctx, config.Command, config.startTimeout())
	if err != nil {
		return nil, fmt.Errorf("the planner would not start: %w", err)
	}
	return &Oracle{config: config, description: p.description, current: &life{process: p}}, nil
}

// Another starts the same planner again, as an oracle of its own.
func (o *Oracle) Another(ctx context.Context) (*Oracle, error) { return Start(ctx, o.config) }

// Description is what the planner said of itself.
func (o *Oracle) Description() *pb.Description { return o.description }

// Timeout is how long a reply may take.
func (o *Oracle) Timeout() time.Duration { return o.config.Timeout }

// Close ends the planner, and all that it started.
func (o *Oracle) Close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.current.shutDown()
}

// Stats is what the oracle has done so far.
func (o *Oracle) Stats() Stats {
	o.mu.RLock()
	defer o.mu.RUnlock()
	stats := Stats{Requests: int(o.requests.Load()), CacheHits: int(o.cacheHits.Load()), Restarts: int(o.restarts.Load())}
	for _, l := range o.unexplained {
		if !l.explained {
			stats.Incidents = append(stats.Incidents, l.incident)
		}
	}
	return stats
}

// Plan returns a result for each task, each of which may take timeout. It fails
// only if ctx ends or the planner will not start again.
func (o *Oracle) Plan(ctx context.Context, tasks []*pb.PlanTask, timeout time.Duration) ([]Result, error) {
	return o.run(ctx, planBatch(tasks), timeout)
}

// Price is like Plan.
func (o *Oracle) Price(ctx context.Context, tasks []*pb.PriceTask, timeout time.Duration) ([]Result, error) {
	return o.run(ctx, priceBatch(tasks), timeout)
}

// Measure is like Plan.
func (o *Oracle) Measure(ctx context.Context, tasks []*pb.MeasureTask, timeout time.Duration) ([]Result, error) {
	return o.run(ctx, measureBatch(tasks), timeout)
}

func (o *Oracle) run(ctx context.Context, b batch, timeout time.Duration) ([]Result, error) {
	if b.len() == 0 {
		return nil, nil
	}
	o.requests.Add(int64(b.len()))
	results := make([]Result, 0, b.len())
	var failure *Failure
	o.mu.RLock()
	first := o.current
	// A lone task on a new process goes one by one, where a failure needs no retry.
	if !first.dead.Load() && (b.len() > 1 || first.used.Load()) {
		results, failure = o.attempt(ctx, first, b, results, b.len(), timeout)
	}
	o.mu.RUnlock()
	if len(results) == b.len() {
		return results, nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.oneByOne(ctx, b, results, first, failure, timeout)
}

// attempt sends the tasks from the first without a result up to end.
func (o *Oracle) attempt(ctx context.Context, l *life, b batch, results []Result, end int, timeout time.Duration) ([]Result, *Failure) {
	l.used.Store(true)
	replies, failure := l.call(ctx, b, len(results), end, timeout)
	if failure != nil {
		l.abandoned.CompareAndSwap(false, ctx.Err() != nil)
		l.dead.Store(true)
	}
	for _, reply := range replies {
		if results = append(results, Result{Reply: reply}); reply.GetCached() {
			o.cacheHits.Add(1)
		}
	}
	return results, failure
}

// oneByOne finishes a batch. If failure is set, it is how the batch ended suspect.
func (o *Oracle) oneByOne(ctx context.Context, b batch, results []Result, suspect *life, failure *Failure, timeout time.Duration) ([]Result, error) {
	var suspects []*life
	if failure != nil && ctx.Err() == nil {
		suspects = append(suspects, o.suspect(suspect, failure, b, len(results), b.len()))
	}
	for next := len(results); next < b.len(); next = len(results) {
		if err := o.revive(ctx); err != nil {
			return nil, err
		}
		l := o.current
		fresh := !l.used.Load()
		switch results, failure = o.attempt(ctx, l, b, results, next+1, timeout); {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case failure != nil && fresh:
			results = append(results, Result{Failure: failure})
			for _, s := range suspects {
				s.explained = true
			}
		case failure != nil:
			suspects = append(suspects, o.suspect(l, failure, b, next, next+1))
		}
	}
	return results, nil
}

// suspect records a failure as an incident, until some task is blamed for it.
func (o *Oracle) suspect(l *life, failure *Failure, b batch, from, to int) *life {
	if l.incident.Kind == "" && !l.abandoned.Load() {
		l.incident.Failure = *failure
		if o.unexplained = slices.DeleteFunc(o.unexplained, func(l *life) bool { return l.explained }); len(o.unexplained) < maxIncidents {
			o.unexplained = append(o.unexplained, l)
		}
	}
	for i := from; i < to; i++ {
		if w := b.base(i).GetWorkload(); !slices.Contains(l.incident.InFlight, w) {
			l.incident.InFlight = append(l.incident.InFlight, w)
		}
	}
	return l
}

// revive starts a new process if the current one is dead.
func (o *Oracle) revive(ctx context.Context) error {
	if err := ctx.Err(); err != nil || !o.current.dead.Load() {
		return err
	}
	p, err := startProcess(ctx, o.config.Command, o.config.startTimeout())
	if err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("the planner would not start again: %w", err))
	}
	if !o.current.abandoned.Load() {
		o.restarts.Add(1)
	}
	o.current = &life{process: p}
	return nil
}
