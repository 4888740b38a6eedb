// Package oracle is the commands of planner-oracle.
package oracle

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"text/tabwriter"

	"github.com/alecthomas/kong"

	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/planner"
	"github.com/planfuzz/planfuzz/internal/planner/rule"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
	"github.com/planfuzz/planfuzz/sdk"
)

// Name is the program's name, and the fuzzer's subcommand that stands in for it.
const Name = "planner-oracle"

type commands struct {
	Serve    serveCommand     `cmd:"" default:"withargs" help:"Serve the reference planner to the fuzzer that started it, or any planner at an address."`
	Plan     planCommand      `cmd:"" help:"Plan a workload, and show the plan."`
	Rules    rulesCommand     `cmd:"" help:"List the rules that can be switched off."`
	Postgres postgresCommand  `cmd:"" help:"Serve the planner of a PostgreSQL server to the fuzzer that started it."`
	Exec     execCommand      `cmd:"" help:"Serve any program that reads a workload file and prints a cost."`
	Version  kong.VersionFlag `help:"Print the version."`
}

// Main runs planner-oracle.
func Main(ctx context.Context, env cli.Env) cli.Exit {
	return cli.Run(ctx, env, Name, "The reference planner of planfuzz.", &commands{})
}

type ruleFlags struct {
	DisableRule []string `placeholder:"NAME" help:"Switch a rule off. Repeatable."`
}

func (f ruleFlags) planner(env cli.Env) (*planner.Planner, error) {
	p, err := planner.New(planner.Config{Version: cli.Version(), Disabled: f.DisableRule, Command: env.Self})
	if err != nil {
		return nil, fmt.Errorf("--disable-rule: %w", err)
	}
	return p, nil
}

type serveCommand struct {
	ruleFlags
	listenFlags
}

func (c *serveCommand) Run(ctx context.Context, env cli.Env) error {
	p, err := c.planner(env)
	switch {
	case err != nil:
		return err
	case c.Listen != "":
		return c.listen(ctx, env)
	case c.Planner != "":
		return errors.New("--planner goes with --listen")
	}
	// The planner takes one call at a time, and the other cores have oracles of
	// their own. More threads would only wake each other.
	runtime.GOMAXPROCS(1)
	return serve("serve", p)
}

// serve answers the fuzzer that started the named command.
func serve(command string, p sdk.Planner) error {
	if err := startedByFuzzer(command); err != nil {
		return err
	}
	sdk.Serve(p)
	return nil
}

func startedByFuzzer(command string) error {
	if os.Getenv(sdk.Handshake().MagicCookieKey) == "" {
		return fmt.Errorf("%s is for the fuzzer to start, as in `fuzzer --planner '%s %[1]s …'`; see --help for the other commands", command, Name)
	}
	return nil
}

type rulesCommand struct{}

func (rulesCommand) Run(env cli.Env) error {
	kinds := map[pb.RuleKind]string{pb.RuleKind_RULE_KIND_SHARING: "sharing", pb.RuleKind_RULE_KIND_IMPLEMENTATION: "implementation"}
	columns := tabwriter.NewWriter(env.Stdout, 0, 0, 2, ' ', 0)
	for _, r := range rule.All() {
		_, _ = fmt.Fprintf(columns, "%s\t%s\n", r.Name, kinds[r.Kind]) // Flush reports the error
	}
	return columns.Flush()
}
