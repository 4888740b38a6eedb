package supervisor

import (
	"context"
	"fmt"
	"slices"
	"time"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

const (
	// An oracle lists many incidents, and keeps the standard error and the workloads
	// of the first few. All count as restarts.
	maxIncidents      = 500
	detailedIncidents = 10
	// strikesToBelieve is how many new processes in a row a doubtful failure must end.
	strikesToBelieve = 5
	// firstRest is how long a new process stays idle after one strike. It doubles with each.
	firstRest = 25 * time.Millisecond
	// maxLives ends the retries of a task on a planner that never lives long enough.
	maxLives = 200
)

// An inquiry is the failures of one batch that no task has been blamed for yet.
type inquiry struct {
	*Oracle
	batch    batch
	timeout  time.Duration
	suspects []*Incident
}

// oneByOne finishes a batch. If failure is set, it is how the batch ended suspect.
func (o *Oracle) oneByOne(ctx context.Context, b batch, results []Result, suspect *life, failure *Failure, timeout time.Duration) ([]Result, error) {
	q := &inquiry{Oracle: o, batch: b, timeout: timeout}
	if failure != nil && ctx.Err() == nil {
		q.suspects = append(q.suspects, o.suspect(suspect, failure, b, len(results), b.len()))
	}
	for task := len(results); task < b.len(); task++ {
		result, err := q.settle(ctx, task)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

// settle tries one task until it is answered or blamed.
func (q *inquiry) settle(ctx context.Context, task int) (Result, error) {
	strikes, losses := 0, 0
	for range maxLives {
		if err := q.revive(ctx); err != nil {
			return Result{}, err
		}
		if strikes > 0 && !q.survivesRest(ctx, firstRest<<(strikes-1)) {
			strikes = 0
			continue
		}
		l := q.current
		fresh := !l.used.Load()
		results, failure := q.attempt(ctx, l, q.batch, task, task+1, q.timeout)
		switch {
		case ctx.Err() != nil:
			return Result{}, ctx.Err()
		case failure == nil:
			return results[0], nil
		case !fresh:
		case failure.Kind == lost:
			losses++
		default:
			if strikes++; q.believes(failure, strikes) {
				q.unexplained = slices.DeleteFunc(q.unexplained, func(i *Incident) bool { return i.Kind == failure.Kind && slices.Contains(q.suspects, i) })
				return Result{Failure: failure}, nil
			}
		}
		if q.suspects = append(q.suspects, q.suspect(l, failure, q.batch, task, task+1)); losses == strikesToBelieve {
			return Result{Reply: &pb.Reply{Status: pb.Status_STATUS_GAVE_UP, Reason: "the connection was lost each time that this was sent"}}, nil
		}
	}
	return Result{}, fmt.Errorf("the planner failed %d times in a row, also while it had nothing to do", maxLives)
}

// survivesRest is the control for a doubtful failure. Whatever strikes often enough
// to hit one task again and again will also hit a process that is left idle.
func (o *Oracle) survivesRest(ctx context.Context, rest time.Duration) bool {
	time.Sleep(rest)
	l := o.current
	bounded, cancel := context.WithTimeout(ctx, o.config.startTimeout())
	defer cancel()
	_, err := l.rpc().client.Describe(bounded, &pb.DescribeRequest{})
	if err != nil && ctx.Err() == nil {
		o.record(l.broken(err))
		l.dead.Store(true)
	}
	return err == nil
}

// believes reports whether to blame the task that has ended so many new processes.
func (o *Oracle) believes(failure *Failure, strikes int) bool {
	if strikes == strikesToBelieve {
		o.believed[failure.Gist()] = true
	}
	return !failure.Doubtful || o.believed[failure.Gist()]
}

// suspect records a failure as an incident, until some task is blamed for it.
func (o *Oracle) suspect(l *life, failure *Failure, b batch, from, to int) *Incident {
	if l.incident == nil && !l.abandoned.Load() {
		l.incident = o.record(failure)
	}
	if place := slices.Index(o.unexplained, l.incident); place >= 0 && place < detailedIncidents {
		for i := from; i < to; i++ {
			if w := b.base(i).GetWorkload(); !slices.Contains(l.incident.InFlight, w) {
				l.incident.InFlight = append(l.incident.InFlight, w)
			}
		}
	}
	return l.incident
}

func (o *Oracle) record(failure *Failure) *Incident {
	incident := &Incident{Failure: *failure}
	if len(o.unexplained) >= detailedIncidents {
		incident.Stderr = ""
	}
	if len(o.unexplained) < maxIncidents {
		o.unexplained = append(o.unexplained, incident)
	}
	return incident
}
