package memo

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/planfuzz/planfuzz/internal/planner/algebra"
	"github.com/planfuzz/planfuzz/internal/planner/cost"
)

// Validate checks a finished plan: that it answers each query, at its times and
// within its accuracy and latency, and that its steps' costs add up to total.
//
// It trusts neither the searches nor the rules. It starts from what each query asks
// for, and follows the plan down, asking of each step whether it has that.
func Validate(roots []*Step, queries []Query, setting Setting, total float64) error {
	if len(roots) != len(queries) {
		return fmt.Errorf("it answers %d queries of %d", len(roots), len(queries))
	}
	sum, latency := 0.0, map[*Step]float64{}
	walk(roots, func(s *Step) {
		sum, latency[s] = sum+s.cost, s.finish(latency)
	})
	if math.Abs(sum-total) > 1e-9*total {
		return fmt.Errorf("its steps cost %g, and not %g", sum, total)
	}
	checked := map[need]bool{}
	for i, q := range queries {
		if latency[roots[i]] > q.Deadline*(1+1e-9) {
			return fmt.Errorf("query %d takes %g ms of its %g", i+1, latency[roots[i]], q.Deadline)
		}
		if err := (asked{setting: &setting, checked: checked, times: q.Schedule, sweep: q.Sweep, target: q.Target}).result(roots[i], q.Expr); err != nil {
			return fmt.Errorf("query %d: %w", i+1, err)
		}
	}
	return nil
}

// finish works a step's latency out from its cost, given that of its inputs.
func (s *Step) finish(latency map[*Step]float64) float64 {
	own, slowest, all := s.cost*s.view.Schedule.Period.Seconds(), 0.0, 0.0
	for _, input := range s.inputs {
		slowest, all = max(slowest, latency[input]), all+latency[input]
	}
	switch s.operator {
	case opKeep:
		return s.latency // its cost is partly memory, and it has no schedule
	case opKeepPoints:
		return slowest
	case opUnion:
		return own + all
	default:
		return own + slowest
	}
}

// asked is what a reader needs of a step.
type asked struct {
	setting *Setting
	checked map[need]bool
	times   algebra.Schedule
	sweep   algebra.Sweep
	target  algebra.Accuracy
	// For states and below: the statistic, and the rows and groups that it is of.
	of        *algebra.Expr
	selection algebra.Selection
	keys      algebra.Keys
	// k is set if the reader is a top-k that reads a sketch.
	k int
}

// A need is all that decides whether a state's own inputs will do. Thousands of
// queries may read one state, and it is checked once for each.
type need struct {
	step   *Step
	stat   algebra.Measure
	target algebra.Accuracy
	k      int
}

func (s *Step) lacks(what string) error {
	return fmt.Errorf("%s: %s: it lacks %s", s.operator, s.detail(), what)
}

// runsAt checks a step's times, and makes them what is asked of its inputs.
func (a *asked) runsAt(s *Step, l layer, sweep algebra.Sweep) error {
	own := s.view.Schedule
	if s.key.layer != l || s.key.sweep != sweep || a.times.Period%own.Period != 0 || (a.times.Phase-own.Phase)%own.Period != 0 {
		return s.lacks("the form or the evaluation times that its reader needs")
	}
	a.times = own
	return nil
}

func (a asked) result(s *Step, e *algebra.Expr) error {
	if err := a.runsAt(s, resultLayer, a.sweep); err != nil {
		return err
	}
	if s.key.of != e.ResultID || s.view.K < e.K {
		return s.lacks("the expression that its reader needs")
	}
	switch s.operator {
	case opRead, opCut:
		return a.result(s.inputs[0], e)
	case opKeepPoints:
		if !a.setting.RetainsResults || e.Anchored {
			return s.lacks("leave to keep results")
		}
		a.times, a.sweep = a.sweep.Times(a.times), algebra.Sweep{}
		return a.result(s.inputs[0], e)
	case opTopK, opStep:
		return a.inputs(s, e)
	default:
		if e.Op == algebra.OpTopK {
			a.k, a.target, e = e.K, a.target.Share(e), e.Inputs[0]
		}
		a.of, a.selection, a.keys = e, selectionOf(e), e.Keys
		return a.state(s.inputs[0], false)
	}
}

func (a asked) inputs(s *Step, e *algebra.Expr) error {
	if len(s.inputs) != len(e.Inputs) {
		return s.lacks("an input")
	}
	a.target = a.target.Share(e)
	for i, input := range e.Inputs {
		below := a
		if i == 0 {
			below.sweep = a.sweep.Nest(e.Step.Sweep)
		}
		if err := below.result(s.inputs[i], input); err != nil {
			return err
		}
	}
	return nil
}

// holds checks that s has the rows and groups that are asked for. Unless the reader
// merges groups, it must have no others.
func (a asked) holds(s *Step, merges bool) error {
	have := &s.view
	if !a.selection.Within(have.Selection) {
		return s.lacks("some of the rows")
	}
	if slices.ContainsFunc(a.selection, func(c algebra.Constraint) bool {
		return !have.Keys.Has(c.Label) && !c.Equal(have.Selection.On(c.Label))
	}) {
		return s.lacks("a label that its reader filters by")
	}
	wanted, held := a.selection.Unpinned(a.keys), a.selection.Unpinned(have.Keys)
	if !wanted.Within(held) || !merges && !held.Within(wanted) {
		return s.lacks("the groups that its reader needs")
	}
	if column := a.of.Stat.Column; column != "" && !have.Columns.Has(column) {
		return s.lacks("the column " + column)
	}
	return nil
}

// summarizes checks that a state or a pane is of the right values, and accurate enough.
func (a asked) summarizes(s *Step) error {
	e, share := a.of, a.target.Share(a.of)
	matches := s.key.of == e.StateID || e.Unscaled != nil && s.key.of == e.Unscaled.StateID
	accurate := s.key.summary == cost.ExactSummary(e.Stat.State)
	switch {
	case s.key.grain == ofPool:
		matches = e.Pools() && s.key.of == e.Raw().StateID
	case s.key.grain == ofTotals:
		matches = a.k > 0 && s.view.K >= a.k && s.key.of == algebra.TopK(e, algebra.Keys{}, algebra.Largest, a.k).StateID
		accurate = !a.target.Exact() && s.view.Accuracy.Meets(a.target) && a.setting.Catalog.NeverNegative(e.Raw())
	case s.key.summary == cost.KLL:
		accurate = e.Stat.State == algebra.Ranks && s.view.Size >= cost.KLLSize(share)
	case s.key.summary == cost.HyperLogLog:
		accurate = e.Stat.State == algebra.Members && s.view.Size >= cost.HyperLogLogSize(share)
	}
	if !matches || !accurate {
		return s.lacks("the statistic, or the accuracy, that its reader needs")
	}
	return nil
}

func (a asked) state(s *Step, merges bool) error {
	if err := errors.Join(a.runsAt(s, stateLayer, a.sweep), a.summarizes(s), a.holds(s, merges)); err != nil {
		return err
	}
	raw := a.of.Raw()
	if raw != nil && s.key.window != raw.Scan.Window {
		return s.lacks("the window " + raw.Scan.Window.String())
	}
	n := need{s, a.of.Stat, a.target, a.k}
	if a.checked[n] {
		return nil
	}
	a.checked[n], a.selection, a.keys = true, s.view.Selection, s.view.Keys
	switch from := s.inputs[0]; {
	case s.operator == opUnion:
		return a.halves(s)
	case s.operator == opMergePanes:
		return a.panes(from)
	case s.operator != opAggregate:
		return a.state(from, s.operator == opRollUp && !perSeries(a.of))
	case raw == nil:
		return a.inputs(s, a.of)
	case a.of == raw:
		return a.rows(from)
	default:
		a.target, a.of, a.keys = a.target.Share(a.of), raw, raw.Keys
		return a.state(from, false)
	}
}

func (a asked) halves(s *Step) error {
	whole, left, right := a.selection, s.inputs[0].view.Selection, s.inputs[1].view.Selection
	for _, c := range whole {
		l, r := left.On(c.Label).Values, right.On(c.Label).Values
		if len(l) == 0 || len(l)+len(r) != len(c.Values) || !slices.Equal(l.Union(r), c.Values) {
			continue
		}
		first, second := a, a
		first.selection, second.selection = whole.Replace(c.Only(l)), whole.Replace(c.Only(r))
		return errors.Join(first.state(s.inputs[0], false), second.state(s.inputs[1], false))
	}
	return s.lacks("inputs that split its rows in two")
}

func (a asked) panes(s *Step) error {
	scan, pane := &a.of.Raw().Scan, s.view.Pane
	if s.key.layer != panesLayer || !s.key.summary.Bounded() || scan.Anchored || scan.Offset < 0 {
		return s.lacks("a form that panes can hold")
	}
	if s.operator == opKeep && (!a.setting.RetainsRaw || !a.setting.RetainsResults) {
		return s.lacks("leave to scan raw data and keep results")
	}
	timeless := scan.Window == 0 && scan.Offset == 0 && a.sweep.Span == 0
	edges := []algebra.Millis{scan.Window, scan.Offset, a.times.Period, a.times.Phase, a.sweep.Step, a.sweep.Phase}
	if !timeless && (pane == 0 || s.view.Window < scan.Window+a.sweep.Span || slices.ContainsFunc(edges, func(t algebra.Millis) bool { return t%pane != 0 })) {
		return s.lacks("panes that make up each window")
	}
	return errors.Join(a.summarizes(s), a.holds(s, !perSeries(a.of)))
}

func (a asked) rows(s *Step) error {
	scan := &a.of.Scan
	if err := a.runsAt(s, rowsLayer, algebra.Sweep{}); err != nil {
		return err
	}
	wholeTable := scan.Table && scan.Window == 0
	if !a.setting.RetainsRaw || s.key.of != a.of.RowsID || !wholeTable && s.view.Window < scan.Window+a.sweep.Span {
		return s.lacks("the raw data that its reader needs")
	}
	return a.holds(s, true)
}
