package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"
	"unicode"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Kind is a way in which a planner can fail.
type Kind string

// The kinds of failure.
const (
	Crash    Kind = "crash"
	Hang     Kind = "hang"
	BadReply Kind = "bad-reply"
)

// A Failure is how a planner failed to answer.
type Failure struct {
	Kind   Kind
	Detail string
	// Stderr is the end of the planner's standard error.
	Stderr string
}

// String is one line.
func (f *Failure) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s, %s; it said: %s", f.Kind, f.Detail, lastWords(f.Stderr)), "; it said: ")
}

// Gist is how the planner failed, and its panic if it had one, without numbers.
// Failures with different gists are worth looking at apart.
func (f *Failure) Gist() string {
	gist := f.Detail
	if words := lastWords(f.Stderr); strings.HasPrefix(words, "panic: ") {
		gist += words
	}
	return strings.Join(strings.FieldsFunc(gist, unicode.IsDigit), "")
}

// A batch is the tasks of one RPC, so that all RPCs are supervised alike.
type batch interface {
	len() int
	base(i int) *pb.PlanTask
	// open sends tasks from up to to, and returns a function that receives replies.
	open(ctx context.Context, client pb.PlannerServiceClient, from, to int) (func() ([]*pb.Reply, error), error)
}

type planBatch []*pb.PlanTask

func (b planBatch) len() int                { return len(b) }
func (b planBatch) base(i int) *pb.PlanTask { return b[i] }

func (b planBatch) open(ctx context.Context, client pb.PlannerServiceClient, from, to int) (func() ([]*pb.Reply, error), error) {
	stream, err := client.Plan(ctx, &pb.PlanRequest{Tasks: b[from:to]})
	return receiver(stream, (*pb.PlanResponse).GetReplies), err
}

type priceBatch []*pb.PriceTask

func (b priceBatch) len() int                { return len(b) }
func (b priceBatch) base(i int) *pb.PlanTask { return b[i].GetBase() }

func (b priceBatch) open(ctx context.Context, client pb.PlannerServiceClient, from, to int) (func() ([]*pb.Reply, error), error) {
	stream, err := client.Price(ctx, &pb.PriceRequest{Tasks: b[from:to]})
	return receiver(stream, (*pb.PriceResponse).GetReplies), err
}

type measureBatch []*pb.MeasureTask

func (b measureBatch) len() int                { return len(b) }
func (b measureBatch) base(i int) *pb.PlanTask { return b[i].GetSides()[0] }

func (b measureBatch) open(ctx context.Context, client pb.PlannerServiceClient, from, to int) (func() ([]*pb.Reply, error), error) {
	stream, err := client.Measure(ctx, &pb.MeasureRequest{Tasks: b[from:to]})
	return receiver(stream, (*pb.MeasureResponse).GetReplies), err
}

func receiver[R any](stream grpc.ServerStreamingClient[R], replies func(*R) []*pb.Reply) func() ([]*pb.Reply, error) {
	return func() ([]*pb.Reply, error) {
		response, err := stream.Recv()
		return replies(response), err
	}
}

var errSilent = errors.New("no reply")

// call returns the good replies that come before any failure. It kills a process
// that fails.
func (p *process) call(ctx context.Context, b batch, from, to int, timeout time.Duration) ([]*pb.Reply, *Failure) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(timeout, func() { cancel(errSilent) })
	defer watchdog.Stop()

	_, mayReject := b.(priceBatch)
	replies := make([]*pb.Reply, 0, to-from)
	receive, err := b.open(ctx, p.client, from, to)
	for err == nil {
		var more []*pb.Reply
		if more, err = receive(); len(more) > 0 {
			watchdog.Reset(timeout)
		}
		for _, reply := range more {
			if len(replies) == to-from {
				return nil, p.fail(BadReply, "more replies than tasks")
			}
			if nonsense := nonsenseIn(reply, mayReject); nonsense != "" {
				return replies, p.fail(BadReply, nonsense)
			}
			replies = append(replies, reply)
		}
	}
	switch {
	case errors.Is(err, io.EOF) && len(replies) == to-from:
		return replies, nil
	case errors.Is(err, io.EOF):
		return nil, p.fail(BadReply, "fewer replies than tasks") // any of them may be another task's
	case errors.Is(context.Cause(ctx), errSilent):
		return unfinished(replies, to-from), p.fail(Hang, fmt.Sprintf("no reply within %s", timeout))
	case status.Code(err) == codes.Unavailable && p.ends():
		return unfinished(replies, to-from), p.fail(Crash, p.group.Wait().String())
	default:
		return unfinished(replies, to-from), p.fail(Crash, "error: "+status.Convert(err).Message())
	}
}

// unfinished leaves a task to blame when a call fails after its last reply.
func unfinished(replies []*pb.Reply, tasks int) []*pb.Reply {
	return replies[:min(len(replies), tasks-1)]
}

func (p *process) fail(kind Kind, detail string) *Failure {
	p.kill()
	return &Failure{kind, detail, p.stderr.String()}
}

func nonsenseIn(reply *pb.Reply, mayReject bool) string {
	switch s, cost := reply.GetStatus(), reply.GetCost(); {
	case s == pb.Status_STATUS_UNSPECIFIED:
		return cmp.Or(reply.GetReason(), "a reply with no status")
	case pb.Status_name[int32(s)] == "" || s == pb.Status_STATUS_REJECTED && !mayReject:
		return "a reply with the status " + s.String()
	case s != pb.Status_STATUS_PLANNED:
	case math.IsNaN(cost):
		return "a cost of NaN"
	case math.IsInf(cost, 0):
		return "an infinite cost"
	case cost < 0:
		return "a negative cost"
	}
	return ""
}
