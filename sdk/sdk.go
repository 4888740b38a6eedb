// Package sdk turns a query planner into a planfuzz plugin: implement [Planner]
// and call [Serve] from main. The handshake, batching and the plan cache are
// supplied here. examples/minimal-planner is a whole plugin.
package sdk

import (
	"context"
	"iter"
	"os"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Planner is the system under test. It is called serially unless its
// description says that it is concurrent, and must not change a task.
//
// A workload that cannot be planned is a reply with a status and a reason. An
// error, like a panic, is reported as a crash of the planner.
type Planner interface {
	Describe(context.Context) (*pb.Description, error)
	Plan(context.Context, *pb.PlanTask) (*pb.Reply, error)
}

// A BatchPlanner plans several tasks faster than it would one by one, for instance
// by sending them all to a server before it reads the first answer. It yields one
// reply for each task, in order and as soon as it has it. An error ends the batch.
type BatchPlanner interface {
	PlanBatch(context.Context, []*pb.PlanTask) iter.Seq2[*pb.Reply, error]
}

// A Pricer is a planner that can price a witness. That lets the fuzzer prove a
// missed reuse, where otherwise it can only call one likely.
type Pricer interface {
	Price(context.Context, *pb.PriceTask) (*pb.Reply, error)
}

// A Measurer is a planner that can execute a workload. That lets the fuzzer confirm
// a finding, and compare answers.
type Measurer interface {
	Measure(context.Context, *pb.MeasureTask) (*pb.Reply, error)
}

// MaxMessageBytes is the largest message that either side accepts.
const MaxMessageBytes = 256 << 20

// WindowBytes is the flow-control window of both sides. That it is fixed spares gRPC the
// pings with which it sizes windows.
const WindowBytes = 4 << 20

// Handshake is go-plugin's handshake for this protocol.
func Handshake() plugin.HandshakeConfig {
	return plugin.HandshakeConfig{ProtocolVersion: 1, MagicCookieKey: "PLANFUZZ_PLUGIN", MagicCookieValue: "planner"}
}

// Serve answers the fuzzer that started this process, until the fuzzer ends it.
func Serve(p Planner) {
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: Handshake(),
		Plugins:         plugin.PluginSet{"planner": &grpcPlugin{server: NewServer(p)}},
		Logger:          hclog.New(&hclog.LoggerOptions{Level: hclog.Error}),
		GRPCServer: func(opts []grpc.ServerOption) *grpc.Server {
			opts = append(opts, grpc.UnaryInterceptor(keepStandardStreams(os.Stdout, os.Stderr)))
			return grpc.NewServer(append(opts, ServerOptions()...)...)
		},
	})
}

// ServerOptions are the limits and tuning for a gRPC server of this protocol.
func ServerOptions() []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.MaxRecvMsgSize(MaxMessageBytes),
		grpc.StaticStreamWindowSize(WindowBytes),
		grpc.StaticConnWindowSize(WindowBytes),
		grpc.NumStreamWorkers(4), // keeps grown stacks between calls
	}
}

// keepStandardStreams undoes go-plugin's forwarding of os.Stdout and os.Stderr
// over gRPC, which would lose a planner's last words when it exits. go-plugin
// swaps them just before it serves, and Describe is always the first call.
func keepStandardStreams(stdout, stderr *os.File) grpc.UnaryServerInterceptor {
	return func(ctx context.Context, req any, info *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
		if info.FullMethod == pb.PlannerService_Describe_FullMethodName && os.Stderr != stderr {
			os.Stdout, os.Stderr = stdout, stderr
		}
		return next(ctx, req)
	}
}

type grpcPlugin struct {
	plugin.NetRPCUnsupportedPlugin
	server pb.PlannerServiceServer
}

func (p *grpcPlugin) GRPCServer(_ *plugin.GRPCBroker, s *grpc.Server) error {
	pb.RegisterPlannerServiceServer(s, p.server)
	return nil
}

func (*grpcPlugin) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, c *grpc.ClientConn) (any, error) {
	return pb.NewPlannerServiceClient(c), nil
}
