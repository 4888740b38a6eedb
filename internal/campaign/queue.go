package campaign

import (
	"maps"
	"slices"
	"sync"

	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/trial"
)

// maxWaiting bounds the cases whose violations wait behind a slow, earlier case.
const maxWaiting = 2000

// A task is a sample to examine, or else a case to run.
type task struct {
	sample     *finding.Finding
	caseNumber int
}

// A queue hands out a campaign's work and collects the results. It buckets
// violations in case order, whichever job finishes first, so that the same ones
// are sampled on any number of jobs.
type queue struct {
	campaign *Campaign

	mu      sync.Mutex
	changed sync.Cond
	stopped bool
	next    int
	// running is in ascending order.
	running []int
	waiting map[int][]finding.Violation
	buckets finding.Buckets
	samples []*finding.Finding
	tally   Tally
}

func newQueue(c *Campaign) *queue {
	q := &queue{campaign: c, waiting: map[int][]finding.Violation{}, tally: newTally(c.Relations)}
	q.changed.L = &q.mu
	return q
}

// take waits for a task. It returns false once there will be no more.
func (q *queue) take() (task, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for !q.stopped {
		casesLeft := (q.campaign.Cases == 0 || q.next < q.campaign.Cases) && !q.campaign.past(casesShare)
		switch {
		case len(q.samples) > 0:
			sample := q.samples[0]
			q.samples = q.samples[1:]
			return task{sample: sample}, true
		case casesLeft && len(q.waiting) < maxWaiting:
			q.running = append(q.running, q.next)
			q.next++
			return task{caseNumber: q.next - 1}, true
		case len(q.running) == 0:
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

func (q *queue) finish(number int, checks []*relation.Check, outcomes []trial.Outcome, violations []finding.Violation) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.tally.add(checks, outcomes)
	if len(violations) > 0 {
		q.waiting[number] = violations
	}
	wasFirst := q.running[0] == number
	if q.running = slices.DeleteFunc(q.running, func(n int) bool { return n == number }); wasFirst {
		q.bucketWaiting()
		q.changed.Broadcast()
	}
	if q.campaign.Progress != nil {
		q.campaign.Progress(q.tally.Cases, q.tally.Checks(), q.tally.Total(relation.Violated)+q.tally.Total(relation.Crashed))
	}
}

// bucketWaiting buckets the violations that no running case comes before.
func (q *queue) bucketWaiting() {
	for _, number := range slices.Sorted(maps.Keys(q.waiting)) {
		if len(q.running) > 0 && q.running[0] < number {
			return
		}
		for _, v := range q.waiting[number] {
			if sample := q.buckets.Add(v); sample != nil {
				q.samples = append(q.samples, sample)
			}
		}
		delete(q.waiting, number)
	}
}

// result is called once every job has ended.
func (q *queue) result() *Result {
	q.mu.Lock()
	defer q.mu.Unlock()
	abandoned := len(q.running)
	q.running = nil
	q.bucketWaiting()
	return &Result{Tally: q.tally, Findings: q.buckets.Classify(), Abandoned: abandoned}
}
