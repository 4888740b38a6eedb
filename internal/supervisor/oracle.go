// Package supervisor starts, watches and restarts a planner's process, here or
// behind a service.
//
// A task is blamed for a failure only if it fails as the first and only task of a
// new process. So after a failure, what was in flight is tried again one task at a
// time, and one that fails on a process that has done other work gets another. A
// failure that a signal from outside could explain must come several times in a row.
package supervisor

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Result has a reply, or else the failure that its task was blamed for.
type Result struct {
	Reply   *pb.Reply
	Failure *Failure
}

// An Incident is a failure that did not recur, and so blames no workload.
type Incident struct {
	Failure
	// InFlight is empty if the planner was starting, or many incidents came before.
	InFlight []*pb.Workload `json:"in_flight,omitzero"`
}

// Stats counts an oracle's work.
type Stats struct {
	Requests  int        `json:"requests"`
	CacheHits int        `json:"cache_hits"`
	Restarts  int        `json:"restarts"`
	Incidents []Incident `json:"incidents,omitzero"`
}

// Add adds other to s.
func (s *Stats) Add(other Stats) {
	s.Requests, s.CacheHits, s.Restarts = s.Requests+other.Requests, s.CacheHits+other.CacheHits, s.Restarts+other.Restarts
	s.Incidents = append(s.Incidents, other.Incidents...)
}

// An Oracle is a planner that survives its own failures. It is safe for concurrent
// use, which sends the planner concurrent calls.
type Oracle struct {
	config      Config
	description *pb.Description

	// Calls share mu. Sorting out a failure takes it for itself.
	mu      sync.RWMutex
	current *life
	// unexplained holds the failures with nobody to blame.
	unexplained []*Incident
	// believed holds the gists of doubtful failures that proved to be the planner's.
	// Shrinking meets them again and again.
	believed map[string]bool

	requests, cacheHits, restarts atomic.Int64
}

// A life is a link and what is known of it.
type life struct {
	link
	used, dead atomic.Bool
	// abandoned is set if the fuzzer gave up on it, which is no failure.
	abandoned atomic.Bool
	incident  *Incident
}

// Start starts the planner.
func Start(ctx context.Context, config Config) (*Oracle, error) {
	return (&Oracle{config: config}).Another(ctx)
}

// Another starts the same planner again, as an oracle of its own.
func (o *Oracle) Another(ctx context.Context) (*Oracle, error) {
	another := &Oracle{config: o.config, description: o.description, believed: map[string]bool{}}
	if err := another.begin(ctx); err != nil {
		return nil, fmt.Errorf("the planner would not start: %w", err)
	}
	return another, nil
}

// begin begins a new life.
func (o *Oracle) begin(ctx context.Context) error {
	l, err := o.config.start(ctx, o.description != nil, func(f *Failure) {
		o.restarts.Add(1)
		o.record(f)
	})
	if err != nil {
		return err
	}
	was, is := o.description, l.rpc().description
	if was == nil {
		o.description = is
	} else if was.GetName() != is.GetName() || was.GetVersion() != is.GetVersion() {
		l.shutDown()
		return fmt.Errorf("it was %s %s, and is now %s %s", was.GetName(), was.GetVersion(), is.GetName(), is.GetVersion())
	}
	o.current = &life{link: l}
	return nil
}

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
	for _, incident := range o.unexplained {
		stats.Incidents = append(stats.Incidents, *incident)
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
	var results []Result
	var failure *Failure
	o.mu.RLock()
	first := o.current
	// A lone task on a new process goes one by one, where a failure needs no retry.
	if !first.dead.Load() && (b.len() > 1 || first.used.Load()) {
		results, failure = o.attempt(ctx, first, b, 0, b.len(), timeout)
	}
	o.mu.RUnlock()
	if len(results) == b.len() {
		return results, nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.oneByOne(ctx, b, results, first, failure, timeout)
}

// attempt sends the tasks from one index up to another.
func (o *Oracle) attempt(ctx context.Context, l *life, b batch, from, to int, timeout time.Duration) ([]Result, *Failure) {
	l.used.Store(true)
	replies, failure := call(ctx, l.link, b, from, to, timeout, nil)
	if failure != nil {
		l.abandoned.CompareAndSwap(false, ctx.Err() != nil)
		l.dead.Store(true)
	}
	results := make([]Result, 0, to-from)
	for _, reply := range replies {
		if results = append(results, Result{Reply: reply}); reply.GetCached() {
			o.cacheHits.Add(1)
		}
	}
	return results, failure
}

// revive begins a new life if the current one is over.
func (o *Oracle) revive(ctx context.Context) error {
	if err := ctx.Err(); err != nil || !o.current.dead.Load() {
		return err
	}
	abandoned := o.current.abandoned.Load()
	if err := o.begin(ctx); err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("the planner would not start again: %w", err))
	}
	if !abandoned {
		o.restarts.Add(1)
	}
	return nil
}
