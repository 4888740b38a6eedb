// Package fuzzer is the commands of the fuzzer. It knows a planner only as a
// command to run.
package fuzzer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"text/tabwriter"
	"time"

	"github.com/alecthomas/kong"

	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/relation"
)

type commands struct {
	Run          runCommand          `cmd:"" default:"withargs" help:"Run a campaign against one planner. This is the default."`
	Compare      compareCommand      `cmd:"" help:"Put the same checks to two builds of a planner, and report how they differ."`
	Merge        mergeCommand        `cmd:"" help:"Join shards, or campaigns on different seeds."`
	Replay       replayCommand       `cmd:"" help:"Judge stored checks again."`
	Convert      convertCommand      `cmd:"" help:"Print the workload that files are read as."`
	CheckPlanner checkPlannerCommand `cmd:"" help:"Try a plugin, and print the flags for a first campaign."`
	Relations    relationsCommand    `cmd:"" help:"List the relations."`
	Completion   completionCommand   `cmd:"" help:"Print the lines that make a shell complete the fuzzer's commands."`
	Version      kong.VersionFlag    `help:"Print the version."`
}

// Main runs the fuzzer. builtIn is the command of the planner that it tests unless
// it is given another.
func Main(ctx context.Context, env cli.Env, builtIn []string) cli.Exit {
	c := &commands{}
	c.Run.builtIn, c.Compare.builtIn, c.Replay.builtIn, c.CheckPlanner.builtIn = builtIn, builtIn, builtIn, builtIn
	return cli.Run(ctx, env, "fuzzer", "Find the places where a query planner pays more than it needs to. `fuzzer run --help` lists a campaign's flags.", c, predictors()...)
}

type relationsCommand struct{}

func (relationsCommand) Run(env cli.Env) error {
	columns := tabwriter.NewWriter(env.Stdout, 0, 0, 2, ' ', 0)
	for _, r := range relation.All() {
		does := fmt.Sprintf("%s: the cost must %s", r.Change, r.Expect)
		if r.Expect == relation.Reuses {
			does = fmt.Sprintf("adds %s; the planner can %s", r.Change, r.Derivation)
		}
		_, _ = fmt.Fprintf(columns, "%s\t%s\n", r.Name, does) // Flush reports the error
	}
	return columns.Flush()
}

func seconds(flag string, value float64) (time.Duration, error) {
	if nanos := value * float64(time.Second); nanos >= 1 && nanos < math.MaxInt64 {
		return time.Duration(nanos), nil
	}
	return 0, fmt.Errorf("%s: %g is not a positive number of seconds", flag, value)
}

// cannotTest is the exit for an error that stopped the planner from being tested.
func cannotTest(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return cli.Interrupted.Because(errors.New("interrupted"))
	}
	return cli.CannotTest.Because(err)
}
