package postgres

import (
	"cmp"
	"context"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Requests share a message and a transaction, which saves the server a quarter of its
// work. But their replies wait for one another, and the server drops all that follows a
// statement that it refuses. So messages grow only while they are quick and go well.
const (
	mostTogether = 128
	quickMessage = 100 * time.Millisecond
)

// A request is a task on its way to the server.
type request struct {
	side
	explain bool
	// reply is nil until it is known.
	reply *pb.Reply
}

// Plan implements sdk.Planner.
func (p *Planner) Plan(ctx context.Context, task *pb.PlanTask) (reply *pb.Reply, err error) {
	for reply, err = range p.PlanBatch(ctx, []*pb.PlanTask{task}) { //nolint:revive // it yields once
	}
	return reply, err
}

// PlanBatch implements sdk.BatchPlanner.
func (p *Planner) PlanBatch(ctx context.Context, tasks []*pb.PlanTask) iter.Seq2[*pb.Reply, error] {
	return func(yield func(*pb.Reply, error) bool) {
		requests := make([]*request, len(tasks))
		for i, task := range tasks {
			requests[i] = p.requestFor(task)
		}
		for i, r := range requests {
			for r.reply == nil {
				if err := p.answerSome(ctx, requests[i:]); err != nil {
					yield(nil, p.lost(ctx, err))
					return
				}
			}
			if !yield(r.reply, nil) {
				return
			}
		}
	}
}

func (p *Planner) requestFor(task *pb.PlanTask) *request {
	s, err := p.sideOf(task)
	switch {
	case err != nil:
		return &request{reply: unsupported(err)}
	case task.GetOptions().GetDryRun():
		return &request{reply: &pb.Reply{Status: pb.Status_STATUS_GAVE_UP, Reason: "a dry run", Script: p.script(s)}}
	}
	return &request{side: s, explain: task.GetOptions().GetExplain()}
}

// answerSome sends one message, which begins with the first request.
func (p *Planner) answerSome(ctx context.Context, requests []*request) error {
	conn, err := p.acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	size, began := max(1, p.messageSize.Load()), time.Now()
	server, together := conn.Conn().PgConn(), companions(requests, int(size))
	if err = p.receiveAll(server.Exec(ctx, transaction(together)), together); err == nil && time.Since(began) < quickMessage {
		p.messageSize.Store(min(2*size, mostTogether))
	} else {
		p.messageSize.Store(int64(len(together) / 2))
	}
	if refused(err) != nil {
		return server.Exec(ctx, "ROLLBACK").Close()
	}
	return err
}

// companions returns the first request, and others that wait for the same indexes.
func companions(requests []*request, most int) (together []*request) {
	for _, r := range requests {
		if r.reply != nil || !slices.Equal(r.spares, requests[0].spares) {
			continue
		}
		if together = append(together, r); len(together) == most {
			break
		}
	}
	return together
}

// transaction is one message for requests that have the same indexes.
func transaction(requests []*request) string {
	var text strings.Builder
	if first := requests[0]; len(first.spares) > 0 {
		text.WriteString("BEGIN READ WRITE;\n" + first.revealSpares())
	} else {
		text.WriteString("BEGIN READ ONLY;\n")
	}
	for _, r := range requests {
		text.WriteString(r.statements() + r.switchRules("on"))
	}
	return text.String() + "ROLLBACK"
}

// statements has an EXPLAIN for each query, and leaves the request's rules off.
func (r *request) statements() string {
	// With no options in parentheses, a query that began with ANALYZE would be one.
	head := "EXPLAIN (COSTS) "
	if r.explain {
		head = "EXPLAIN (FORMAT JSON) "
	}
	var text strings.Builder
	text.WriteString(r.switchRules("off"))
	for _, query := range r.queries {
		text.WriteString(head + query + "\n;") // it may end in a comment
	}
	return text.String()
}

// receiveAll answers requests in order, up to the first that the server refuses.
func (p *Planner) receiveAll(results *pgconn.MultiResultReader, requests []*request) error {
	if begun := results.NextResult(); !begun && len(requests) > 1 {
		return results.Close() // nothing is run if anything does not parse, so none is to blame yet
	}
	for _, r := range requests {
		if err := p.receive(results, r); err != nil {
			return cmp.Or(err, results.Close())
		}
	}
	return results.Close()
}

// receive gives the request its reply. If that is a refusal, it also returns the error.
func (p *Planner) receive(results *pgconn.MultiResultReader, r *request) (err error) {
	e := estimate{disableCosts: p.session.major < 18 && (p.session.rulesOff || len(r.rulesOff) > 0)}
	read := e.readText
	if r.explain {
		e.plan, read = &pb.Plan{}, e.readJSON
	}
	for n := 0; n < len(r.queries) && err == nil; n++ {
		e.atTop = true
		err = nextPlan(results, read)
	}
	if r.reply = cmp.Or(refused(err), e.reply()); r.explain {
		r.reply.Script = p.script(r.side)
	}
	return err
}

// nextPlan gives read each line of the next result that is a plan.
func nextPlan(results *pgconn.MultiResultReader, read func([]byte) error) (failure error) {
	for results.NextResult() {
		rows := results.ResultReader()
		isPlan := slices.ContainsFunc(rows.FieldDescriptions(), func(f pgconn.FieldDescription) bool { return f.Name == "QUERY PLAN" })
		for isPlan && rows.NextRow() {
			failure = cmp.Or(failure, read(rows.Values()[0]))
		}
		if _, err := rows.Close(); isPlan {
			return cmp.Or(err, failure)
		}
	}
	return cmp.Or(results.Close(), io.ErrUnexpectedEOF)
}
