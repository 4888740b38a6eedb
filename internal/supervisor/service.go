package supervisor

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/wrapperspb"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
	"github.com/planfuzz/planfuzz/sdk"
)

const (
	// timeoutHeader says how long each reply may take. gRPC's own deadline is for a whole call.
	timeoutHeader = "planfuzz-reply-timeout"
	// maxTrailerBytes has room for a failure, and the standard error in it.
	maxTrailerBytes = 1 << 20
	// A fuzzer that has vanished keeps its planner for twice this long.
	pingInterval = 30 * time.Second
)

// A Service serves a planner to fuzzers that did not start it. Each connection gets
// a process of its own for as long as it lasts. So a new connection is a new process,
// and a fuzzer sorts out failures just as it does with its own.
type Service struct {
	pb.UnimplementedPlannerServiceServer
	config   Config
	listener net.Listener
	server   *grpc.Server
	sessions sync.WaitGroup
}

// Listen makes sure that the planner starts, and binds the endpoint.
func Listen(ctx context.Context, e *Endpoint, config Config) (s *Service, err error) {
	oracle, err := Start(ctx, config)
	if err != nil {
		return nil, err
	}
	oracle.Close()
	s = &Service{config: config}
	if s.listener, err = net.Listen("tcp", e.address); err != nil {
		return nil, err
	}
	s.server = grpc.NewServer(append(sdk.ServerOptions(), grpc.Creds(e.credentials), grpc.StatsHandler(sessions{s}),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: pingInterval, Timeout: pingInterval}))...)
	pb.RegisterPlannerServiceServer(s.server, s)
	serving := health.NewServer()
	serving.SetServingStatus(pb.PlannerService_ServiceDesc.ServiceName, healthpb.HealthCheckResponse_SERVING)
	healthpb.RegisterHealthServer(s.server, serving)
	return s, nil
}

// Addr is the address that was bound.
func (s *Service) Addr() net.Addr { return s.listener.Addr() }

// Serve returns when ctx has ended, and so have all the planners.
func (s *Service) Serve(ctx context.Context) error {
	stop := context.AfterFunc(ctx, s.server.Stop)
	err := s.server.Serve(s.listener)
	if !stop() {
		err = nil
	}
	s.server.Stop()
	s.sessions.Wait()
	return err
}

// A session is a connection's planner, which its first call starts. A health check
// starts none.
type session struct {
	planner func() (link, error)
	hangUp  context.CancelFunc
}

type sessionKey struct{}

// sessions is how gRPC tells of connections.
type sessions struct{ service *Service }

func (h sessions) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context {
	ctx, hangUp := context.WithCancel(ctx)
	planner := sync.OnceValues(func() (link, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		return h.service.config.start(ctx, true, func(*Failure) {})
	})
	h.service.sessions.Go(func() {
		<-ctx.Done()
		if l, err := planner(); err == nil {
			l.shutDown()
		}
	})
	return context.WithValue(ctx, sessionKey{}, &session{planner, hangUp})
}

func (sessions) HandleConn(ctx context.Context, event stats.ConnStats) {
	if _, ended := event.(*stats.ConnEnd); ended {
		ctx.Value(sessionKey{}).(*session).hangUp()
	}
}

func (sessions) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }
func (sessions) HandleRPC(context.Context, stats.RPCStats)                       {}

func plannerOf(ctx context.Context) (link, error) {
	l, err := ctx.Value(sessionKey{}).(*session).planner()
	if err != nil {
		return nil, status.Error(codes.FailedPrecondition, err.Error())
	}
	return l, nil
}

// Describe is relayed too, so that it shows whether the planner is alive.
func (s *Service) Describe(ctx context.Context, req *pb.DescribeRequest) (*pb.DescribeResponse, error) {
	l, err := plannerOf(ctx)
	if err != nil {
		return nil, err
	}
	response, err := l.rpc().client.Describe(ctx, req)
	if err != nil {
		return nil, relayError(l.broken(err))
	}
	return response, nil
}

// Plan relays a batch.
func (s *Service) Plan(req *pb.PlanRequest, out grpc.ServerStreamingServer[pb.PlanResponse]) error {
	return s.relay(out.Context(), planBatch(req.GetTasks()), func(r []*pb.Reply) error { return out.Send(&pb.PlanResponse{Replies: r}) })
}

// Price relays a batch.
func (s *Service) Price(req *pb.PriceRequest, out grpc.ServerStreamingServer[pb.PriceResponse]) error {
	return s.relay(out.Context(), priceBatch(req.GetTasks()), func(r []*pb.Reply) error { return out.Send(&pb.PriceResponse{Replies: r}) })
}

// Measure relays a batch.
func (s *Service) Measure(req *pb.MeasureRequest, out grpc.ServerStreamingServer[pb.MeasureResponse]) error {
	return s.relay(out.Context(), measureBatch(req.GetTasks()), func(r []*pb.Reply) error { return out.Send(&pb.MeasureResponse{Replies: r}) })
}

func (s *Service) relay(ctx context.Context, b batch, send func([]*pb.Reply) error) error {
	l, err := plannerOf(ctx)
	if err != nil || b.len() == 0 {
		return err
	}
	timeout := s.config.Timeout
	for _, asked := range metadata.ValueFromIncomingContext(ctx, timeoutHeader) {
		if timeout, err = time.ParseDuration(asked); err != nil || timeout <= 0 {
			return status.Errorf(codes.InvalidArgument, "%s must be a positive duration", timeoutHeader)
		}
	}
	// Sending fails only if the call is over, and that ends ctx.
	_, failure := call(ctx, l, b, 0, b.len(), timeout, func(replies []*pb.Reply) { _ = send(replies) })
	if failure == nil {
		return nil
	}
	return relayError(failure)
}

func relayError(failure *Failure) error {
	encoded, _ := json.Marshal(failure) // it holds only strings
	relayed, err := status.New(codes.Aborted, fmt.Sprintf("%s: %s", failure.Kind, failure.Detail)).WithDetails(wrapperspb.Bytes(encoded))
	if err != nil {
		return err
	}
	return relayed.Err()
}

// relayedFailure returns the failure that a service has reported, if err is that.
func relayedFailure(err error) *Failure {
	for _, detail := range status.Convert(err).Details() {
		var f Failure
		if encoded, ok := detail.(*wrapperspb.BytesValue); ok && json.Unmarshal(encoded.GetValue(), &f) == nil && (f.Kind == Crash || f.Kind == Hang || f.Kind == BadReply) {
			return &f
		}
	}
	return nil
}
