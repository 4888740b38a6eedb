package fuzzer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/generate"
	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// prepare starts the planners, and fits the campaign to them.
func (c *campaignFlags) prepare(ctx context.Context, env cli.Env, s *setup) error {
	inBudget, cancel := s.campaign.Limit(ctx)
	defer cancel()
	s.files = plannerFiles(s.builds)
	if err := eachBuild(s.builds, func(b *build) error { return b.start(inBudget) }); err != nil {
		return cannotTest(ctx, err)
	}
	planner := s.builds[0].oracle.Description()
	if len(s.builds) > 1 {
		s.common = inCommon(planner, s.builds[1].oracle.Description())
		planner = s.common.Description
	}
	if err := cmp.Or(c.fit(s, planner), s.fitRelations()); err != nil {
		return err
	}
	c.remark(s, env)
	if err := s.preflight(inBudget); err != nil {
		return cannotTest(ctx, err)
	}
	return nil
}

// preflight gets a first cost from each build, and the scale between two.
func (s *setup) preflight(ctx context.Context) error {
	err := eachBuild(s.builds, func(b *build) error { return s.campaign.Preflight(ctx, b.oracle) })
	if err == nil && len(s.builds) > 1 && !s.common.dataDiffers {
		s.campaign.Scale, err = s.campaign.Calibrate(ctx, s.oracles())
	}
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("before the planner gave its first answer, %w", context.Cause(ctx))
	}
	return err
}

// fit narrows the campaign to what the planner says that it can do.
func (c *campaignFlags) fit(s *setup, planner *pb.Description) (err error) {
	s.campaign.Planner = planner
	if s.campaign.Options, err = c.options(planner); err != nil {
		return err
	}
	if c.Search == "" && s.common.defaultsDiffer {
		s.campaign.Options.Search = ""
	}
	if s.campaign.Tolerance, err = c.tolerance(planner); err != nil {
		return err
	}
	return c.fitCases(s, planner)
}

func (s *setup) fitRelations() error {
	s.campaign.Relations = slices.DeleteFunc(s.campaign.Relations, func(r *relation.Relation) bool {
		supported := r.Supports(s.campaign.Planner)
		if !supported {
			s.unsupported = append(s.unsupported, r)
		}
		return !supported
	})
	if len(s.campaign.Relations) == 0 {
		return cli.CannotTest.Because(errors.New("the planner does not model what any of the relations changes"))
	}
	return nil
}

func (c *campaignFlags) tolerance(planner *pb.Description) (relation.Tolerance, error) {
	if !isTolerance(planner.RelativeTolerance) || !isTolerance(planner.AbsoluteTolerance) {
		return relation.Tolerance{}, cli.CannotTest.Because(errors.New("the planner describes a tolerance that is negative or not finite"))
	}
	return relation.Tolerance{
		Relative: *cmp.Or(c.RelativeTolerance, planner.RelativeTolerance, new(defaultRelativeTolerance)),
		Absolute: *cmp.Or(c.AbsoluteTolerance, planner.AbsoluteTolerance, new(defaultAbsoluteTolerance)),
	}, nil
}

// remark says on standard error what will not be tested as the user might expect.
func (c *campaignFlags) remark(s *setup, env cli.Env) {
	if c.Confirm && !s.campaign.Planner.GetMeasures() {
		env.Warn("--confirm: the planner cannot execute, so no violation will be confirmed")
	}
	if x := c.RelativeTolerance; x != nil && *x >= 1 {
		env.Warn(fmt.Sprintf("--relative-tolerance: %g is %g%%, which hides most violations; %g is %[1]g%%", *x, *x*100, *x/100))
	}
	if input := s.input; input != nil {
		for _, line := range append(input.Remarks(), input.Account()) {
			env.Warn(line)
		}
		if n := s.campaign.Generator.SeedQueries(); s.campaign.Cases > 0 && s.campaign.Cases < n {
			env.Warn(fmt.Sprintf("it takes --cases %d to check every query as written", n))
		}
	}
	for _, r := range s.unsupported {
		if len(c.Relations) > 0 {
			env.Warn(r.Name + " is left out: the planner does not model what it changes")
		}
	}
}

func (c *campaignFlags) options(planner *pb.Description) (*pb.Options, error) {
	if c.Search != "" && !slices.Contains(planner.GetSearches(), c.Search) {
		return nil, fmt.Errorf("--search: unknown search %q; the planner has %s", c.Search, listed(planner.GetSearches()))
	}
	var rules []string
	for _, r := range planner.GetRules() {
		rules = append(rules, r.GetName())
	}
	for _, name := range c.DisableRule {
		if !slices.Contains(rules, name) {
			return nil, fmt.Errorf("--disable-rule: unknown rule %q; the planner has %s", name, listed(rules))
		}
	}
	return &pb.Options{Search: cmp.Or(c.Search, defaultSearch(planner)), DisabledRules: c.DisableRule, IgnoreAccuracyGuarantees: c.IgnoreAccuracyGuarantees}, nil
}

func listed(names []string) string { return cmp.Or(strings.Join(names, ", "), "none") }

// featureFacts says which fact a planner must model for a feature to mean anything.
var featureFacts = map[lang.Features]pb.Fact{
	lang.Approximation:   pb.Fact_FACT_ACCURACY,
	lang.LatencyBounds:   pb.Fact_FACT_LATENCY,
	lang.Phases:          pb.Fact_FACT_INTERVALS,
	lang.NoRawRetention:  pb.Fact_FACT_RAW_RETENTION,
	lang.ResultRetention: pb.Fact_FACT_RESULT_RETENTION,
}

// featuresOf returns those that can be asked of a planner.
func featuresOf(planner *pb.Description) (lang.Features, error) {
	lacks, err := lang.ParseFeatures(planner.GetLacksFeatures())
	if err != nil {
		return 0, cli.CannotTest.Because(fmt.Errorf("in the planner's description: %w", err))
	}
	if planner.GetDialect() != pb.Dialect_DIALECT_POSTGRESQL {
		lacks |= lang.GeneralSQL
	}
	for feature, fact := range featureFacts {
		if !slices.Contains(planner.GetModels(), fact) {
			lacks |= feature
		}
	}
	return lang.AllFeatures &^ lacks, nil
}

func (c *campaignFlags) fitLanguages(s *setup, planner *pb.Description) error {
	s.cases.Languages = slices.DeleteFunc(c.Language.allowed(), func(l pb.Language) bool { return !slices.Contains(planner.GetLanguages(), l) })
	switch {
	case len(s.cases.Languages) > 0:
		return nil
	case c.Language != anyLanguage:
		return fmt.Errorf("--language: the planner does not take %s", c.Language)
	case len(s.builds) > 1:
		return cli.CannotTest.Because(errors.New("the builds have no language with data in common"))
	default:
		return cli.CannotTest.Because(errors.New("the planner's description names no language"))
	}
}

func (c *campaignFlags) fitCases(s *setup, planner *pb.Description) error {
	features, err := featuresOf(planner)
	if err := cmp.Or(c.fitSeeds(s, planner), c.fitLanguages(s, planner), err); err != nil {
		return err
	}
	s.cases.Features = features &^ s.without
	s.cases.Sources = slices.Concat(s.cases.Sources, workload.OwnSources(planner))
	s.cases.OneQuery = planner.GetPlansApart()
	if s.campaign.Generator = generate.New(s.cases); s.cases.Seeds != nil && s.campaign.Generator.SeedQueries() == 0 {
		return errors.New("--seed-workload: no query is in a language that --language and the planner allow")
	}
	return nil
}
