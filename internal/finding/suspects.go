package finding

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/planfuzz/planfuzz/internal/trial"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Suspect is a rule, an identity or an operator that may account for a difference
// between two builds.
type Suspect struct {
	Rule string `json:"rule,omitzero"`
	// Harms is set if it is the worse build that has the rule.
	Harms    bool   `json:"harms,omitzero"`
	Identity string `json:"identity,omitzero"`
	Operator string `json:"operator,omitzero"`
}

// findSuspects names the rules that make the difference, or else the identity whose
// verdict changed, or else the operators in which the plans differ.
func (e Examiner) findSuspects(ctx context.Context, f *Finding) error {
	if f.In() == trial.InScale || f.Diagnosis == SearchMiss || f.Outcome.Contrast.Ratio <= 1 {
		f.Suspects = nil
		return nil
	}
	rules, err := e.decidingRules(ctx, f)
	switch identity, _ := f.estimateCause(); {
	case len(rules) > 0:
		f.Suspects = rules
	case identity != "":
		f.Suspects = []Suspect{{Identity: identity}}
	case f.In() == trial.InCost:
		worse, better := f.Moved()
		f.Suspects = append(f.Suspects, changedOperators(worse.GetPlan(), better.GetPlan())...)
	}
	return err
}

// A testimony is what one build makes of the workload that two differ on.
type testimony struct {
	trial.Court
	cost float64
	// used are the rules that its plan says it relies on.
	used []string
}

// candidates leaves out the rules that the other build's plan relies on. Estimates
// often swing to the other's plan when any operator is switched off, so there a rule
// must also be said to be used, or be one that only this build has.
func (t testimony) candidates(other testimony, estimates bool) (rules []string) {
	for _, rule := range t.Oracle.Description().GetRules() {
		name := rule.GetName()
		isShared := slices.ContainsFunc(t.Description().GetRules(), func(r *pb.Rule) bool { return r.GetName() == name })
		if !slices.Contains(other.used, name) && (!estimates || !isShared || slices.Contains(t.used, name)) {
			rules = append(rules, name)
		}
	}
	return rules
}

// decidingRules returns the rules without which one build does as the other does.
func (e Examiner) decidingRules(ctx context.Context, f *Finding) (suspects []Suspect, err error) {
	contrast := f.Outcome.Contrast
	w, options := contrast.Moved.Workload(f.Check), contrast.Moved.Options(f.Check)
	without := func(rules ...string) *pb.Options {
		return &pb.Options{Search: options.GetSearch(), DisabledRules: append(rules, options.GetDisabledRules()...), ListRules: true}
	}
	worse, better := e.Ranked(contrast.Change)
	dear, errWorse := testify(ctx, worse, w, without())
	cheap, errBetter := testify(ctx, better, w, without())
	if err := errors.Join(errWorse, errBetter); err != nil {
		return nil, err
	}
	for i, pair := range [][2]testimony{{cheap, dear}, {dear, cheap}} {
		own, other, harms := pair[0], pair[1], i == 1
		rules := own.candidates(other, f.betweenEstimates())
		var each []*pb.Options
		for _, rule := range rules {
			each = append(each, without(rule))
		}
		results, err := own.Plan(ctx, w, each...)
		if err != nil {
			return nil, err
		}
		for n, result := range results {
			ratio := trial.CostAcross(result.Reply) / own.cost
			if harms {
				ratio = 1 / ratio
			}
			// Another change may lie on top of it, so most of the gap will do.
			if ratio == contrast.Ratio || math.Abs(math.Log(ratio)/math.Log(contrast.Ratio)-1) < 0.25 {
				suspects = append(suspects, Suspect{Rule: rules[n], Harms: harms})
			}
		}
	}
	return suspects, nil
}

func testify(ctx context.Context, build trial.Court, w *pb.Workload, options *pb.Options) (testimony, error) {
	results, err := build.Plan(ctx, w, options)
	if err != nil {
		return testimony{}, err
	}
	return testimony{build, trial.CostAcross(results[0].Reply), results[0].Reply.GetUsedRules()}, nil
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
