package fuzzer

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/planfuzz/planfuzz/internal/campaign"
	"github.com/planfuzz/planfuzz/internal/cli"
)

type runCommand struct {
	campaignFlags
	plannerFlags
}

func (c *runCommand) Run(ctx context.Context, env cli.Env) error {
	return c.run(ctx, env, &build{flag: "--planner", flags: c.plannerFlags})
}

type compareCommand struct {
	A string `required:"" placeholder:"CMD" predictor:"path" help:"The older build, given as for --planner."`
	B string `required:"" placeholder:"CMD" predictor:"path" help:"The newer build."`
	campaignFlags
	supervisionFlags
}

func (c *compareCommand) Run(ctx context.Context, env cli.Env) error {
	return c.run(ctx, env, &build{flag: "--a", flags: plannerFlags{&c.A, c.supervisionFlags}}, &build{flag: "--b", flags: plannerFlags{&c.B, c.supervisionFlags}})
}

// campaignFlags are those that run and compare have in common.
type campaignFlags struct {
	Out         string   `placeholder:"DIR" predictor:"path" help:"Where to write. It must be new or empty, but for --resume. Default: a numbered folder under planfuzz-out/."`
	Seed        uint64   `default:"1" placeholder:"N" help:"Any unsigned 64-bit number. Default: 1."`
	Cases       *int     `placeholder:"N" help:"Default: 1000, or no limit if there is a time budget."`
	TimeBudgetS *float64 `placeholder:"S" help:"End within this time, shrinking and reports included."`

	Relations     []string `placeholder:"LIST" predictor:"relation" help:"Names or letters, as in a,b,renamed. Default: all that the planner supports."`
	SkipRelations []string `placeholder:"LIST" predictor:"relation" help:"Relations to leave out."`
	seedFlags
	Language       language `placeholder:"promql|sql" help:"Default: all that the planner supports."`
	WithoutFeature []string `placeholder:"LIST" predictor:"feature" help:"Query features that the generator leaves out, besides those that the planner lacks."`

	Search                   string   `placeholder:"NAME" help:"Default: the planner's own."`
	DisableRule              []string `placeholder:"NAME" help:"Ask the planner to switch a rule off. Repeatable."`
	IgnoreAccuracyGuarantees bool     `help:"Let the planner choose a plan that misses an accuracy target."`
	RelativeTolerance        *float64 `placeholder:"X" help:"Default: the planner's, else 0.01."`
	AbsoluteTolerance        *float64 `placeholder:"X" help:"Default: the planner's, else 1e-6."`

	Confirm           bool           `help:"Execute both sides of each finding, and compare the answers on a sample of checks."`
	MaxShrinkAttempts int            `default:"2000" placeholder:"N" help:"For each violation; 0 turns shrinking off. Default: 2000."`
	Jobs              *int           `placeholder:"N" help:"Default: all cores."`
	Shard             campaign.Shard `default:"0/1" placeholder:"I/N" help:"Run every Nth case, from the Ith. I counts from 0. See merge."`
	Resume            bool           `help:"Continue the campaign in --out, or start it if there is none."`
	triageFlags
}

// run runs a campaign on one planner, or on builds A and B.
func (c *campaignFlags) run(ctx context.Context, env cli.Env, builds ...*build) error {
	s, err := c.setUp(env, builds, time.Now())
	if err != nil {
		return err
	}
	defer s.close()
	if err := c.prepare(ctx, env, s); err != nil {
		return err
	}
	j, err := c.openJournal(s)
	if err != nil {
		return err
	}
	s.campaign.Save = saver(s.writer, *j)
	if err := s.campaign.Save(j.State, true); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	endProgress := showProgress(env.Stderr, s.campaign)
	j.State, err = s.campaign.Run(ctx, s.oracles(), j.State)
	endProgress()
	r := s.writer.Report(j, true)
	if err := cmp.Or(publish(env, r), err); err != nil {
		return cannotTest(ctx, fmt.Errorf("%w; --resume continues the campaign", err))
	}
	if s.campaign.Cases > 0 && c.Shard.Share(s.campaign.Cases) == 0 {
		env.Warn(fmt.Sprintf("shard %s has none of the %d cases", c.Shard, s.campaign.Cases))
		return nil
	}
	return verdict(r)
}
