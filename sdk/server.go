package sdk

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// flushAfter is how long finished replies wait for company. Sending each one
// alone costs more than a fast planner takes to plan.
const flushAfter = 5 * time.Millisecond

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
	return answer(out.Context(), req.GetTasks(), s.plan, func(replies []*pb.Reply) error {
		return out.Send(&pb.PlanResponse{Replies: replies})
	})
}

func (s *server) plan(ctx context.Context, task *pb.PlanTask) (*pb.Reply, error) {
	if task.GetOptions().GetBypassCache() {
		return s.planner.Plan(ctx, task)
	}
	return s.cache.reply(task, func() (*pb.Reply, error) { return s.planner.Plan(ctx, task) })
}

func (s *server) Price(req *pb.PriceRequest, out grpc.ServerStreamingServer[pb.PriceResponse]) error {
	pricer, ok := s.planner.(Pricer)
	if !ok {
		return s.UnimplementedPlannerServiceServer.Price(req, out)
	}
	return answer(out.Context(), req.GetTasks(), pricer.Price, func(replies []*pb.Reply) error {
		return out.Send(&pb.PriceResponse{Replies: replies})
	})
}

func (s *server) Measure(req *pb.MeasureRequest, out grpc.ServerStreamingServer[pb.MeasureResponse]) error {
	measurer, ok := s.planner.(Measurer)
	if !ok {
		return s.UnimplementedPlannerServiceServer.Measure(req, out)
	}
	return answer(out.Context(), req.GetTasks(), measurer.Measure, func(replies []*pb.Reply) error {
		return out.Send(&pb.MeasureResponse{Replies: replies})
	})
}

// answer works through a batch in order, sending replies as they build up.
func answer[Task proto.Message](
	ctx context.Context,
	tasks []Task,
	do func(context.Context, Task) (*pb.Reply, error),
	send func([]*pb.Reply) error,
) error {
	replies := make([]*pb.Reply, 0, len(tasks))
	flushed := time.Now()
	for i, task := range tasks {
		reply, err := do(ctx, task)
		if err != nil {
			return err
		}
		replies = append(replies, reply)
		if i == len(tasks)-1 || time.Since(flushed) > flushAfter {
			if err := send(replies); err != nil {
				return err
			}
			replies, flushed = replies[len(replies):], time.Now()
		}
	}
	return nil
}
