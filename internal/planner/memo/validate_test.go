package memo

import (
	"strings"
	"testing"

	"github.com/planfuzz/planfuzz/internal/planner/algebra"
	"github.com/planfuzz/planfuzz/internal/planner/cost"
	"github.com/planfuzz/planfuzz/internal/planner/lower"
	"github.com/planfuzz/planfuzz/internal/planner/search"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A sample is a valid plan for one query: a result, a state of groups, a state of
// series, and under that panes or rows.
type sample struct {
	result, groups, series, leaf *Step
	query                        Query
	setting                      Setting
	total                        float64
}

func exprOf(t *testing.T, text string) *algebra.Expr {
	t.Helper()
	q, err := lower.Lower(pb.Language_LANGUAGE_PROMQL, text)
	if err != nil {
		t.Fatal(err)
	}
	return q.Expr
}

func newSample(t *testing.T, raw bool) *sample {
	s := &sample{setting: Setting{Catalog: cost.NewCatalog(), RetainsRaw: raw}, query: Query{
		Expr:     exprOf(t, `max by (zone) (quantile_over_time(0.9, x{job="a"}[5m]))`),
		Schedule: algebra.Schedule{Period: 60_000},
		Target:   algebra.Accuracy{Epsilon: 0.01, Delta: 0.01},
		Deadline: 60_000,
	}}
	solution, err := New().Solve(s.setting, []Query{s.query}, search.Legacy)
	if err != nil {
		t.Fatal(err)
	}
	s.result, s.total = solution.Steps()[0], solution.Cost
	s.groups = s.result.inputs[0]
	s.series = s.groups.inputs[0]
	s.leaf = s.series.inputs[0]
	return s
}

func (s *sample) validate() error {
	return Validate([]*Step{s.result}, []Query{s.query}, s.setting, s.total)
}

func TestValidatorCatchesEachKindOfFault(t *testing.T) {
	for _, test := range []struct {
		raw   bool
		fault func(*sample)
		want  string
	}{
		{true, func(s *sample) { s.total *= 1.001 }, "its steps cost"},
		{true, func(s *sample) { s.query.Deadline = 0.001 }, "query 1 takes"},
		{true, func(s *sample) { s.query.Expr = exprOf(t, `x`) }, "the expression"},
		{true, func(s *sample) { s.query.Schedule.Phase = 1000 }, "evaluation times"},
		{true, func(s *sample) { s.leaf.view.Schedule.Period *= 2 }, "evaluation times"},
		{true, func(s *sample) { s.groups.view.Keys = algebra.Keys{} }, "the groups"},
		{true, func(s *sample) { s.groups.view.Keys = s.groups.view.Keys.Add("pod") }, "the groups"},
		{true, func(s *sample) { s.groups.view.Selection = nil }, "a label that its reader filters by"},
		{true, func(s *sample) { s.leaf.view.Selection = s.leaf.view.Selection.And(algebra.NoneOf("pod", "b")) }, "some of the rows"},
		{true, func(s *sample) { s.series.key.window /= 5 }, "the window"},
		{true, func(s *sample) { s.leaf.view.Window /= 5 }, "the raw data"},
		{true, func(s *sample) { s.setting.RetainsRaw = false }, "the raw data"},
		{false, func(s *sample) { s.query.Target = algebra.Accuracy{} }, "the accuracy"},
		{false, func(s *sample) { s.leaf.view.Size-- }, "the accuracy"},
		{false, func(s *sample) { s.leaf.view.Pane = 100_000 }, "panes that make up"},
		{false, func(s *sample) { s.leaf.view.Window /= 5 }, "panes that make up"},
		{false, func(s *sample) { s.leaf.operator = opKeep }, "leave to scan"},
	} {
		s := newSample(t, test.raw)
		if err := s.validate(); err != nil {
			t.Fatal(err)
		}
		if test.fault(s); s.validate() == nil || !strings.Contains(s.validate().Error(), test.want) {
			t.Errorf("got %v, want %q", s.validate(), test.want)
		}
	}
}
