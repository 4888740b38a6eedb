package campaign

import (
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/supervisor"
)

// maxWaiting bounds the batches that wait behind a slow, earlier one.
const maxWaiting = 2000

// A task is a sample to examine, or else a batch to run.
type task struct {
	sample *finding.Sample
	*batch
}

// A batch is some of the shard's cases in a row, and what came of them.
type batch struct {
	first, size int
	tally       Tally
	violations  []finding.Violation
}

// A queue hands out a campaign's work and collects the results. It takes batches
// into the state in case order, whichever job finishes first. So the same violations
// are sampled on any number of jobs, and the state is always one to resume from.
type queue struct {
	campaign *Campaign

	mu      sync.Mutex
	changed sync.Cond
	stopped bool
	// next and end count the shard's cases.
	next, end int
	// running counts the cases that have been handed out, and have not come back.
	running int
	waiting map[int]*batch
	samples []*finding.Sample
	state   *State
	// work is what each oracle had done when it was last asked.
	work []map[*supervisor.Oracle]supervisor.Stats
}

func newQueue(c *Campaign, from *State) *queue {
	q := &queue{campaign: c, next: from.Cases, end: math.MaxInt, waiting: map[int]*batch{}, samples: from.Buckets.Unexamined(), state: from.clone()}
	if c.Cases > 0 {
		q.end = c.Shard.Share(c.Cases)
	}
	for range from.Builds {
		q.work = append(q.work, map[*supervisor.Oracle]supervisor.Stats{})
	}
	q.changed.L = &q.mu
	return q
}

// take waits for a task, with no more cases than size. It returns false once there
// will be no more.
func (q *queue) take(size int) (task, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for !q.stopped {
		switch left := q.end - q.next; {
		case len(q.samples) > 0:
			sample := q.samples[0]
			q.samples = q.samples[1:]
			return task{sample: sample}, true
		case left > 0 && len(q.waiting) < maxWaiting && !q.campaign.past(casesShare):
			b := &batch{first: q.next, size: max(1, min(size, left/q.campaign.Jobs)), tally: newTally()}
			q.next, q.running = q.next+b.size, q.running+b.size
			return task{batch: b}, true
		case q.running == 0:
			return task{}, false
		}
		q.changed.Wait()
	}
	return task{}, false
}

func (q *queue) stop() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.stopped = true
	q.changed.Broadcast()
}

func (q *queue) finish(done *batch) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.running, q.waiting[done.first] = q.running-done.size, done
	for b := q.waiting[q.state.Cases]; b != nil; b = q.waiting[q.state.Cases] {
		delete(q.waiting, b.first)
		q.samples = append(q.samples, b.addTo(q.state)...)
	}
	q.changed.Broadcast()
	if q.campaign.Progress != nil {
		q.campaign.Progress(q.state.Cases, q.state.Checks(), q.state.Total(relation.Violated, relation.Crashed))
	}
}

// addTo returns the violations that are sampled.
func (b *batch) addTo(s *State) (samples []*finding.Sample) {
	s.add(&b.tally)
	for _, v := range b.violations {
		if sample := s.Buckets.Add(v); sample != nil {
			samples = append(samples, sample)
		}
	}
	return samples
}

func (q *queue) settle(sample *finding.Sample, examined finding.Finding) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.state.Buckets.Settle(sample, examined)
}

// note is for jobs to call between tasks: an oracle that is sorting out a hang
// would keep anyone else who asked it waiting.
func (q *queue) note(oracles Oracles) {
	for build, oracle := range oracles {
		stats := oracle.Stats()
		q.mu.Lock()
		q.work[build][oracle] = stats
		q.mu.Unlock()
	}
}

// snapshot returns the state to resume from.
func (q *queue) snapshot() *State {
	q.mu.Lock()
	defer q.mu.Unlock()
	s := q.state.clone()
	for build, oracles := range q.work {
		for _, stats := range oracles {
			s.addStats(build, stats)
		}
	}
	s.Elapsed = time.Since(q.campaign.Started)
	return s
}

// result also has the batches behind one that was abandoned. It is called once every
// job has ended.
func (q *queue) result() *State {
	s := q.snapshot()
	for _, first := range slices.Sorted(maps.Keys(q.waiting)) {
		q.waiting[first].addTo(s)
	}
	s.Abandoned = q.running
	return s
}
