// Package witness checks that a derivation gives a query's answer. It follows
// the steps on the meaning of the inputs, and uses none of the planner's rules.
package witness

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/planfuzz/planfuzz/internal/planner/algebra"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Check returns why d, applied to inputs, is not known to give want, or else nil.
func Check(inputs []*algebra.Expr, d *pb.Derivation, want *algebra.Expr) (err error) {
	if d.GetTap() == pb.Tap_TAP_UNSPECIFIED {
		return errors.New("the derivation has no tap")
	}
	var e *algebra.Expr
	switch len(inputs) {
	case 1:
		e = inputs[0]
	case 2:
		e, err = union(inputs[0], inputs[1], d.GetTap())
	default:
		err = errors.New("a derivation has one or two inputs")
	}
	for _, step := range d.GetSteps() {
		if err == nil {
			e, err = follow(e, step, d.GetTap(), want)
		}
	}
	if err == nil && e.ID != want.ID {
		return errors.New("the steps do not lead to the query")
	}
	return err
}

func follow(e *algebra.Expr, step *pb.Step, tap pb.Tap, want *algebra.Expr) (*algebra.Expr, error) {
	// A subquery keeps its series apart, so what holds at each of its points holds for it.
	if e.Step.Sweep.Step > 0 && (step.GetFilter() != nil || step.GetScale() != nil && linear(e.Step.Over)) {
		inner, err := follow(e.Inputs[0], step, tap, want)
		if err != nil {
			return nil, err
		}
		return algebra.Apply(e.Step, inner), nil
	}
	switch s := step.GetStep().(type) {
	case *pb.Step_Filter:
		return filter(e, s.Filter)
	case *pb.Step_Regroup:
		return regroup(e, s.Regroup.GetDroppedKey(), tap)
	case *pb.Step_Window:
		return window(e, algebra.Millis(s.Window.GetWindowMs()), tap)
	case *pb.Step_Estimate:
		return estimate(e, s.Estimate, tap)
	case *pb.Step_Cut:
		return cut(e, int(s.Cut.GetK()))
	case *pb.Step_Scale:
		return scale(e, s.Scale.GetFactor())
	case *pb.Step_Apply:
		return apply(e, s.Apply.GetOperator(), want)
	}
	return nil, errors.New("a step is of an unknown kind")
}

func filter(e *algebra.Expr, f *pb.Filter) (*algebra.Expr, error) {
	if e.Raw() == nil || !e.Keys.Has(f.GetKey()) {
		return nil, errors.New("a filter needs a key that the input keeps from its source")
	}
	scan := e.Raw().Scan
	scan.Selection = scan.Selection.And(algebra.OneOf(f.GetKey(), f.GetValue()))
	return withScan(e, scan), nil
}

func regroup(e *algebra.Expr, dropped string, tap pb.Tap) (*algebra.Expr, error) {
	if !groups(e) || !e.Keys.Has(dropped) {
		return nil, errors.New("only a key of an aggregation can be dropped")
	}
	pinned := e.Raw() != nil && e.Raw().Scan.Selection.On(dropped).Pinned()
	if !pinned && !merges(e, tap) {
		return nil, fmt.Errorf("%s cannot be merged from finer values", e.Stat.Name)
	}
	keys, counts := e.Keys.Drop(dropped), e.Stat.Name == algebra.Count || e.Stat.State == algebra.Members
	if e.Scan.Table && counts && tap == pb.Tap_TAP_RESULT && len(keys.Labels) == 0 {
		return nil, errors.New("with no groups, a count is 0 where the sum of their values is NULL")
	}
	return withGrouping(e, keys, e.Stat), nil
}

// groups reports whether e aggregates across series or rows.
func groups(e *algebra.Expr) bool {
	return e.Op == algebra.OpAggregate || e.Op == algebra.OpSummarize && e.Scan.Table
}

func merges(e *algebra.Expr, tap pb.Tap) bool { return tap != pb.Tap_TAP_RESULT || e.Stat.RollsUp() }

func window(e *algebra.Expr, window algebra.Millis, tap pb.Tap) (*algebra.Expr, error) {
	if tap != pb.Tap_TAP_PANES || e.Raw() == nil || e.Raw().Scan.Window == 0 {
		return nil, errors.New("another window needs the panes of a windowed input")
	}
	scan := e.Raw().Scan
	scan.Window = window
	return withScan(e, scan), nil
}

var measures = map[pb.Statistic]algebra.Measure{
	pb.Statistic_STATISTIC_SUM:      {State: algebra.Moments, Name: algebra.Sum},
	pb.Statistic_STATISTIC_COUNT:    {State: algebra.Moments, Name: algebra.Count},
	pb.Statistic_STATISTIC_AVERAGE:  {State: algebra.Moments, Name: algebra.Average},
	pb.Statistic_STATISTIC_QUANTILE: {State: algebra.Ranks, Name: algebra.Quantile},
}

func estimate(e *algebra.Expr, step *pb.Estimate, tap pb.Tap) (*algebra.Expr, error) {
	stat, known := measures[step.GetStatistic()]
	switch {
	case !known || tap == pb.Tap_TAP_RESULT:
	case stat.State == algebra.Ranks && strings.HasPrefix(e.Step.Name, "histogram_quantile(") && len(e.Inputs) == 1:
		ranked := e.Step
		ranked.Name = "histogram_quantile(" + strconv.FormatFloat(step.GetRank(), 'g', -1, 64) + ", _)"
		return algebra.Apply(ranked, e.Inputs...), nil
	case e.Step.Sweep.Step > 0 && e.Step.Over.State == stat.State:
		stat.Rank = step.GetRank()
		return algebra.OverTime(e.Inputs[0], e.Step.Sweep, stat), nil
	case (e.Op == algebra.OpSummarize || e.Op == algebra.OpAggregate) && e.Stat.State == stat.State:
		if stat.Column = e.Stat.Column; stat.State == algebra.Ranks {
			stat.Name, stat.Rank = e.Stat.Name, step.GetRank()
		}
		return withGrouping(e, e.Keys, stat), nil
	}
	return nil, errors.New("a statistic needs a state that holds it")
}

func cut(e *algebra.Expr, k int) (*algebra.Expr, error) {
	if e.Op != algebra.OpTopK || k > e.K {
		return nil, errors.New("a cut needs a top-k with a k that is at least as large")
	}
	return algebra.TopK(e.Inputs[0], e.Keys, e.Step.Name, k), nil
}

// linear statistics commute with a positive factor.
func linear(stat algebra.Measure) bool {
	return slices.Contains([]string{algebra.Sum, algebra.Average, algebra.Min, algebra.Max, algebra.Quantile}, stat.Name)
}

func scale(e *algebra.Expr, factor float64) (*algebra.Expr, error) {
	raw := e.Raw()
	if raw == nil || e != raw && !linear(e.Stat) {
		return nil, errors.New("only rates and increases, and their sums, averages, extremes and quantiles, can be scaled")
	}
	stat, seconds := raw.Stat, raw.Scan.Window.Seconds()
	switch {
	case stat.Name == algebra.Rate && math.Abs(factor/seconds-1) < 1e-9:
		stat.Name = algebra.Increase
	case stat.Name == algebra.Increase && math.Abs(factor*seconds-1) < 1e-9:
		stat.Name = algebra.Rate
	default:
		return nil, errors.New("the factor does not turn a rate into an increase, or back")
	}
	return withRaw(e, algebra.Summarize(raw.Scan, raw.Keys, stat)), nil
}

var applied = map[pb.Operator]algebra.Op{
	pb.Operator_OPERATOR_TOP_K:      algebra.OpTopK,
	pb.Operator_OPERATOR_AGGREGATE:  algebra.OpAggregate,
	pb.Operator_OPERATOR_ARITHMETIC: algebra.OpStep,
	pb.Operator_OPERATOR_COMPARISON: algebra.OpStep,
}

func apply(e *algebra.Expr, operator pb.Operator, want *algebra.Expr) (*algebra.Expr, error) {
	if op, known := applied[operator]; !known || want.Op != op || len(want.Inputs) != 1 || want.Inputs[0].ID != e.ID || want.Step.Sweep.Step > 0 {
		return nil, errors.New("the query is not that operator around the input")
	}
	return want, nil
}

func union(a, b *algebra.Expr, tap pb.Tap) (*algebra.Expr, error) {
	if !groups(a) || a.Raw() == nil || b.Raw() == nil || !merges(a, tap) {
		return nil, errors.New("a union needs two aggregations whose states or values merge")
	}
	scan := a.Raw().Scan
	for _, c := range scan.Selection {
		other := b.Raw().Scan.Selection.On(c.Label)
		if !c.Finite || !other.Finite || slices.ContainsFunc(c.Values, other.Values.Has) {
			continue
		}
		over := func(values algebra.Names) *algebra.Expr {
			changed := scan
			changed.Selection = scan.Selection.Replace(c.Only(values))
			return withScan(a, changed)
		}
		if over(other.Values).ID == b.ID {
			return over(c.Values.Union(other.Values)), nil
		}
	}
	return nil, errors.New("a union needs inputs that differ only in selecting disjoint values of one label")
}

func withScan(e *algebra.Expr, scan algebra.Scan) *algebra.Expr {
	return withRaw(e, algebra.Summarize(scan, e.Raw().Keys, e.Raw().Stat))
}

func withRaw(e, raw *algebra.Expr) *algebra.Expr {
	if e.Op == algebra.OpSummarize {
		return raw
	}
	return algebra.Aggregate(raw, e.Keys, e.Stat)
}

func withGrouping(e *algebra.Expr, keys algebra.Keys, stat algebra.Measure) *algebra.Expr {
	if e.Op == algebra.OpSummarize {
		return algebra.Summarize(e.Scan, keys, stat)
	}
	return algebra.Aggregate(e.Inputs[0], keys, stat)
}
