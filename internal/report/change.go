package report

import (
	"fmt"
	"math"
	"regexp"

	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/report/view"
	"github.com/planfuzz/planfuzz/internal/trial"
)

// describeChange fills in what is particular to a difference between two builds.
func (r *Report) describeChange(v *view.Finding, f *finding.Finding) {
	contrast := f.Outcome.Contrast
	worse, better := trial.Ranked(f.Change(), "A", "B")
	v.Change, v.VerdictChanged = view.Change(f.Change()), f.In() == trial.InVerdict && f.Outcome.Failure == nil
	if f.In() == trial.InVerdict {
		v.Title = joinSome(map[trial.Change]string{trial.Regression: "New in B", trial.Improvement: "Fixed in B"}[f.Change()], ruleOnB(f)) + ": " + miss(f)
		v.Story = append([]view.Prose{view.Say(fmt.Sprintf("This check fails on build %s, and not on %s. What follows is about %[1]s.", worse, better))}, r.story(f)...)
	} else {
		v.Title, v.Story = r.costTitle(f), []view.Prose{append(r.costClaim(f), r.diagnosis(f)...)}
	}
	if rule := f.Culprit.Rule; rule != "" {
		has, lacks := better, worse
		if f.Culprit.Harms {
			has, lacks = lacks, has
		}
		v.Story = append(v.Story, view.Say(fmt.Sprintf("The rule {} makes the difference: with it switched off, %s does as %s does.", has, lacks), view.Code.Of(rule)))
	}
	if f.Gathers > 0 {
		v.Title = fmt.Sprintf("%s in %d rarer ways", directions[f.Change()], f.Gathers)
		v.Story = append([]view.Prose{view.Say("These differences may each have a cause of their own. One is shown in full, and all are among the other examples.")}, v.Story...)
	}
	a, b := trial.ByBuild(f.Change(), f.Outcome, trial.Outcome{Replies: contrast.Better})
	for build, o := range []trial.Outcome{a, b} {
		for _, cost := range Costs(f.Check, o) {
			cost.Name += ", " + buildNames[build]
			v.Costs = append(v.Costs, cost)
		}
	}
	for _, side := range trial.Sides {
		if side != contrast.Moved && side.Workload(f.Check) != nil {
			v.Sides = append(v.Sides, on(worse, r.side(f.Check, side, side.Reply(f.Outcome.Replies))))
		}
	}
	for build, o := range []trial.Outcome{a, b} {
		v.Sides = append(v.Sides, on(buildNames[build], r.side(f.Check, contrast.Moved, contrast.Moved.Reply(o.Replies))))
	}
	if pair, runs := v.Sides[len(v.Sides)-2:], runs(f); runs != nil {
		pair[0].Run, pair[1].Run = trial.ByBuild(f.Change(), runs[0], runs[1])
	}
	if f.Check.Related == nil {
		v.Sides[0].Name, v.Sides[1].Name = "A", "B"
	}
}

var (
	buildNames = []string{"A", "B"}
	directions = map[trial.Change]string{trial.Regression: "B is dearer", trial.Improvement: "B is cheaper"}
)

func on(build string, side view.Side) view.Side {
	side.Name += ", on " + build
	return side
}

// plainName is what a title may quote of a planner's words: titles are not escaped.
var plainName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*([ _-][A-Za-z0-9]+){0,8}$`)

// ruleOnB says what B does about the rule that makes a difference, or is "".
func ruleOnB(f *finding.Finding) string {
	switch rule := f.Culprit.Rule; {
	case !plainName.MatchString(rule):
		return ""
	case f.Culprit.Harms == (f.Change() == trial.Regression):
		return "with the rule " + rule
	default:
		return "without the rule " + rule
	}
}

func (r *Report) costTitle(f *finding.Finding) string {
	title := directions[f.Change()]
	switch {
	case f.In() == trial.InScale:
		return title + " throughout: its costs are " + factor(r.Scale.Factor) + " times A's"
	case math.IsInf(f.Outcome.Excess, 1):
		title = map[trial.Change]string{trial.Regression: "B loses a plan", trial.Improvement: "B gains a plan"}[f.Change()]
	}
	switch {
	case f.Diagnosis == finding.SearchMiss:
		return title + " by the luck of its search"
	case ruleOnB(f) != "":
		return title + " " + ruleOnB(f)
	case f.Culprit.Identity != "":
		return title + " on one form of " + f.Culprit.Identity
	case plainName.MatchString(f.Culprit.Operator):
		return title + " where the plans differ in " + f.Culprit.Operator
	}
	return title + " on a workload of " + view.Count(f.Queries(), "query", "queries")
}

func (r *Report) costClaim(f *finding.Finding) view.Prose {
	worse, better := trial.Ranked(f.Change(), "A", "B")
	switch {
	case f.In() == trial.InScale:
		return view.Say("The builds name the same unit, yet nearly every workload's cost has changed by this one factor. This is the smallest.")
	case math.IsInf(f.Outcome.Excess, 1):
		return view.Say(fmt.Sprintf("Build %s has a plan for this workload, and %s has none.", better, worse))
	case math.IsInf(f.Outcome.Contrast.Ratio, 1):
		return view.Say(fmt.Sprintf("This workload costs nothing on build %s, and something on %s.", better, worse))
	}
	return view.Say(fmt.Sprintf("This workload costs %s times as much on build %s as on %s.", factor(f.Outcome.Contrast.Ratio), worse, better))
}
