// Package fuzzer is the commands of the fuzzer. It knows a planner only as a
// command to run.
package fuzzer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"text/tabwriter"
	"time"

	"github.com/alecthomas/kong"
	"github.com/kballard/go-shellquote"

	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/render"
	"github.com/planfuzz/planfuzz/internal/supervisor"
)

type commands struct {
	Run       runCommand       `cmd:"" default:"withargs" help:"Run a campaign against one planner. This is the default."`
	Replay    replayCommand    `cmd:"" help:"Judge stored checks again."`
	Relations relationsCommand `cmd:"" help:"List the relations."`
	Version   kong.VersionFlag `help:"Print the version."`
}

// Main runs the fuzzer. builtIn is the command of the planner that it tests unless
// it is given another.
func Main(ctx context.Context, env cli.Env, builtIn []string) cli.Exit {
	c := &commands{}
	c.Run.builtIn, c.Replay.builtIn = builtIn, builtIn
	return cli.Run(ctx, env, "fuzzer", "Find the places where a query planner pays more than it needs to. `fuzzer run --help` lists a campaign's flags.", c)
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

const defaultTimeoutS = 120

// plannerFlags say which planner to run, and how.
type plannerFlags struct {
	Planner      *string `placeholder:"CMD" help:"A plugin's command line. It is split into words, and never given to a shell. Default: the built-in planner."`
	CaseTimeoutS float64 `default:"120" placeholder:"S" help:"How long the planner may take over one reply."`

	builtIn []string
}

func (f *plannerFlags) config() (config supervisor.Config, err error) {
	if config.Timeout, err = seconds("--case-timeout-s", f.CaseTimeoutS); err != nil || f.Planner == nil {
		config.Command = f.builtIn
		return config, err
	}
	if config.Command, err = shellquote.Split(*f.Planner); err != nil {
		return config, fmt.Errorf("--planner: %w", err)
	} else if len(config.Command) == 0 {
		return config, errors.New("--planner: the command is empty")
	}
	// Drafts repeat the command, and may be used from another folder.
	if path, err := exec.LookPath(config.Command[0]); err == nil {
		config.Command[0], _ = filepath.Abs(path)
	}
	return config, nil
}

// replayFlags returns the flags with which replay reaches the same planner.
func (f *plannerFlags) replayFlags(config supervisor.Config) (flags []string) {
	if f.Planner != nil {
		flags = []string{"--planner", render.Command(config.Command...)}
	}
	if f.CaseTimeoutS != defaultTimeoutS {
		flags = append(flags, "--case-timeout-s", fmt.Sprint(f.CaseTimeoutS))
	}
	return flags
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
