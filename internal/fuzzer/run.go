package fuzzer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/planfuzz/planfuzz/internal/campaign"
	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/journal"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/report"
	"github.com/planfuzz/planfuzz/internal/report/view"
)

type runCommand struct {
	campaignFlags
	plannerFlags
}

func (c *runCommand) Run(ctx context.Context, env cli.Env) error {
	return c.run(ctx, env, &build{flag: "--planner", flags: c.plannerFlags})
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
	Language       string   `placeholder:"promql|sql" help:"Default: all that the planner supports."`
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

// prepare starts the planners, and fits the campaign to them.
func (c *campaignFlags) prepare(ctx context.Context, env cli.Env, s *setup) error {
	inBudget, cancel := s.campaign.Limit(ctx)
	defer cancel()
	if err := eachBuild(s.builds, func(b *build) error { return b.start(inBudget) }); err != nil {
		return cannotTest(ctx, err)
	}
	planner := s.builds[0].oracle.Description()
	if len(s.builds) > 1 {
		s.common = inCommon(planner, s.builds[1].oracle.Description())
		planner = s.common.Description
	}
	if err := c.fit(s, planner, env); err != nil {
		return err
	}
	err := eachBuild(s.builds, func(b *build) error { return s.campaign.Preflight(inBudget, b.oracle) })
	if err == nil && len(s.builds) > 1 && !s.common.dataDiffers {
		s.campaign.Scale, err = s.campaign.Calibrate(inBudget, s.oracles())
	}
	if err != nil && inBudget.Err() != nil {
		err = fmt.Errorf("before the planner gave its first answer, %w", context.Cause(inBudget))
	}
	if err != nil {
		return cannotTest(ctx, err)
	}
	return nil
}

// saver writes the journal each time, and on the way the reports, if they would
// name other findings than they do.
func saver(w report.Writer, j journal.Journal) func(*campaign.State, bool) error {
	var reported []string
	return func(state *campaign.State, last bool) error {
		j.State = state
		if err := writeJournal(w.Folder, &j); err != nil || last {
			return err
		}
		var ids []string
		for _, f := range state.Buckets.Classify(false) {
			ids = append(ids, f.ID)
		}
		if slices.Sort(ids); slices.Equal(ids, reported) {
			return nil
		}
		reported = ids
		return w.Report(&j, false).Write()
	}
}

func writeJournal(folder *report.Folder, j *journal.Journal) error {
	text, err := json.Marshal(j)
	return folder.Write(journal.File, text, err)
}

func publish(env cli.Env, r *report.Report) error {
	if err := r.Write(); err != nil {
		return err
	}
	env.Printf("%s", r.Text())
	return nil
}

// verdict keeps a campaign that tested nothing from passing silently. A crash is a
// result, so it counts.
func verdict(r *report.Report) error {
	conclusive := r.Checks() - r.Total(relation.Inconclusive)
	if r.Compares() {
		conclusive = r.Comparison.Conclusive + len(r.View.Findings)
	}
	switch n := r.Failing(); {
	case n > 0:
		return cli.Failed.Because(fmt.Errorf("%s --fail-on %s", view.Count(n, "finding meets", "findings meet"), r.Triage.FailOn))
	case conclusive > 0:
		return nil
	case len(r.Reasons) > 0:
		return cli.CannotTest.Because(fmt.Errorf("no check was conclusive; the commonest reason: %s", r.Commonest()[0]))
	case r.Checks() > 0:
		return cli.CannotTest.Because(errors.New("no check was conclusive on build A"))
	case r.Cases == 0:
		return cli.CannotTest.Because(fmt.Errorf("no check was made: %w", campaign.ErrBudget))
	default:
		return cli.CannotTest.Because(errors.New("no check was made: the relations applied to none of the cases"))
	}
}
