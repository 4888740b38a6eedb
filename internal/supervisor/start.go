package supervisor

import (
	"context"
	"errors"
	"time"

	"google.golang.org/grpc"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
	"github.com/planfuzz/planfuzz/sdk"
)

// Config says how to run a planner, or where to find one.
type Config struct {
	// Command is run as it is, and never by a shell.
	Command []string
	// MaxMemoryBytes caps Command's process and its descendants. Zero is no cap.
	MaxMemoryBytes uint64
	// Service, if set, takes the place of Command.
	Service *Endpoint
	// Timeout is how long one reply may take.
	Timeout time.Duration
}

// startTimeout leaves room for a plugin that is compiled or loads data as it starts.
func (c Config) startTimeout() time.Duration {
	return min(max(c.Timeout, 10*time.Second), 2*time.Minute)
}

// A link leads to one run of a planner: a process of ours, or a connection to a
// service. Each way in which it fails also ends it.
type link interface {
	rpc() *stub
	// fail is for a fault in what the planner sent.
	fail(kind Kind, detail string) *Failure
	// silent is for a call that timed out, and broken for one that ended in an error.
	silent(timeout time.Duration) *Failure
	broken(err error) *Failure
	shutDown()
}

// A stub is a planner that has answered its first call.
type stub struct {
	client      pb.PlannerServiceClient
	description *pb.Description
	// relayed is set if a service stands in between, and keeps the time.
	relayed bool
}

func (s *stub) rpc() *stub { return s }

func (s *stub) describe(ctx context.Context, conn *grpc.ClientConn) error {
	s.client = pb.NewPlannerServiceClient(conn)
	response, err := s.client.Describe(ctx, &pb.DescribeRequest{})
	s.description = response.GetDescription()
	return err
}

func dialOptions() []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(sdk.MaxMessageBytes), grpc.MaxCallSendMsgSize(sdk.MaxMessageBytes)),
		grpc.WithStaticStreamWindowSize(sdk.WindowBytes),
		grpc.WithStaticConnWindowSize(sdk.WindowBytes),
	}
}

// An interruption is a start that failed, as far as one can tell, through no fault
// of the planner's.
type interruption struct{ *Failure }

func (i interruption) Error() string { return i.String() }

// restartTries is how often a planner that has worked before may fail to start.
const restartTries = 3

// start tries again after an interruption, for as long as one start may take. again
// says that the planner has worked before. note is told of each interruption.
func (c Config) start(ctx context.Context, again bool, note func(*Failure)) (link, error) {
	deadline, pause := time.Now().Add(c.startTimeout()), time.Millisecond
	for failed := 0; ; pause = min(2*pause, 100*time.Millisecond) {
		l, err := c.startOnce(ctx)
		i, interrupted := errors.AsType[interruption](err)
		switch {
		case err == nil:
			return l, nil
		case !interrupted:
			if failed++; !again || failed == restartTries {
				return nil, err
			}
		case time.Now().After(deadline), i.Kind == lost && !again:
			return nil, err
		case i.Kind != lost: // one outage is one incident, however often it is polled
			note(i.Failure)
		}
		select {
		case <-ctx.Done():
			return nil, err
		case <-time.After(pause):
		}
	}
}

func (c Config) startOnce(ctx context.Context) (link, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.startTimeout(), errors.New("no handshake and description within "+c.startTimeout().String()))
	defer cancel()
	if c.Service != nil {
		return dial(ctx, c.Service)
	}
	return startProcess(ctx, c)
}
