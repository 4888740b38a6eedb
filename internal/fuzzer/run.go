package fuzzer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/planfuzz/planfuzz/internal/campaign"
	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/report"
	"github.com/planfuzz/planfuzz/internal/supervisor"
)

type runCommand struct {
	Out         string   `placeholder:"DIR" help:"Where to write. It must be new or empty. Default: a numbered folder under planfuzz-out/."`
	Seed        uint64   `default:"1" placeholder:"N" help:"Any unsigned 64-bit number. Default: 1."`
	Cases       *int     `placeholder:"N" help:"Default: 1000, or no limit if there is a time budget."`
	TimeBudgetS *float64 `placeholder:"S" help:"End within this time, shrinking and reports included."`

	Relations     []string `placeholder:"LIST" help:"Names or letters, as in a,b,renamed. Default: all that the planner supports."`
	SkipRelations []string `placeholder:"LIST" help:"Relations to leave out."`
	seedFlags
	Language       string   `placeholder:"promql|sql" help:"Default: all that the planner supports."`
	WithoutFeature []string `placeholder:"LIST" help:"Query features that the generator leaves out, besides those that the planner lacks."`

	plannerFlags
	Search                   string   `placeholder:"NAME" help:"Default: the planner's own."`
	DisableRule              []string `placeholder:"NAME" help:"Ask the planner to switch a rule off. Repeatable."`
	IgnoreAccuracyGuarantees bool     `help:"Let the planner choose a plan that misses an accuracy target."`
	RelativeTolerance        *float64 `placeholder:"X" help:"Default: the planner's, else 0.01."`
	AbsoluteTolerance        *float64 `placeholder:"X" help:"Default: the planner's, else 1e-6."`

	Confirm           bool `help:"Execute both sides of each finding, and compare the answers on a sample of checks."`
	MaxShrinkAttempts int  `default:"2000" placeholder:"N" help:"For each violation; 0 turns shrinking off. Default: 2000."`
	Jobs              *int `placeholder:"N" help:"Default: all cores."`
}

func (c *runCommand) Run(ctx context.Context, env cli.Env) error {
	s, err := c.setUp(env, time.Now())
	if err != nil {
		return err
	}
	inBudget, cancel := s.campaign.Limit(ctx)
	defer cancel()
	oracle, err := supervisor.Start(inBudget, s.planner)
	if err != nil {
		return cannotTest(ctx, err)
	}
	defer oracle.Close()
	if err := c.fit(s, oracle.Description(), env); err != nil {
		return err
	}
	if err := s.campaign.Preflight(inBudget, oracle); err != nil {
		return cannotTest(ctx, cause(inBudget, err))
	}
	if s.report.Dir, err = makeOut(c.Out); err != nil {
		return err
	}
	return c.campaign(ctx, env, s, oracle)
}

// cause prefers why ctx ended, if it has, to the error that followed from that.
func cause(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return fmt.Errorf("before the planner gave its first answer, %w", context.Cause(ctx))
	}
	return err
}

func (c *runCommand) campaign(ctx context.Context, env cli.Env, s *setup, oracle *supervisor.Oracle) error {
	endProgress := showProgress(env.Stderr, s.campaign)
	result, runErr := s.campaign.Run(ctx, oracle)
	endProgress()
	r := s.report
	r.Result, r.Complete, r.Elapsed = result, runErr == nil, time.Since(s.campaign.Started)
	if err := r.Write(); err != nil {
		return cli.CannotTest.Because(err)
	}
	env.Printf("%s", r.Text(c.again(env)))
	if runErr != nil {
		return cannotTest(ctx, runErr)
	}
	return checkTested(r)
}

// checkTested keeps a campaign that tested nothing from passing silently. A crash
// is a result, so it counts.
func checkTested(r *report.Report) error {
	switch checks := r.Checks(); {
	case checks > r.Total(relation.Inconclusive):
		return nil
	case checks > 0:
		return cli.CannotTest.Because(fmt.Errorf("no check was conclusive; the commonest reason: %s", r.Commonest()[0]))
	case r.Cases == 0:
		return cli.CannotTest.Because(fmt.Errorf("no check was made: %w", campaign.ErrBudget))
	default:
		return cli.CannotTest.Because(errors.New("no check was made: the relations applied to none of the cases"))
	}
}

// again returns the same campaign on the next seed, in a new folder.
func (c *runCommand) again(env cli.Env) []string {
	words := slices.Clone(env.Self)
	for i := 0; i < len(env.Args); i++ {
		switch flag, _, hasValue := strings.Cut(env.Args[i], "="); {
		case flag != "--out" && flag != "--seed":
			words = append(words, env.Args[i])
		case !hasValue:
			i++
		}
	}
	return append(words, "--seed", strconv.FormatUint(c.Seed+1, 10))
}
