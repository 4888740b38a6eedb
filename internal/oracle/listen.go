package oracle

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/supervisor"
)

// replyTimeout is for a client that names none of its own.
const replyTimeout = 2 * time.Minute

type listenFlags struct {
	Listen  string `placeholder:"ADDR" help:"Serve fuzzers at [HOST]:PORT. With no host it is loopback; any other address needs mutual TLS."`
	Planner string `placeholder:"CMD" help:"With --listen: serve this plugin in place of the reference planner."`
	cli.SupervisionFlags
}

// listen serves until it is interrupted.
func (c *serveCommand) listen(ctx context.Context, env cli.Env) error {
	endpoint, err := supervisor.NewEndpoint(c.Listen, c.TLS())
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	command, err := c.plugin(env)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	service, err := supervisor.Listen(ctx, endpoint, supervisor.Config{Command: command, MaxMemoryBytes: c.MaxMemoryBytes(), Timeout: replyTimeout})
	if err == nil {
		env.Printf("listening on %s\n", service.Addr())
		err = service.Serve(ctx)
	}
	if err != nil {
		return cli.CannotTest.Because(err)
	}
	return nil
}

func (c *serveCommand) plugin(env cli.Env) ([]string, error) {
	switch {
	case c.Planner == "":
	case len(c.DisableRule) > 0:
		return nil, errors.New("--disable-rule is the reference planner's, and does not go with --planner")
	default:
		return cli.PlannerCommand(c.Planner)
	}
	command := append(slices.Clone(env.Self), "serve")
	for _, rule := range c.DisableRule {
		command = append(command, "--disable-rule", rule)
	}
	return command, nil
}
