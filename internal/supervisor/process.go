package supervisor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/planfuzz/planfuzz/internal/procgroup"
	"github.com/planfuzz/planfuzz/internal/scratch"
	"github.com/planfuzz/planfuzz/sdk"
)

// exitGrace is how long a process gets to end by itself.
const exitGrace = 500 * time.Millisecond

// A process is one run of a plugin, in a process group of its own. It is also
// go-plugin's runner: the library's own cannot kill a frozen plugin or its children,
// and takes any noise on standard output for a failed handshake.
type process struct {
	stub
	cmd       *exec.Cmd
	stderr    tail
	handshake *handshake
	// group is nil until the process has started.
	group          *procgroup.Group
	family         *procgroup.Family
	maxMemoryBytes uint64
	// condemned is why watch killed it.
	condemned atomic.Pointer[Failure]

	plugin   *plugin.Client
	stopping sync.Once
}

func startProcess(ctx context.Context, c Config) (*process, error) {
	// The connection outlasts its socket's name, so the folder is only for the start.
	sockets, err := scratch.New("", "planfuzz-")
	if err != nil {
		return nil, err
	}
	defer func() {
		_ = os.RemoveAll(sockets.Path)
		go sockets.Remove() //nolint:errcheck // the janitor has nothing left to do
	}()
	p := &process{cmd: exec.Command(c.Command[0], c.Command[1:]...), maxMemoryBytes: c.MaxMemoryBytes, handshake: newHandshake(ctx)}
	p.plugin = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  sdk.Handshake(),
		Plugins:          plugin.PluginSet{},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		StartTimeout:     c.startTimeout() + time.Second,
		Logger:           hclog.New(&hclog.LoggerOptions{Level: hclog.Off}),
		SyncStderr:       &p.stderr,
		GRPCDialOptions:  dialOptions(),
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: sockets.Path},
		RunnerFunc: func(_ hclog.Logger, spec *exec.Cmd, _ string) (runner.Runner, error) {
			// go-plugin's folder is inside ours, and a socket's path has little room.
			p.cmd.Env = append(slices.Clip(spec.Env), plugin.EnvUnixSocketDir+"="+sockets.Path)
			return p, nil
		},
	})
	if err := p.connect(ctx); err != nil {
		return nil, p.whyNoStart(ctx, err)
	}
	if p.overCap() { // or each workload in turn would be blamed for it
		p.kill()
		return nil, errors.New(p.capDetail())
	}
	return p, nil
}

func (p *process) connect(ctx context.Context) error {
	protocol, err := p.plugin.Client()
	if err != nil {
		return err
	}
	return p.describe(ctx, protocol.(*plugin.GRPCClient).Conn)
}

func (p *process) whyNoStart(ctx context.Context, err error) error {
	if p.group == nil {
		return err
	}
	ended := ctx.Err() == nil && p.ends()
	p.kill()
	switch condemned := p.condemned.Load(); {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case condemned != nil && !condemned.Doubtful:
		err = errors.New(condemned.Detail)
	case ended && killed(p.group.Wait()):
		failure := p.fail(Crash, p.group.Wait().String())
		failure.Detail += ", as it started"
		return interruption{failure}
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

// killed reports whether a process ended by a signal that is sent to end one, or is
// a shell that says so of its child.
func killed(state *os.ProcessState) bool {
	const shellOffset = 128
	signal := state.Sys().(syscall.WaitStatus).Signal()
	if state.Exited() {
		signal = syscall.Signal(state.ExitCode() - shellOffset)
	}
	return slices.Contains([]syscall.Signal{syscall.SIGKILL, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP}, signal)
}

// fail takes any crash for doubtful: a process that the planner relies on may be
// killed too, and what the planner then does is up to it.
func (p *process) fail(kind Kind, detail string) *Failure {
	failure := *cmp.Or(p.condemned.Load(), &Failure{Kind: kind, Detail: detail, Doubtful: kind == Crash || detail == frozenDetail})
	p.kill()
	failure.Stderr = p.stderr.String()
	return &failure
}

func (p *process) silent(timeout time.Duration) *Failure {
	if p.family.AnyFrozen() {
		return p.fail(Hang, frozenDetail)
	}
	return p.fail(Hang, silence(timeout))
}

func (p *process) broken(err error) *Failure {
	if status.Code(err) == codes.Unavailable && p.ends() {
		return p.fail(Crash, p.group.Wait().String())
	}
	return p.fail(Crash, "error: "+status.Convert(err).Message())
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
	p.family = procgroup.NewFamily()
	if p.group, err = procgroup.Start(p.cmd, p.handshake, &p.stderr); err != nil {
		return err
	}
	p.family.Found(p.group.Pid)
	go p.watch()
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
