package fuzzer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/journal"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/render"
	"github.com/planfuzz/planfuzz/internal/report"
	"github.com/planfuzz/planfuzz/internal/report/view"
	"github.com/planfuzz/planfuzz/internal/supervisor"
	"github.com/planfuzz/planfuzz/internal/trial"
)

type replayCommand struct {
	Paths []string `arg:"" name:"path" predictor:"path" help:"A check file, or a campaign's folder."`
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
		if c.Bisect && outcome.Fails() && (&finding.Violation{Outcome: outcome}).Kind() != stored.Kind {
			continue // another fault hides the one that is looked for
		}
		if outcome.Fails() {
			failing++
		} else if outcome.Verdict == relation.Holds {
			holding++
		}
	}
	env.Printf("%d still failing, %d fixed, %d inconclusive\n", failing, holding, len(checks)-failing-holding)
	switch {
	case failing > 0:
		return cli.Failed.Because(nil)
	case holding == 0:
		return cli.CannotTest.Because(errors.New("no check was conclusive"))
	case holding < len(checks) && c.Bisect:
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
	for _, path := range c.Paths {
		files, err := checkFiles(path)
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
	}
	return checks, nil
}

// checkFiles lists path if it is a file, and else the checks in it or in its
// findings folder. Only a campaign's folder may have none.
func checkFiles(path string) (files []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, nil //nolint:nilerr // reading it gives the error
	}
	dir := filepath.Join(path, report.FindingsDir)
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		dir = path
		entries, err = os.ReadDir(dir)
	}
	for _, entry := range entries {
		if name := strings.ToLower(entry.Name()); strings.HasSuffix(name, ".json") && !strings.HasSuffix(name, ".workload.json") && name != report.SummaryFile && name != journal.File {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	if _, noSummary := os.Stat(filepath.Join(path, report.SummaryFile)); err == nil && len(files) == 0 && noSummary != nil {
		return nil, fmt.Errorf("%s: there is no check file in it", path)
	}
	return files, err
}
