package fuzzer

import (
	"context"
	"errors"
	"fmt"

	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/render"
	"github.com/planfuzz/planfuzz/internal/report"
	"github.com/planfuzz/planfuzz/internal/report/view"
	"github.com/planfuzz/planfuzz/internal/supervisor"
	"github.com/planfuzz/planfuzz/internal/trial"
)

type replayCommand struct {
	Paths []string `arg:"" name:"path" predictor:"path" help:"A check file or its draft, a folder of them, or a campaign's folder."`
	plannerFlags
	Bisect bool `help:"Exit as git bisect run expects: 1 if a check fails as it did, 0 if all hold, and otherwise 125."`
}

// The exit codes with which git bisect run skips a commit, and stops.
const (
	bisectSkip  cli.Exit = 125
	bisectAbort cli.Exit = 255
)

func (c *replayCommand) Run(ctx context.Context, env cli.Env) error {
	err := c.replayAll(ctx, env)
	switch code := cli.ExitOf(err); {
	case c.Bisect && code == cli.CannotTest:
		return bisectSkip.Because(err)
	case c.Bisect && code == cli.BadInput:
		return bisectAbort.Because(err)
	}
	return err
}

func (c *replayCommand) replayAll(ctx context.Context, env cli.Env) error {
	config, err := c.config()
	if err != nil {
		return err
	}
	checks, err := c.load()
	if err != nil {
		return err
	}
	if len(checks) == 0 && c.Bisect {
		return errors.New("--bisect: there is no finding to look for")
	} else if len(checks) == 0 {
		env.Printf("no findings to replay\n")
		return nil
	}
	oracle, err := supervisor.Start(ctx, config)
	if err != nil {
		return cannotTest(ctx, err)
	}
	defer oracle.Close()
	failing, holding := 0, 0
	for _, stored := range checks {
		outcome, err := replay(ctx, oracle, stored)
		if err != nil {
			return cannotTest(ctx, err)
		}
		env.Printf("%s", describeReplay(stored, outcome))
		switch hidden := c.Bisect && (&finding.Violation{Outcome: outcome}).Kind() != stored.Kind; {
		case outcome.Fails() && !hidden: // another fault can hide the one that is looked for
			failing++
		case outcome.Verdict == relation.Holds:
			holding++
		}
	}
	return c.conclude(env, failing, holding, len(checks)-failing-holding)
}

func (c *replayCommand) conclude(env cli.Env, failing, holding, inconclusive int) error {
	env.Printf("%d still failing, %d fixed, %d inconclusive\n", failing, holding, inconclusive)
	switch {
	case failing > 0:
		return cli.Failed.Because(nil)
	case holding == 0:
		return cli.CannotTest.Because(errors.New("no check was conclusive"))
	case inconclusive > 0 && c.Bisect:
		return cli.CannotTest.Because(errors.New("not every check was conclusive"))
	}
	return nil
}

func replay(ctx context.Context, oracle *supervisor.Oracle, stored *finding.Stored) (trial.Outcome, error) {
	court := trial.Court{Oracle: oracle, Options: stored.Options, Tolerance: stored.Tolerance, Timeout: oracle.Timeout()}
	outcome, err := court.TryOne(ctx, stored.Check)
	if r := stored.Check.Relation; r != nil && !r.Supports(oracle.Description()) && outcome.Failure == nil {
		outcome.Judgement = relation.Judgement{Verdict: relation.Inconclusive, Reason: "the planner does not model what the relation changes"}
	}
	if stored.Limit != nil && outcome.Failure == nil {
		outcome.Judgement = stored.Limit.Judge(outcome, oracle.Description().GetCostUnit(), stored.Tolerance)
	}
	return outcome, err
}

func describeReplay(stored *finding.Stored, o trial.Outcome) string {
	text := fmt.Sprintf("%s %s: %s", stored.ID, stored.Relation.Name, o.Verdict)
	switch {
	case o.Failure != nil:
		return render.Line(text+": "+o.Failure.String()) + "\n"
	case o.Verdict == relation.Inconclusive:
		return render.Line(text+": "+o.Reason) + "\n"
	}
	text = render.Line(text) + "\n"
	costs := report.Costs(stored.Check, o)
	if limit := stored.Limit; limit != nil && limit.Cost != nil {
		costs = append(costs, view.NamedCost{Name: "limit", Cost: *limit.Cost})
	}
	for _, cost := range costs {
		text += fmt.Sprintf("  %-8s %s\n", cost.Name, render.Cost(cost.Cost))
	}
	return text
}

func (c *replayCommand) load() (checks []*finding.Stored, err error) {
	files, err := checkFiles(c.Paths)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		stored, err := finding.Load(file)
		if err != nil {
			return nil, err
		}
		if c.Planner == nil && !stored.Planner.BuiltIn {
			return nil, fmt.Errorf("%s: it was found on the plugin %q; give its command with --planner", file, stored.Planner.Name)
		}
		checks = append(checks, stored)
	}
	return checks, nil
}
