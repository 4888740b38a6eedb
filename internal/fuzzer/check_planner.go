package fuzzer

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/planfuzz/planfuzz/internal/campaign"
	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/conform"
	"github.com/planfuzz/planfuzz/internal/render"
	"github.com/planfuzz/planfuzz/internal/supervisor"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

type checkPlannerCommand struct{ plannerFlags }

func (c *checkPlannerCommand) Run(ctx context.Context, env cli.Env) error {
	config, err := c.config()
	if err != nil {
		return err
	}
	tell := func(r conform.Remark) { env.Printf("%-6s  %-11s  %s\n", r.Grade, r.Topic, render.Line(r.Text)) }
	started := time.Now()
	oracle, err := supervisor.Start(ctx, config)
	if err != nil {
		return cannotTest(ctx, err)
	}
	defer oracle.Close()
	tell(conform.Remark{Grade: conform.OK, Topic: "handshake", Text: fmt.Sprintf("it started in %.2f s", time.Since(started).Seconds())})

	trial, err := defaultTrial(oracle.Description())
	if err != nil {
		tell(conform.Remark{Grade: conform.Broken, Topic: "description", Text: err.Error()})
		return breaksProtocol("description")
	}
	trial.Oracle, trial.Tell = oracle, tell
	broken, advice, err := trial.Run(ctx)
	if len(broken) > 0 && ctx.Err() == nil {
		return breaksProtocol(broken...)
	} else if err != nil {
		return cannotTest(ctx, err)
	}
	env.Printf("\nThe plugin keeps the protocol. For a first campaign:\n")
	for _, flags := range languageFlags(advice, len(trial.Cases.Languages)) {
		words := slices.Concat(env.Self, c.replayFlags(config), flags, c.limitFlags(advice, trial.RelativeTolerance, oracle.Description()))
		env.Printf("%s\n", render.Command(words...))
	}
	return nil
}

func breaksProtocol(topics ...string) error {
	return cli.Failed.Because(fmt.Errorf("the plugin breaks the protocol: %s", strings.Join(topics, ", ")))
}

// defaultTrial asks what a campaign with no flags would.
func defaultTrial(planner *pb.Description) (*conform.Trial, error) {
	s := &setup{campaign: &campaign.Campaign{}}
	if err := new(campaignFlags).fit(s, planner); err != nil {
		return nil, err
	}
	return &conform.Trial{Cases: s.cases, Options: s.campaign.Options, RelativeTolerance: s.campaign.Tolerance.Relative}, nil
}

// languageFlags is for one campaign, or for one in each language if they need different flags.
func languageFlags(advice conform.Advice, claimed int) (campaigns [][]string) {
	alike := len(advice.Languages) == claimed && !slices.ContainsFunc(advice.Languages, func(l conform.LanguageAdvice) bool {
		return !slices.Equal(l.Without, advice.Languages[0].Without)
	})
	for _, l := range advice.Languages {
		var flags []string
		if len(l.Without) > 0 {
			flags = []string{"--without-feature", strings.Join(l.Without, ",")}
		}
		if alike {
			return [][]string{flags}
		}
		campaigns = append(campaigns, append([]string{"--language", l.Name}, flags...))
	}
	return campaigns
}

// limitFlags leave wide margins: a campaign meets far more workloads than were tried.
func (c *checkPlannerCommand) limitFlags(advice conform.Advice, tolerance float64, planner *pb.Description) (flags []string) {
	if wanted := 2 * advice.Drift; wanted > tolerance {
		flags = append(flags, "--relative-tolerance", fmt.Sprintf("%.2g", wanted))
	}
	timeout := 10 * math.Ceil(10*advice.Slowest.Seconds())
	if c.CaseTimeoutS == defaultTimeoutS {
		flags = append(flags, "--case-timeout-s", fmt.Sprint(timeout))
	}
	if advice.OneJob {
		flags = append(flags, "--jobs", "1")
	}
	if planner.GetMeasures() {
		flags = append(flags, "--confirm")
	}
	return append(flags, "--time-budget-s", fmt.Sprint(max(60, 6*timeout)))
}
