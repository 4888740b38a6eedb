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
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/render"
	"github.com/planfuzz/planfuzz/internal/report"
	"github.com/planfuzz/planfuzz/internal/supervisor"
	"github.com/planfuzz/planfuzz/internal/trial"
)

type replayCommand struct {
	Paths []string `arg:"" name:"path" help:"A check file, or a campaign's folder."`
	plannerFlags
}

func (c *replayCommand) Run(ctx context.Context, env cli.Env) error {
	config, err := c.config()
	if err != nil {
		return err
	}
	checks, err := c.load()
	if err != nil {
		return err
	}
	if len(checks) == 0 {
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
	}
	return nil
}

func replay(ctx context.Context, oracle *supervisor.Oracle, stored *finding.Stored) (trial.Outcome, error) {
	court := trial.Court{Oracle: oracle, Options: stored.Options, Tolerance: stored.Tolerance, Timeout: oracle.Timeout()}
	outcome, err := court.TryOne(ctx, stored.Check)
	if r := stored.Check.Relation; r != nil && !r.Supports(oracle.Description()) && outcome.Failure == nil {
		outcome.Judgement = relation.Judgement{Verdict: relation.Inconclusive, Reason: "the planner does not model what the relation changes"}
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
	for _, figure := range report.Figures(stored.Check, o.Replies, o.Judgement) {
		text += fmt.Sprintf("  %-8s %s\n", figure.Name, figure.Cost)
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
		if name := strings.ToLower(entry.Name()); strings.HasSuffix(name, ".json") && !strings.HasSuffix(name, ".workload.json") && name != "summary.json" {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	if _, noSummary := os.Stat(filepath.Join(path, "summary.json")); err == nil && len(files) == 0 && noSummary != nil {
		return nil, fmt.Errorf("%s: there is no check file in it", path)
	}
	return files, err
}
