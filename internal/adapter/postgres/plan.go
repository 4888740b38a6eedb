package postgres

import (
	"bytes"
	"cmp"
	"context"
	"iter"
	"strconv"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// disableCost is what versions before 18 add to the start-up cost of a disabled node.
const disableCost = 1e10

// A request is a task on its way through the pipeline.
type request struct {
	side
	explain bool
	// reply is set if the server need not be asked.
	reply *pb.Reply
}

// Plan implements sdk.Planner.
func (p *Planner) Plan(ctx context.Context, task *pb.PlanTask) (reply *pb.Reply, err error) {
	for reply, err = range p.PlanBatch(ctx, []*pb.PlanTask{task}) { //nolint:revive // it yields once
	}
	return reply, err
}

// PlanBatch implements sdk.BatchPlanner. It writes the whole batch at once, so that the
// server never waits for us. It uses the simple protocol, which costs the server least.
func (p *Planner) PlanBatch(ctx context.Context, tasks []*pb.PlanTask) iter.Seq2[*pb.Reply, error] {
	return func(yield func(*pb.Reply, error) bool) {
		requests, wire := make([]request, len(tasks)), []byte(nil)
		for i, task := range tasks {
			requests[i] = p.requestFor(task)
			for _, text := range requests[i].messages() {
				wire = appendQuery(wire, text)
			}
		}
		line, err := p.send(ctx, wire)
		if err != nil {
			yield(nil, p.lost(ctx, err))
			return
		}
		defer line.close()
		for i := range requests {
			reply, err := p.receive(line, &requests[i])
			if err != nil {
				yield(nil, p.lost(ctx, err))
				return
			}
			if line.drained = i == len(requests)-1; !yield(reply, nil) {
				return
			}
		}
	}
}

func (p *Planner) requestFor(task *pb.PlanTask) request {
	s, err := p.sideOf(task)
	switch {
	case err != nil:
		return request{reply: unsupported(err)}
	case task.GetOptions().GetDryRun():
		return request{reply: &pb.Reply{Status: pb.Status_STATUS_GAVE_UP, Reason: "a dry run", Script: p.script(s)}}
	}
	return request{side: s, explain: task.GetOptions().GetExplain()}
}

// messages returns what to send for the request. A message is a transaction of its own, and
// read-only by default. A query is the last thing in its message, so that an open quote
// or comment in it swallows nothing.
func (r *request) messages() (texts []string) {
	// With no options in parentheses, a query that began with ANALYZE would be one.
	head := r.switchRules() + "EXPLAIN (COSTS) "
	if r.explain {
		head = r.switchRules() + "EXPLAIN (FORMAT JSON) "
	}
	for _, query := range r.queries {
		if len(r.spares) == 0 {
			texts = append(texts, head+query)
		} else {
			texts = append(texts, "BEGIN READ WRITE;\n"+r.revealSpares()+head+query, "ROLLBACK")
		}
	}
	return texts
}

func (p *Planner) receive(line *pipeline, r *request) (*pb.Reply, error) {
	if r.reply != nil {
		return r.reply, nil
	}
	e := estimate{disableCosts: p.session.major < 18 && (p.session.rulesOff || len(r.rulesOff) > 0)}
	read := e.readText
	if r.explain {
		e.plan, read = &pb.Plan{}, e.readJSON
	}
	var refusal *pb.Reply
	for range r.queries {
		e.atTop = true
		if err := line.next(read); err != nil {
			if refusal = refused(err); refusal == nil {
				return nil, err
			}
		}
		if len(r.spares) > 0 {
			if err := line.next(read); err != nil {
				return nil, err
			}
		}
	}
	reply := cmp.Or(refusal, e.reply())
	if r.explain {
		reply.Script = p.script(r.side)
	}
	return reply, nil
}

// An estimate is what EXPLAIN says of a workload's queries.
type estimate struct {
	// disableCosts says that a huge cost may be a penalty. Otherwise it is just huge.
	disableCosts bool
	// atTop says that the next line is a query's first.
	atTop bool

	cost     float64
	disabled bool
	plan     *pb.Plan
}

func (e *estimate) reply() *pb.Reply {
	if e.disabled {
		return &pb.Reply{Status: pb.Status_STATUS_GAVE_UP, Reason: "the plan needs a kind of node that is disabled", Plan: e.plan}
	}
	return &pb.Reply{Status: pb.Status_STATUS_PLANNED, Cost: e.cost, Plan: e.plan}
}

// readText reads one line of EXPLAIN's text, which is the format that costs the server least.
func (e *estimate) readText(line []byte) error {
	if bytes.HasSuffix(line, []byte("  Disabled: true")) {
		e.disabled = true
	}
	if !e.atTop && !e.disableCosts {
		return nil
	}
	// A node's line ends "  (cost=0.00..35.50 rows=2550 width=4)". The first line is a
	// node's, unless a name in it holds a line break.
	_, costs, _ := bytes.Cut(line[max(0, bytes.LastIndex(line, []byte("  (cost="))):], []byte("  (cost="))
	costs, _, _ = bytes.Cut(costs, []byte(" "))
	first, last, _ := bytes.Cut(costs, []byte(".."))
	if len(last) == 0 {
		return nil
	}
	startup, _ := strconv.ParseFloat(string(first), 64) // below the top, it may be part of a string
	total, err := strconv.ParseFloat(string(last), 64)
	e.disabled = e.disabled || e.disableCosts && startup >= disableCost
	if !e.atTop {
		return nil
	}
	e.cost, e.atTop = e.cost+total, false
	return err
}
