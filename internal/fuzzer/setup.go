package fuzzer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/planfuzz/planfuzz/internal/campaign"
	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/generate"
	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/report"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

const (
	defaultCases             = 1000
	defaultRelativeTolerance = 0.01
	defaultAbsoluteTolerance = 1e-6
	// maxJobs is far above any machine's cores. Each job is a process.
	maxJobs = 4096
)

// A setup is a campaign being put together: first from the flags, and then from
// what the planner says of itself.
type setup struct {
	builds   []*build
	common   commonGround
	cases    generate.Config
	campaign *campaign.Campaign
	// input is nil without --seed-workload.
	input *workload.Input
	// unsupported relations are not run, because the planner does not model them.
	unsupported []*relation.Relation
	args        []string
	writer      report.Writer
}

// setUp checks all that can be checked before a planner is started.
func (c *campaignFlags) setUp(env cli.Env, builds []*build, started time.Time) (s *setup, err error) {
	s = &setup{
		builds: builds,
		cases:  generate.Config{Seed: c.Seed},
		campaign: &campaign.Campaign{
			Seed: c.Seed, Shard: c.Shard, Started: started, Jobs: runtime.GOMAXPROCS(0), MaxShrinkAttempts: c.MaxShrinkAttempts, Confirm: c.Confirm,
		},
		args: env.Args,
	}
	for _, b := range builds {
		if err := b.configure(); err != nil {
			return nil, err
		}
	}
	for _, read := range []func(*setup) error{c.readLimits, c.readRelations, c.readGeneration, c.checkOut, c.readSeeds} {
		if err := read(s); err != nil {
			return nil, err
		}
	}
	s.writer, err = c.writer(env)
	return s, err
}

func (s *setup) oracles() (oracles campaign.Oracles) {
	for _, b := range s.builds {
		oracles = append(oracles, b.oracle)
	}
	return oracles
}

func (s *setup) close() {
	for _, b := range s.builds {
		if b.oracle != nil {
			b.oracle.Close()
		}
	}
	if s.writer.Folder != nil {
		s.writer.Folder.Close()
	}
}

func (c *campaignFlags) readLimits(s *setup) (err error) {
	switch {
	case c.Cases != nil && *c.Cases < 1:
		return errors.New("--cases: must be at least 1")
	case c.Jobs != nil && (*c.Jobs < 1 || *c.Jobs > maxJobs):
		return fmt.Errorf("--jobs: must be from 1 to %d", maxJobs)
	case c.MaxShrinkAttempts < 0:
		return errors.New("--max-shrink-attempts: must not be negative")
	case !isTolerance(c.RelativeTolerance):
		return errors.New("--relative-tolerance: must be a finite number, and not negative")
	case !isTolerance(c.AbsoluteTolerance):
		return errors.New("--absolute-tolerance: must be a finite number, and not negative")
	}
	if c.Jobs != nil {
		s.campaign.Jobs = *c.Jobs
	}
	if c.Cases != nil || c.TimeBudgetS == nil {
		s.campaign.Cases = *cmp.Or(c.Cases, new(defaultCases))
	}
	if c.TimeBudgetS != nil {
		s.campaign.Budget, err = seconds("--time-budget-s", *c.TimeBudgetS)
	}
	return err
}

func isTolerance(x *float64) bool { return x == nil || *x >= 0 && !math.IsInf(*x, 1) }

func (c *campaignFlags) readRelations(s *setup) error {
	wanted, err := relationsNamed("--relations", c.Relations)
	if err != nil {
		return err
	}
	skipped, err := relationsNamed("--skip-relations", c.SkipRelations)
	if err != nil {
		return err
	}
	s.campaign.Relations = slices.DeleteFunc(relation.All(), func(r *relation.Relation) bool {
		return wanted != nil && !slices.Contains(wanted, r) || slices.Contains(skipped, r)
	})
	if len(s.campaign.Relations) == 0 {
		return errors.New("--skip-relations: no relation is left")
	}
	return nil
}

func relationsNamed(flag string, names []string) (relations []*relation.Relation, err error) {
	for _, name := range names {
		r, err := relation.Named(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", flag, err)
		}
		relations = append(relations, r)
	}
	return relations, nil
}

func (c *campaignFlags) readGeneration(s *setup) error {
	without, err := lang.ParseFeatures(c.WithoutFeature)
	if err != nil {
		return fmt.Errorf("--without-feature: %w", err)
	}
	s.cases.Features = lang.AllFeatures &^ without
	switch strings.ToLower(c.Language) {
	case "":
		s.cases.Languages = []pb.Language{pb.Language_LANGUAGE_PROMQL, pb.Language_LANGUAGE_SQL}
	case "promql":
		s.cases.Languages = []pb.Language{pb.Language_LANGUAGE_PROMQL}
	case "sql":
		s.cases.Languages = []pb.Language{pb.Language_LANGUAGE_SQL}
	default:
		return fmt.Errorf("--language: %q is neither promql nor sql", c.Language)
	}
	return nil
}

// fit narrows the campaign to what the planner says that it can do.
func (c *campaignFlags) fit(s *setup, planner *pb.Description, env cli.Env) (err error) {
	if s.campaign.Options, err = c.options(planner); err != nil {
		return err
	}
	if c.Search == "" && s.common.defaultsDiffer {
		s.campaign.Options.Search = ""
	}
	if err := c.fitCases(s, planner); err != nil {
		return err
	}
	if !isTolerance(planner.RelativeTolerance) || !isTolerance(planner.AbsoluteTolerance) {
		return cli.CannotTest.Because(errors.New("the planner describes a tolerance that is negative or not finite"))
	}
	s.campaign.Tolerance = relation.Tolerance{
		Relative: *cmp.Or(c.RelativeTolerance, planner.RelativeTolerance, new(defaultRelativeTolerance)),
		Absolute: *cmp.Or(c.AbsoluteTolerance, planner.AbsoluteTolerance, new(defaultAbsoluteTolerance)),
	}
	s.campaign.Relations = slices.DeleteFunc(s.campaign.Relations, func(r *relation.Relation) bool {
		if !r.Supports(planner) {
			s.unsupported = append(s.unsupported, r)
		}
		return !r.Supports(planner)
	})
	if len(s.campaign.Relations) == 0 {
		return cli.CannotTest.Because(errors.New("the planner does not model what any of the relations changes"))
	}
	if c.Confirm && !planner.GetMeasures() {
		env.Warn("--confirm: the planner cannot execute, so no violation will be confirmed")
	}
	s.campaign.Planner = planner
	c.remark(s, env)
	return nil
}

// remark says on standard error what will not be tested as the user might expect.
func (c *campaignFlags) remark(s *setup, env cli.Env) {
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
	options := &pb.Options{Search: c.Search, DisabledRules: c.DisableRule, IgnoreAccuracyGuarantees: c.IgnoreAccuracyGuarantees}
	if searches := planner.GetSearches(); c.Search == "" && len(searches) > 0 {
		options.Search = searches[0]
	} else if c.Search != "" && !slices.Contains(searches, c.Search) {
		return nil, fmt.Errorf("--search: unknown search %q; the planner has %s", c.Search, listed(searches))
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
	return options, nil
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

func (c *campaignFlags) fitCases(s *setup, planner *pb.Description) error {
	if err := c.fitSeeds(s, planner); err != nil {
		return err
	}
	s.cases.Languages = slices.DeleteFunc(s.cases.Languages, func(l pb.Language) bool { return !slices.Contains(planner.GetLanguages(), l) })
	switch {
	case len(s.cases.Languages) > 0:
	case c.Language != "":
		return fmt.Errorf("--language: the planner does not take %s", c.Language)
	case len(s.builds) > 1:
		return cli.CannotTest.Because(errors.New("the builds have no language with data in common"))
	default:
		return cli.CannotTest.Because(errors.New("the planner's description names no language"))
	}
	lacks, err := lang.ParseFeatures(planner.GetLacksFeatures())
	if err != nil {
		return cli.CannotTest.Because(fmt.Errorf("in the planner's description: %w", err))
	}
	if s.cases.Features &^= lacks; planner.GetDialect() != pb.Dialect_DIALECT_POSTGRESQL {
		s.cases.Features &^= lang.GeneralSQL
	}
	for feature, fact := range featureFacts {
		if !slices.Contains(planner.GetModels(), fact) {
			s.cases.Features &^= feature
		}
	}
	s.cases.Sources = slices.Concat(s.cases.Sources, workload.OwnSources(planner))
	s.cases.OneQuery = planner.GetPlansApart()
	if s.campaign.Generator = generate.New(s.cases); s.cases.Seeds != nil && s.campaign.Generator.SeedQueries() == 0 {
		return errors.New("--seed-workload: no query is in a language that --language and the planner allow")
	}
	return nil
}
