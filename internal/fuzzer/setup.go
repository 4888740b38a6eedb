package fuzzer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/planfuzz/planfuzz/internal/campaign"
	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/generate"
	"github.com/planfuzz/planfuzz/internal/journal"
	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/report"
	"github.com/planfuzz/planfuzz/internal/workload"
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
	// files are as they were before the planners started.
	files journal.Files
	// without are the features that the user leaves out.
	without lang.Features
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
	for _, read := range []func(*setup) error{c.readLimits, c.readRelations, c.readFeatures, c.checkOut, c.readSeeds} {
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

func (c *campaignFlags) readFeatures(s *setup) (err error) {
	if s.without, err = lang.ParseFeatures(c.WithoutFeature); err != nil {
		return fmt.Errorf("--without-feature: %w", err)
	}
	return nil
}
