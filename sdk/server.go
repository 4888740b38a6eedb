package sdk

import (
	"cmp"
	"context"
	"iter"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// flushAfter is how long finished replies wait for company. Sending each one
// alone costs more than a fast planner takes to plan.
const flushAfter = 20 * time.Millisecond

type server struct {
	pb.UnimplementedPlannerServiceServer
	planner Planner
	cache   *cache
}

// NewServer returns the gRPC service that [Serve] serves.
func NewServer(p Planner) pb.PlannerServiceServer {
	return &server{planner: p, cache: newCache(cacheBytes)}
}

func (s *server) Describe(ctx context.Context, _ *pb.DescribeRequest) (*pb.DescribeResponse, error) {
	d, err := s.planner.Describe(ctx)
	if err != nil {
		return nil, err
	}
	if d = proto.CloneOf(d); d != nil {
		_, d.Prices = s.planner.(Pricer)
		_, d.Measures = s.planner.(Measurer)
	}
	return &pb.DescribeResponse{Description: d}, nil
}

func (s *server) Plan(req *pb.PlanRequest, out grpc.ServerStreamingServer[pb.PlanResponse]) error {
	plan := func(tasks []*pb.PlanTask) replies {
		if batcher, ok := s.planner.(BatchPlanner); ok {
			return batcher.PlanBatch(out.Context(), tasks)
		}
		return each(out.Context(), tasks, s.planner.Plan)
	}
	return answer(throughCache(s.cache, req.GetTasks(), plan), len(req.GetTasks()), func(replies []*pb.Reply) error {
		return out.Send(&pb.PlanResponse{Replies: replies})
	})
}

func (s *server) Price(req *pb.PriceRequest, out grpc.ServerStreamingServer[pb.PriceResponse]) error {
	pricer, ok := s.planner.(Pricer)
	if !ok {
		return s.UnimplementedPlannerServiceServer.Price(req, out)
	}
	var base *pb.PlanTask
	for _, task := range req.GetTasks() {
		base = cmp.Or(task.GetBase(), base)
		task.Base = base
	}
	return answer(each(out.Context(), req.GetTasks(), pricer.Price), len(req.GetTasks()), func(replies []*pb.Reply) error {
		return out.Send(&pb.PriceResponse{Replies: replies})
	})
}

func (s *server) Measure(req *pb.MeasureRequest, out grpc.ServerStreamingServer[pb.MeasureResponse]) error {
	measurer, ok := s.planner.(Measurer)
	if !ok {
		return s.UnimplementedPlannerServiceServer.Measure(req, out)
	}
	return answer(each(out.Context(), req.GetTasks(), measurer.Measure), len(req.GetTasks()), func(replies []*pb.Reply) error {
		return out.Send(&pb.MeasureResponse{Replies: replies})
	})
}

// replies are those to a batch, in order. An error ends them.
type replies = iter.Seq2[*pb.Reply, error]

// each works through a batch one task at a time.
func each[Task proto.Message](ctx context.Context, tasks []Task, do func(context.Context, Task) (*pb.Reply, error)) replies {
	return func(yield func(*pb.Reply, error) bool) {
		for _, task := range tasks {
			if !yield(do(ctx, task)) {
				return
			}
		}
	}
}

// answer sends the replies to a number of tasks as they build up.
func answer(all replies, tasks int, send func([]*pb.Reply) error) error {
	ready := make([]*pb.Reply, 0, tasks)
	flushed := time.Now()
	for reply, err := range all {
		if err != nil {
			return err
		}
		ready = append(ready, reply)
		if tasks--; tasks == 0 || time.Since(flushed) > flushAfter {
			if err := send(ready); err != nil {
				return err
			}
			ready, flushed = ready[len(ready):], time.Now()
		}
	}
	return nil
}
