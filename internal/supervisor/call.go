package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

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
	stream, err := client.Price(ctx, &pb.PriceRequest{Tasks: b[from:to].abridged()})
	return receiver(stream, (*pb.PriceResponse).GetReplies), err
}

// abridged leaves out each base that repeats the one before. They are most of a batch.
func (b priceBatch) abridged() priceBatch {
	short := slices.Clone(b)
	for i := 1; i < len(b); i++ {
		if b.base(i) == b.base(i-1) {
			short[i] = &pb.PriceTask{Query: b[i].GetQuery(), Derivation: b[i].GetDerivation()}
		}
	}
	return short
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

func silence(timeout time.Duration) string { return fmt.Sprintf("no reply within %s", timeout) }

// call returns the good replies that come before any failure, which ends the link.
// forward, unless nil, is given them as they come.
func call(ctx context.Context, l link, b batch, from, to int, timeout time.Duration, forward func([]*pb.Reply)) ([]*pb.Reply, *Failure) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	patience := timeout
	if l.rpc().relayed {
		ctx, patience = metadata.AppendToOutgoingContext(ctx, timeoutHeader, timeout.String()), max(timeout, timeout+relayGrace)
	}
	watchdog := time.AfterFunc(patience, func() { cancel(errSilent) })
	defer watchdog.Stop()

	_, mayReject := b.(priceBatch)
	replies := make([]*pb.Reply, 0, to-from)
	receive, err := b.open(ctx, l.rpc().client, from, to)
	for err == nil {
		var more []*pb.Reply
		if more, err = receive(); len(more) == 0 {
			continue
		}
		for _, reply := range more {
			if len(replies) == to-from {
				return nil, l.fail(BadReply, "more replies than tasks")
			}
			if nonsense := nonsenseIn(reply, mayReject); nonsense != "" {
				return replies, l.fail(BadReply, nonsense)
			}
			replies = append(replies, reply)
		}
		if watchdog.Reset(patience); forward != nil {
			forward(more)
		}
	}
	var failure *Failure
	switch {
	case errors.Is(err, io.EOF) && len(replies) == to-from:
		return replies, nil
	case errors.Is(err, io.EOF):
		failure = l.fail(BadReply, "fewer replies than tasks")
	case errors.Is(context.Cause(ctx), errSilent):
		failure = l.silent(timeout)
	default:
		failure = l.broken(err)
	}
	if failure.Kind == BadReply { // any of them may be another task's
		return nil, failure
	}
	// A call that fails after its last reply must still leave a task to blame.
	return replies[:min(len(replies), to-from-1)], failure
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
