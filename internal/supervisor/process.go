package supervisor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"

	"github.com/planfuzz/planfuzz/internal/procgroup"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
	"github.com/planfuzz/planfuzz/sdk"
)

const (
	// exitGrace is how long a process gets to end by itself.
	exitGrace = 500 * time.Millisecond
	// windowBytes is fixed, which spares gRPC the pings with which it sizes windows.
	windowBytes = 4 << 20
)

// A process is one run of a plugin, in a process group of its own. It is also
// go-plugin's runner: the library's own cannot kill a frozen plugin or its children,
// and takes any noise on standard output for a failed handshake.
type process struct {
	cmd       *exec.Cmd
	stderr    tail
	handshake *handshake
	// group is nil until the process has started.
	group *procgroup.Group

	plugin      *plugin.Client
	client      pb.PlannerServiceClient
	description *pb.Description
	stopping    sync.Once
}

func startProcess(ctx context.Context, command []string, timeout time.Duration) (*process, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no handshake and description within %s", timeout))
	defer cancel()
	p := &process{cmd: exec.Command(command[0], command[1:]...)}
	var socketDir string
	p.plugin = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  sdk.Handshake(),
		Plugins:          plugin.PluginSet{},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		StartTimeout:     timeout + time.Second,
		Logger:           hclog.New(&hclog.LoggerOptions{Level: hclog.Off}),
		SyncStderr:       &p.stderr,
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(sdk.MaxMessageBytes)),
			grpc.WithStaticStreamWindowSize(windowBytes),
			grpc.WithStaticConnWindowSize(windowBytes),
		},
		RunnerFunc: func(_ hclog.Logger, spec *exec.Cmd, dir string) (runner.Runner, error) {
			p.cmd.Env, socketDir = spec.Env, dir
			p.handshake = newHandshake(ctx)
			return p, nil
		},
	})
	err := p.connect(ctx)
	// The connection outlasts its socket's name, so nothing is left to clean up
	// even if the fuzzer is killed.
	_ = os.RemoveAll(socketDir)
	if err != nil {
		return nil, p.whyNoStart(ctx, err)
	}
	return p, nil
}

func (p *process) connect(ctx context.Context) error {
	protocol, err := p.plugin.Client()
	if err != nil {
		return err
	}
	p.client = pb.NewPlannerServiceClient(protocol.(*plugin.GRPCClient).Conn)
	response, err := p.client.Describe(ctx, &pb.DescribeRequest{})
	p.description = response.GetDescription()
	return err
}

func (p *process) whyNoStart(ctx context.Context, err error) error {
	if p.group == nil {
		return err
	}
	ended := ctx.Err() == nil && p.ends()
	p.kill()
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case !p.handshake.seen():
		err = errors.New("it ended without the plugin handshake")
		if ended {
			err = fmt.Errorf("%w (%s)", err, p.group.Wait())
		}
	}
	if said := lastWords(p.stderr.String()); said != "" {
		return fmt.Errorf("%w; it said: %s", err, said)
	}
	return err
}

// ends reports whether the process ends by itself, and soon.
func (p *process) ends() bool {
	select {
	case <-p.group.Ended():
		return true
	case <-time.After(exitGrace):
		return false
	}
}

// kill ends the process and all that it started, even if they are frozen.
func (p *process) kill() {
	p.stopping.Do(func() {
		p.group.Kill()
		p.plugin.Kill()
	})
}

// shutDown lets the plugin return from Serve, and so clean up after itself.
func (p *process) shutDown() {
	go p.plugin.Kill()
	p.ends()
	p.kill()
}

// The rest is go-plugin's runner.Runner.

func (p *process) Start(context.Context) (err error) {
	if p.group, err = procgroup.Start(p.cmd, p.handshake, &p.stderr); err != nil {
		return err
	}
	go func() {
		<-p.group.Ended()
		p.handshake.end()
	}()
	return nil
}

func (p *process) Wait(context.Context) error {
	<-p.group.Ended()
	return nil
}

// Kill is called when a handshake fails. Whoever started the process kills it, once
// they have seen whether it ends by itself.
func (*process) Kill(context.Context) error { return nil }

func (p *process) ID() string {
	if p.group == nil {
		return ""
	}
	return strconv.Itoa(p.group.Pid)
}

func (p *process) Name() string                  { return p.cmd.Path }
func (p *process) Stdout() io.ReadCloser         { return io.NopCloser(p.handshake) }
func (*process) Stderr() io.ReadCloser           { return io.NopCloser(strings.NewReader("")) }
func (*process) Diagnose(context.Context) string { return "" }

func (*process) PluginToHost(network, address string) (string, string, error) {
	return network, address, nil
}

func (*process) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
