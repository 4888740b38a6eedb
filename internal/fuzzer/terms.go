package fuzzer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/journal"
	"github.com/planfuzz/planfuzz/internal/jsonfile"
	"github.com/planfuzz/planfuzz/internal/redact"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/render"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// terms is what the journal keeps of a campaign that has been set up.
func (c *campaignFlags) terms(s *setup) journal.Terms {
	planner := proto.CloneOf(s.campaign.Planner)
	planner.Sources = nil
	t := journal.Terms{
		Parts: []journal.Part{{Seed: c.Seed, Shard: c.Shard, Settings: c.caseSettings(s)}}, Judging: c.judgingSettings(s),
		Description: jsonfile.Of(planner), Options: jsonfile.Of(s.campaign.Options), Tolerance: s.campaign.Tolerance,
		Scale: s.campaign.Scale, Confirm: c.Confirm, Relations: names(s.campaign.Relations), Unsupported: names(s.unsupported),
		Unlike: s.common.unlike, Args: repeatable(s.args), Files: s.files,
	}
	for _, b := range s.builds {
		d := b.oracle.Description()
		p := journal.Planner{Name: d.GetName(), Version: d.GetVersion(), Search: cmp.Or(c.Search, defaultSearch(d)), CostUnit: d.GetCostUnit(), ReplayFlags: b.flags.replayFlags(b.config)}
		if b.flags.Planner != nil {
			p.Command = p.ReplayFlags[1]
		}
		t.Planners = append(t.Planners, p)
	}
	if in := s.input; in != nil {
		t.Input = journal.Input{Usable: in.Usable, Skipped: len(in.Skipped), Remarks: append(in.Remarks(), in.Account())}
	}
	return t
}

func names(relations []*relation.Relation) (names []string) {
	for _, r := range relations {
		names = append(names, r.Name)
	}
	return names
}

// repeatable returns the arguments without those that tie them to one run.
func repeatable(args []string) (kept []string) {
	for i := 0; i < len(args); i++ {
		switch flag, _, hasValue := strings.Cut(args[i], "="); {
		case flag == "--resume":
		case !slices.Contains([]string{"--out", "--seed", "--shard"}, flag):
			kept = append(kept, args[i])
		case !hasValue:
			i++
		}
	}
	return redact.Command(kept)
}

func setting[T any](name string, value T) journal.Setting {
	return journal.Setting{Name: name, Value: fmt.Sprint(value)}
}

func listSetting(name string, values []string) journal.Setting {
	return setting(name, strings.Join(slices.Compact(slices.Sorted(slices.Values(values))), ","))
}

// judgingSettings knows a planner by what it is, and not by where it is installed.
func (c *campaignFlags) judgingSettings(s *setup) []journal.Setting {
	settings := []journal.Setting{setting("the number of planners", len(s.builds)), programSetting("the fuzzer's build", s.builds[0].flags.builtIn)}
	for _, b := range s.builds {
		d, planner := b.oracle.Description(), "the planner ("+b.flag+")"
		settings = append(settings,
			setting(planner, d.GetName()+" "+d.GetVersion()),
			setting(planner+" in its arguments", render.Command(redact.Command(b.config.Command)[min(1, len(b.config.Command)):]...)),
			programSetting(planner+" in its executable", b.config.Command),
			digest(planner+" in its description or data", d),
		)
	}
	return append(settings,
		setting("--search", s.campaign.Options.GetSearch()),
		listSetting("--disable-rule", c.DisableRule),
		setting("--ignore-accuracy-guarantees", c.IgnoreAccuracyGuarantees),
		setting("--relative-tolerance", s.campaign.Tolerance.Relative),
		setting("--absolute-tolerance", s.campaign.Tolerance.Absolute),
		setting("--confirm", c.Confirm),
	)
}

func (c *campaignFlags) caseSettings(s *setup) []journal.Setting {
	seeds := []*pb.Workload{{Sources: s.cases.Sources}}
	for _, w := range s.cases.Seeds {
		seeds = append(seeds, w.Workload)
	}
	return []journal.Setting{
		setting("--cases", s.campaign.Cases),
		setting("--time-budget-s", s.campaign.Budget.Seconds()),
		listSetting("--relations or --skip-relations", names(s.campaign.Relations)),
		setting("--language", c.Language),
		listSetting("--without-feature", c.WithoutFeature),
		digest("what is read from --seed-workload, --table or --facts", seeds...),
		setting("--max-shrink-attempts", c.MaxShrinkAttempts),
		setting("--case-timeout-s", s.builds[0].flags.CaseTimeoutS),
		setting("--max-memory-mb", s.builds[0].flags.MaxMemoryMB),
	}
}

func digest[M proto.Message](name string, messages ...M) journal.Setting {
	sum := xxhash.New()
	for _, m := range messages {
		wire, _ := proto.MarshalOptions{Deterministic: true}.Marshal(m) // one that fails cannot be planned either
		_, _ = sum.Write(wire)
	}
	return journal.Setting{Name: name, Value: fmt.Sprintf("%x", sum.Sum64()), Digest: true}
}

// programSetting stands for a command's executable. A service has none.
func programSetting(name string, command []string) journal.Setting {
	return journal.Setting{Name: name, Value: fileDigest(cmp.Or(command...)), Digest: true}
}
