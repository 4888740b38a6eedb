package finding

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/trial"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Change is empty outside a comparison.
func (v *Violation) Change() trial.Change {
	if v.Outcome.Contrast == nil {
		return ""
	}
	return v.Outcome.Contrast.Change
}

// In is empty outside a comparison.
func (v *Violation) In() trial.Aspect {
	if v.Outcome.Contrast == nil {
		return ""
	}
	return v.Outcome.Contrast.In
}

// Moved returns the worse and the better build's replies for the workload that
// they differ on the most.
func (v *Violation) Moved() (worse, better *pb.Reply) {
	c := v.Outcome.Contrast
	return c.Moved.Reply(v.Outcome.Replies), c.Moved.Reply(c.Better)
}

func (v *Violation) contrastWidth() int {
	width, _ := slices.BinarySearch(gapRatios, v.Outcome.Contrast.Ratio)
	return width
}

// differsLike keeps a wide difference in cost from wearing down to the tolerance,
// where any small change between the builds would do.
func (v *Violation) differsLike(other *Violation) bool {
	return other.Change() == v.Change() && other.In() == v.In() && (v.In() != trial.InCost || other.contrastWidth() >= v.contrastWidth())
}

// findIdentity moves a difference between estimates to an identity whose verdict it
// changes. That says what one build knows and the other does not.
func (e Examiner) findIdentity(ctx context.Context, f *Finding) error {
	if f.In() != trial.InCost || !f.Minimal || f.Outcome.Evidence != relation.Likely {
		return nil
	}
	var checks []*relation.Check
	for _, r := range e.Relations {
		checks = append(checks, relation.Recipe{Relation: r, Choice: f.Choice}.DeriveAll(f.Case.Parsed, e.Description())...)
	}
	checks = slices.DeleteFunc(checks, func(c *relation.Check) bool { return c.Identity.From == "" })
	outcomes, err := e.Try(ctx, nil, checks)
	if err != nil {
		return err
	}
	change := f.Change()
	for i, o := range outcomes {
		if _, o = e.Fault(checks[i], o); o.Contrast == nil || o.Failure != nil {
			continue
		}
		if c := o.Contrast; c.In == trial.InVerdict && c.Change == change && c.Moved == trial.Base && f.In() == trial.InCost {
			f.Relation, f.Check, f.Outcome = checks[i].Relation, checks[i], o
		}
	}
	return nil
}

// A Suspect is a rule or an operator of the planner.
type Suspect struct {
	Rule     string `json:"rule,omitempty"`
	Operator string `json:"operator,omitempty"`
}

// findSuspects names the rules that the worse build does without, or else the
// operators in which the plans differ.
func (e Examiner) findSuspects(ctx context.Context, f *Finding) (err error) {
	if f.In() == trial.InScale || f.Diagnosis == SearchMiss || f.Check.Estimated {
		return nil
	}
	if f.Suspects, err = e.missedRules(ctx, f); len(f.Suspects) == 0 && f.In() == trial.InCost {
		worse, better := f.Moved()
		f.Suspects = changedOperators(worse.GetPlan(), better.GetPlan())
	}
	return err
}

// missedRules returns those without which the better build does as the worse does.
func (e Examiner) missedRules(ctx context.Context, f *Finding) (suspects []Suspect, err error) {
	contrast := f.Outcome.Contrast
	worse, better := e.Ranked(contrast.Change)
	w, options := contrast.Moved.Workload(f.Check), cmp.Or(contrast.Moved.Options(f.Check), &pb.Options{})
	without := func(rules ...string) *pb.Options {
		return &pb.Options{Search: options.GetSearch(), DisabledRules: append(rules, options.GetDisabledRules()...), ListRules: true}
	}
	dear, errWorse := worse.Plan(ctx, w, without())
	cheap, errBetter := better.Plan(ctx, w, without())
	if err := errors.Join(errWorse, errBetter); err != nil || contrast.Ratio <= 1 {
		return nil, err
	}
	var each []*pb.Options
	for _, rule := range cheap[0].Reply.GetUsedRules() {
		if !slices.Contains(dear[0].Reply.GetUsedRules(), rule) {
			each = append(each, without(rule))
		}
	}
	results, err := better.Plan(ctx, w, each...)
	for i, result := range results {
		// Another change may lie on top of it, so most of the gap will do.
		rise := trial.CostAcross(result.Reply) / cheap[0].Reply.GetCost()
		if share := math.Log(rise) / math.Log(contrast.Ratio); rise == contrast.Ratio || math.Abs(share-1) < 0.25 {
			suspects = append(suspects, Suspect{Rule: each[i].GetDisabledRules()[0]})
		}
	}
	return suspects, err
}

// changedOperators returns those that only one plan has, or if there are none, the
// one whose cost differs the most.
func changedOperators(worse, better *pb.Plan) (suspects []Suspect) {
	costs := func(plan *pb.Plan) map[string]float64 {
		total := map[string]float64{}
		for _, node := range plan.GetNodes() {
			total[node.GetOperator()] += node.GetCost()
		}
		return total
	}
	dear, cheap := costs(worse), costs(better)
	if len(dear) == 0 || len(cheap) == 0 {
		return nil
	}
	both := maps.Clone(dear)
	maps.Copy(both, cheap)
	operators := slices.Sorted(maps.Keys(both))
	for _, operator := range operators {
		_, inDear := dear[operator]
		if _, inCheap := cheap[operator]; inDear != inCheap {
			suspects = append(suspects, Suspect{Operator: operator})
		}
	}
	if suspects != nil {
		return suspects
	}
	return []Suspect{{Operator: slices.MaxFunc(operators, func(a, b string) int { return cmp.Compare(dear[a]-cheap[a], dear[b]-cheap[b]) })}}
}

// nameCulprits explains the samples by few suspects: the commonest takes all that
// have it, and so on with the rest.
func nameCulprits(samples []*Finding) {
	type charge struct {
		change trial.Change
		Suspect
	}
	for open := slices.Clone(samples); ; {
		counts := map[charge]int{}
		for _, f := range open {
			for _, suspect := range f.Suspects {
				counts[charge{f.Change(), suspect}]++
			}
		}
		if len(counts) == 0 {
			return
		}
		top := slices.MinFunc(slices.Collect(maps.Keys(counts)), func(a, b charge) int {
			return cmp.Or(counts[b]-counts[a], cmp.Compare(a.change, b.change), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Operator, b.Operator))
		})
		open = slices.DeleteFunc(open, func(f *Finding) bool {
			if f.Change() == top.change && slices.Contains(f.Suspects, top.Suspect) {
				f.Culprit = top.Suspect
			}
			return f.Culprit != Suspect{}
		})
	}
}

// identifyByCause gives a difference whose cause is known an id that does not depend
// on its example.
func (f *Finding) identifyByCause() {
	switch {
	case f.In() == trial.InScale:
		f.ID, f.Others = hash(string(f.Change()), string(trial.InScale)), nil
	case f.Culprit.Rule != "":
		f.ID = hash(string(f.Change()), "rule", f.Culprit.Rule)
	case f.Change() != "" && f.Diagnosis == SearchMiss:
		f.ID = hash(string(f.Change()), string(SearchMiss))
	}
}

// confirmChange executes, on each build, the workload that they differ on.
func (e Examiner) confirmChange(ctx context.Context, f *Finding) error {
	if !e.Confirm || !e.Description().GetMeasures() || f.losesPlan() {
		return nil
	}
	moved, measured := f.Outcome.Contrast.Moved, &pb.Reply{Status: pb.Status_STATUS_PLANNED}
	worse, better := e.Ranked(f.Change())
	for _, build := range []trial.Court{worse, better} {
		side, err := build.Time(ctx, moved.Workload(f.Check), moved.Options(f.Check))
		if side == nil {
			return err
		}
		measured.Measurements = append(measured.Measurements, side)
	}
	f.Outcome.Replies.Measured = measured
	// The builds' units may differ, so the costs only say which is to be the better.
	faster, lessWork := relation.Saves(relation.Replies{Base: &pb.Reply{Cost: 1}, Related: &pb.Reply{}, Measured: measured})
	if f.Confirmed = faster || lessWork; f.Confirmed {
		f.Outcome.Evidence = relation.Proven
	}
	return nil
}
