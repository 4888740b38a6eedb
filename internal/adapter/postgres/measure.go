package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

const (
	// Sides are timed in turn, for mostRounds or until timingBudget is spent.
	mostRounds   = 5
	timingBudget = 500 * time.Millisecond
	// An untimed task is one of a large sample, and gets this share of the timeout. So
	// does any on the shop, where a statement that needs more mostly needs far more.
	shortShare = 6
)

// A run is the execution of one side.
type run struct {
	side
	timedOut bool
	seconds  []float64
	buffers  float64
	// results has one entry for each query, unless fetching them timed out.
	results []*result
}

// An executor runs sides in one snapshot, which also has one now().
type executor struct {
	conn    *pgconn.PgConn
	timeout time.Duration
}

// Measure implements sdk.Measurer.
func (p *Planner) Measure(ctx context.Context, task *pb.MeasureTask) (*pb.Reply, error) {
	runs := make([]*run, len(task.GetSides()))
	for i, planTask := range task.GetSides() {
		s, err := p.sideOf(planTask)
		if err != nil {
			return unsupported(err), nil
		}
		runs[i] = &run{side: s}
	}
	conn, err := p.acquire(ctx)
	if err != nil {
		return nil, p.lost(ctx, err)
	}
	defer conn.Release()
	x := executor{conn.Conn().PgConn(), p.session.timeout}
	if !task.GetTimed() || p.private != nil {
		x.timeout = max(x.timeout/shortShare, time.Millisecond)
	}
	if err := x.execute(ctx, runs, task.GetTimed()); refused(err) != nil {
		return refused(err), nil
	} else if err != nil {
		return nil, p.lost(ctx, err)
	}
	return &pb.Reply{Status: pb.Status_STATUS_PLANNED, Measurements: x.measurements(runs, p.session.plainTypes)}, nil
}

func (x executor) execute(ctx context.Context, runs []*run, timed bool) (err error) {
	access := "READ ONLY"
	if slices.ContainsFunc(runs, func(r *run) bool { return len(r.spares) > 0 }) {
		access = "READ WRITE" // each side makes it read-only before its queries
	}
	// The rollback also undoes any setting that a query has changed.
	defer func() { err = cmp.Or(x.conn.Exec(ctx, "ROLLBACK").Close(), err) }()
	if err := x.conn.Exec(ctx, "BEGIN ISOLATION LEVEL REPEATABLE READ "+access+"; SAVEPOINT clean").Close(); err != nil {
		return err
	}
	began := time.Now()
	for round := 0; timed && round < mostRounds && time.Since(began) < timingBudget; round++ {
		for _, r := range runs {
			if err := x.time(ctx, r); err != nil {
				return err
			}
		}
	}
	for _, r := range runs {
		if err := x.fetch(ctx, r); err != nil {
			return err
		}
	}
	return nil
}

// each calls do for each of the side's queries, with its indexes and rules and nothing
// left from an earlier query. It stops at one that times out.
func (x executor) each(ctx context.Context, s side, do func(i int, query string) error) (timedOut bool, err error) {
	enter := "ROLLBACK TO clean;\n" + s.revealSpares() + s.switchRules("off") + fmt.Sprint("SET LOCAL statement_timeout = ", x.timeout.Milliseconds())
	for i, query := range s.queries {
		if err := x.conn.Exec(ctx, enter).Close(); err != nil {
			return false, err
		}
		if err := do(i, query); hasCode(err, queryCanceled) {
			return true, nil
		} else if err != nil {
			return false, err
		}
	}
	return false, nil
}

// time executes a side once more. EXPLAIN leaves out planning, and sending rows.
func (x executor) time(ctx context.Context, r *run) (err error) {
	if r.timedOut {
		return nil
	}
	seconds := 0.0
	r.buffers, r.results = 0, nil
	r.timedOut, err = x.each(ctx, r.side, func(_ int, query string) error {
		answer := x.conn.ExecParams(ctx, "EXPLAIN (ANALYZE, BUFFERS, TIMING OFF, FORMAT JSON) "+query, nil, nil, nil, nil).Read()
		if answer.Err != nil {
			return answer.Err
		}
		e, err := parseExplanation(answer.Rows[0][0])
		if err != nil {
			return err
		}
		seconds += e.ExecutionMs / 1000
		r.buffers += e.Plan.SharedHit + e.Plan.SharedRead + e.Plan.TempRead + e.Plan.TempWritten
		r.results = append(r.results, &result{count: uint64(e.Plan.ActualRows)})
		return nil
	})
	r.seconds = append(r.seconds, seconds)
	return err
}

// fetch gets the side's answers, but for those that timing has shown to be too large.
func (x executor) fetch(ctx context.Context, r *run) error {
	if r.timedOut {
		return nil
	}
	timed := len(r.seconds) > 0
	if !timed {
		r.results = make([]*result, len(r.queries))
	}
	timedOut, err := x.each(ctx, r.side, func(i int, query string) error {
		if timed && r.results[i].count > mostRows {
			return nil
		}
		fetched, err := readResult(x.conn.ExecParams(ctx, query, nil, nil, nil, nil))
		if err == nil {
			r.results[i] = fetched
		}
		return err
	})
	r.timedOut = timedOut && !timed // a side that was timed has its time, and its counts
	return err
}

func (x executor) measurements(runs []*run, plainTypes []uint32) []*pb.Measurement {
	var all []*result
	for _, r := range runs {
		if !r.timedOut {
			all = append(all, r.results...)
		}
	}
	kinds := columnKinds(all, plainTypes)
	measurements := make([]*pb.Measurement, len(runs))
	for i, r := range runs {
		if r.timedOut {
			measurements[i] = &pb.Measurement{TimedOut: true, Seconds: x.timeout.Seconds()}
			continue
		}
		measurements[i] = &pb.Measurement{Work: r.buffers}
		if slices.Sort(r.seconds); len(r.seconds) > 0 {
			measurements[i].Seconds = (r.seconds[(len(r.seconds)-1)/2] + r.seconds[len(r.seconds)/2]) / 2
		}
		for _, result := range r.results {
			measurements[i].Answers = append(measurements[i].Answers, result.answer(kinds))
		}
	}
	return measurements
}
