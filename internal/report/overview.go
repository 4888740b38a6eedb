package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/planfuzz/planfuzz/internal/campaign"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/report/view"
	"github.com/planfuzz/planfuzz/internal/supervisor"
)

// overview is all of the view but its findings.
func (r *Report) overview() view.Report {
	v := view.Report{
		CostUnit: r.Newest().CostUnit, WorkUnit: r.planner().GetWorkUnit(), Fuzzer: r.Version,
		Seed: r.Parts[0].Seed, Command: r.command(r.Parts[0].Seed), Cases: r.Cases, Elapsed: r.Elapsed,
		Caveats: r.caveats(), Relations: r.relations(),
	}
	for _, p := range r.Planners {
		v.Planners = append(v.Planners, view.Planner{Name: p.Name, Version: p.Version, Search: p.Search, DisabledRules: r.Options.Value.GetDisabledRules(), Command: p.Command})
	}
	for _, reason := range r.Commonest() {
		v.Reasons = append(v.Reasons, view.Reason{Text: reason, Checks: r.Reasons[reason]})
	}
	if r.Compares() {
		v.Comparison = comparison(r.Comparison)
	}
	return v
}

// command runs the same campaign on a seed, in a new folder.
func (r *Report) command(seed uint64) []string {
	return slices.Concat(r.Fuzzer, r.Args, []string{"--seed", strconv.FormatUint(seed, 10)})
}

// Missing names the shards that a merge lacks.
func (r *Report) Missing() []string {
	if !r.Merge {
		return nil
	}
	return r.Journal.Missing()
}

func (r *Report) incidents() (all []supervisor.Incident) {
	for _, build := range r.Builds {
		all = append(all, build.Incidents...)
	}
	return all
}

func (r *Report) caveats() (caveats []view.Prose) {
	add := func(applies bool, format string, args ...any) {
		if applies {
			caveats = append(caveats, view.Say(fmt.Sprintf(format, args...)))
		}
	}
	add(!r.Complete, "The campaign has not run to its end. --resume continues it.")
	add(!r.Merge && r.Parts[0].Shard.Of > 1, "This is shard %s of the campaign.", r.Parts[0].Shard)
	add(r.Missing() != nil, "Shards are missing: %s.", strings.Join(r.Missing(), "; "))
	add(r.Abandoned > 0, "The planner was still working on %s, not counted here.", view.Count(r.Abandoned, "case", "cases"))
	add(r.incidents() != nil, "%s of the planner did not recur, so no workload is blamed.", view.Count(len(r.incidents()), "failure", "failures"))
	for _, unlike := range r.Unlike {
		caveats = append(caveats, view.Say(unlike.Text+": {}.", view.Code.Of(strings.Join(unlike.Names, ", "))))
	}
	add(r.Compares() && r.Scale.Factor == 0, "So their costs are not compared: only verdicts, failures and lost plans are.")
	add(r.Scale.Factor != 0 && r.Scale.Factor != 1, "B's costs are %s times A's throughout. Other differences are measured against that.", factor(r.Scale.Factor))
	return caveats
}

func (r *Report) relations() (relations []view.Relation) {
	for _, rel := range relation.All() {
		n := r.Verdicts[rel.Name]
		row := view.Relation{Name: rel.Name, Verdicts: view.Verdicts{
			Holds: n[relation.Holds], Violated: n[relation.Violated], Inconclusive: n[relation.Inconclusive], Crashed: n[relation.Crashed],
		}}
		switch {
		case slices.Contains(r.Unsupported, rel.Name):
			row.Untested = "The planner does not model what it changes."
		case !slices.Contains(r.Relations, rel.Name):
			continue
		case row.Checks() > 0:
		case rel.Expect == relation.Reuses && !r.planner().GetPrices() && !r.planner().GetPlansApart():
			row.Untested = "No case had " + rel.Applies + ", with facts to show that reuse would pay."
		default:
			row.Untested = "No case had " + rel.Applies + "."
		}
		relations = append(relations, row)
	}
	return relations
}

// run lists the relations that were run.
func (r *Report) run() []view.Relation {
	return slices.DeleteFunc(slices.Clone(r.View.Relations), func(row view.Relation) bool { return slices.Contains(r.Unsupported, row.Name) })
}

// unusedRules is nil if the planner does not say which rules its plans use.
func (r *Report) unusedRules() (unused []string) {
	for _, rule := range r.planner().GetRules() {
		if len(r.UsedRules) > 0 && !r.UsedRules[rule.GetName()] {
			unused = append(unused, rule.GetName())
		}
	}
	return unused
}

// ranks are where the spread of cost ratios is read off.
var ranks = []struct {
	name  string
	share float64
}{{"least", 0}, {"1%", 0.01}, {"10%", 0.1}, {"median", 0.5}, {"90%", 0.9}, {"99%", 0.99}, {"greatest", 1}}

func comparison(c campaign.Comparison) *view.Comparison {
	v := &view.Comparison{Cheaper: c.Cheaper, Same: c.Same, Dearer: c.Dearer}
	total := 0
	for pair := range maps.Values(c.Costs) {
		v.Costs, total = append(v.Costs, view.CostPair(pair)), total+pair.Workloads
	}
	slices.SortFunc(v.Costs, func(p, q view.CostPair) int { return cmp.Or(cmp.Compare(p.B/p.A, q.B/q.A), cmp.Compare(p.A, q.A)) })
	below := 0
	for _, pair := range v.Costs {
		below += pair.Workloads
		for n := len(v.Spread); n < len(ranks) && float64(below) >= ranks[n].share*float64(total); n++ {
			v.Spread = append(v.Spread, view.Quantile{Name: ranks[n].name, Ratio: pair.B / pair.A})
		}
	}
	return v
}

// factor spells a ratio to three figures, and never with an exponent unless it is tiny.
func factor(ratio float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(ratio, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'g', 12, 64)
}
