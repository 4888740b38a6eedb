package proof

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A claim is that a derivation over some queries answers another.
type claim struct {
	queries    []*pb.Query
	derivation *pb.Derivation
	added      *pb.Query
}

func (c claim) String() string {
	var text strings.Builder
	for _, input := range c.derivation.GetInputs() {
		fmt.Fprintf(&text, "from %v\n", c.queries[input.GetQuery()])
	}
	return fmt.Sprintf("%sby %v\nto %v", &text, c.derivation, c.added)
}

// try returns the derived answer and the engine's own, at the last evaluation of q′.
func (c claim) try(e engine, now time.Time) (derived, own answer, err error) {
	at := lastEvaluation(c.added, now)
	in := interpreter{engine: e, tap: c.derivation.GetTap(), operator: e.outermost(c.added.GetText())}
	in.order, _ = e.ranking(c.added.GetText())
	for _, source := range c.derivation.GetInputs() {
		q := c.queries[source.GetQuery()]
		interval := time.Duration(q.GetIntervalMs()) * time.Millisecond
		in.inputs = append(in.inputs, input{cmp.Or(source.GetSite(), q.GetText()), lastEvaluation(q, at), interval})
	}
	derived, err = in.follow(c.derivation.GetSteps())
	return derived, e.run(c.added.GetText(), at), err
}

// An input is a site, and when it was last evaluated.
type input struct {
	site     string
	at       time.Time
	interval time.Duration
}

// An interpreter follows a derivation. Of q′ it knows only the outermost operator.
type interpreter struct {
	engine   engine
	inputs   []input
	tap      pb.Tap
	operator operator
	order    ranking
}

func (in interpreter) follow(steps []*pb.Step) (answer, error) {
	switch {
	case in.tap == pb.Tap_TAP_RESULT && len(in.inputs) == 1:
		return in.fromResult(steps)
	case in.tap == pb.Tap_TAP_STATE && len(in.inputs) > 0:
		s, err := in.state()
		if err != nil {
			return nil, err
		}
		return s.follow(steps)
	case in.tap == pb.Tap_TAP_PANES && len(in.inputs) == 1 && len(steps) > 0:
		s, err := in.panes(time.Duration(steps[0].GetWindow().GetWindowMs()) * time.Millisecond)
		if err != nil {
			return nil, err
		}
		return s.follow(steps[1:])
	}
	return nil, fmt.Errorf("cannot follow %v of %d inputs", in.tap, len(in.inputs))
}

// state merges the states of the inputs.
func (in interpreter) state() (state, error) {
	s := state{aggregation: in.engine.aggregation(in.inputs[0].site)}
	for _, input := range in.inputs {
		if in.engine.aggregation(input.site) != s.aggregation {
			return state{}, errors.New("the inputs keep different states")
		}
		s.observations = append(s.observations, in.engine.values(input.site, input.at)...)
	}
	s.inner = statistic{} // the engine has taken it
	return s, nil
}

// panes merges the input's newest panes into a window. Those beyond the input's own
// window come from what it saw at earlier times.
func (in interpreter) panes(window time.Duration) (state, error) {
	input := in.inputs[0]
	s := state{aggregation: in.engine.aggregation(input.site)}
	width := gcd(s.window, input.interval)
	if s.window == 0 || window == 0 || window%width != 0 {
		return state{}, fmt.Errorf("panes of %v out of %v cannot make up %v", width, s.window, window)
	}
	panes := map[time.Duration][]observation{}
	for back := time.Duration(0); back < window; back += s.window {
		for _, o := range in.engine.samples(input.site, input.at.Add(-back)) {
			o.age += back
			panes[o.age/width] = append(panes[o.age/width], o)
		}
	}
	for n := range window / width {
		s.observations = append(s.observations, panes[n]...)
	}
	s.window = window
	return s, nil
}

func gcd(a, b time.Duration) time.Duration {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func (s state) follow(steps []*pb.Step) (a answer, err error) {
	for _, step := range steps {
		switch step := step.GetStep().(type) {
		case *pb.Step_Filter:
			s.observations = slices.DeleteFunc(slices.Clone(s.observations), func(o observation) bool {
				return o.group.Get(step.Filter.GetKey()) != step.Filter.GetValue()
			})
		case *pb.Step_Regroup:
			s = s.regroup(step.Regroup.GetDroppedKey())
		case *pb.Step_Estimate:
			if s.outer, err = estimate(s.outer, step.Estimate); err != nil {
				return nil, err
			}
		default:
			return nil, fmt.Errorf("a state cannot take the step %v", step)
		}
	}
	return s.result()
}

func (s state) regroup(key string) state {
	s.keys, s.observations = s.keys-1, slices.Clone(s.observations)
	for i, o := range s.observations {
		s.observations[i].group = drop(o.group, key)
	}
	return s
}

// estimate refuses what a real accumulator would not hold, though every value is at hand here.
func estimate(held statistic, e *pb.Estimate) (statistic, error) {
	name := map[pb.Statistic]string{
		pb.Statistic_STATISTIC_SUM:     "sum",
		pb.Statistic_STATISTIC_COUNT:   "count",
		pb.Statistic_STATISTIC_AVERAGE: "avg",
	}[e.GetStatistic()]
	switch {
	case e.GetStatistic() == pb.Statistic_STATISTIC_QUANTILE && strings.HasSuffix(held.name, "quantile"):
		return statistic{held.name, e.GetRank()}, nil
	case name != "" && slices.Contains([]string{"avg", "stdvar", "stddev", "stddev_samp"}, held.name):
		return statistic{name: name}, nil
	}
	return statistic{}, fmt.Errorf("the state of %s does not hold %v", held.name, e.GetStatistic())
}

func (in interpreter) fromResult(steps []*pb.Step) (a answer, err error) {
	site := in.inputs[0].site
	a = in.engine.run(site, in.inputs[0].at)
	for _, step := range steps {
		switch step := step.GetStep().(type) {
		case *pb.Step_Filter:
			a = slices.DeleteFunc(a, func(r row) bool { return r.keys.Get(step.Filter.GetKey()) != step.Filter.GetValue() })
		case *pb.Step_Regroup:
			a, err = a.asState(rollUp(in.engine.aggregation(site))).regroup(step.Regroup.GetDroppedKey()).result()
		case *pb.Step_Cut:
			by, _ := in.engine.ranking(site)
			a = by.first(int(step.Cut.GetK()), a)
		case *pb.Step_Scale:
			a = a.times(step.Scale.GetFactor())
		case *pb.Step_Apply:
			a, err = in.apply(step.Apply.GetOperator(), a)
		default:
			err = fmt.Errorf("a result cannot take the step %v", step)
		}
		if err != nil {
			return nil, err
		}
	}
	return a, nil
}

// rollUp is how a site's results are aggregated again, be that right or wrong:
// counts are summed, and any other statistic is taken once more.
func rollUp(a aggregation) aggregation {
	if a.inner = (statistic{}); strings.HasPrefix(a.outer.name, "count") {
		a.outer.name = "sum"
	}
	return a
}

func (in interpreter) apply(kind pb.Operator, a answer) (answer, error) {
	switch op := in.operator; {
	case kind != op.kind:
	case kind == pb.Operator_OPERATOR_TOP_K:
		return in.order.first(int(op.constant), a), nil
	case kind == pb.Operator_OPERATOR_AGGREGATE:
		total := ranking{}.ranks(a) // just the values
		return total.asState(aggregation{outer: statistic{name: op.name}}).result()
	case op.name == "*":
		return a.times(op.constant), nil
	case op.name == ">":
		return slices.DeleteFunc(a, func(r row) bool { return r.values[0].null || cmp.Compare(r.values[0].value, op.constant) <= 0 }), nil
	}
	return nil, fmt.Errorf("cannot apply %v when the outermost operator is %+v", kind, in.operator)
}

func (a answer) asState(how aggregation) state {
	s := state{aggregation: how}
	for _, r := range a {
		s.observations = append(s.observations, observation{group: r.keys, number: r.values[0]})
	}
	return s
}

func (a answer) times(factor float64) (scaled answer) {
	for _, r := range a {
		scaled = append(scaled, row{r.keys, []number{{r.values[0].value * factor, r.values[0].null}}})
	}
	return scaled
}
