package planner

import (
	"testing"

	"github.com/planfuzz/planfuzz/internal/planner/rule"
	"github.com/planfuzz/planfuzz/internal/render"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

const (
	result = pb.Tap_TAP_RESULT
	state  = pb.Tap_TAP_STATE
	panes  = pb.Tap_TAP_PANES
)

func filter(key, value string) *pb.Step {
	return &pb.Step{Step: &pb.Step_Filter{Filter: &pb.Filter{Key: key, Value: value}}}
}

func drop(key string) *pb.Step {
	return &pb.Step{Step: &pb.Step_Regroup{Regroup: &pb.Regroup{DroppedKey: key}}}
}

func window(ms uint64) *pb.Step {
	return &pb.Step{Step: &pb.Step_Window{Window: &pb.Window{WindowMs: ms}}}
}

func cut(k uint32) *pb.Step { return &pb.Step{Step: &pb.Step_Cut{Cut: &pb.Cut{K: k}}} }

func estimate(statistic pb.Statistic, rank float64) *pb.Step {
	return &pb.Step{Step: &pb.Step_Estimate{Estimate: &pb.Estimate{Statistic: statistic, Rank: rank}}}
}

// A claim is that a query follows from all the queries of a base.
type claim struct {
	base  []string
	query string
	tap   pb.Tap
	steps []*pb.Step
}

func claimed(base, query string, tap pb.Tap, steps ...*pb.Step) claim {
	return claim{[]string{base}, query, tap, steps}
}

func (c claim) price(t *testing.T, p *Planner, base *pb.PlanTask) *pb.Reply {
	t.Helper()
	d := &pb.Derivation{Tap: c.tap, Steps: c.steps}
	for i := range c.base {
		d.Inputs = append(d.Inputs, &pb.Input{Query: uint32(i)})
	}
	reply, err := p.Price(t.Context(), &pb.PriceTask{Base: base, Query: parseQuery(c.query), Derivation: d})
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

// With the rules off the planner cannot find these, but must price them the same.
func TestPriceNeedsNoRule(t *testing.T) {
	var sharing []string
	for _, r := range rule.All() {
		if r.Kind == pb.RuleKind_RULE_KIND_SHARING {
			sharing = append(sharing, r.Name)
		}
	}
	p := newPlanner(t)
	for _, c := range []claim{
		claimed(`sum(x)`, `sum(x) :: every=30s eps=0.1`, result),
		claimed(`avg by (zone, pod) (x)`, `avg by (pod) (x{zone="a"})`, result, filter("zone", "a"), drop("zone")),
		claimed(`avg by (zone, pod) (x)`, `count by (pod) (x)`, state, drop("zone"), estimate(pb.Statistic_STATISTIC_COUNT, 0)),
		claimed(`histogram_quantile(0.9, rate(x[5m]))`, `histogram_quantile(0.5, rate(x[5m]))`, state, estimate(pb.Statistic_STATISTIC_QUANTILE, 0.5)),
		claimed(`sum(sum_over_time(x[10m]))`, `sum(sum_over_time(x[5m]))`, panes, window(300_000)),
		claimed(`sum(sum_over_time(x[5m]))`, `sum(sum_over_time(x[10m]))`, panes, window(600_000)),
		claimed(`max(rate(x[5m]))`, `max(increase(x[5m]))`, result, &pb.Step{Step: &pb.Step_Scale{Scale: &pb.Scale{Factor: 300}}}),
		claimed(`max_over_time(sum by (zone) (x)[1h:1m])`, `max_over_time(sum by (zone) (x{zone="a"})[1h:1m])`, result, filter("zone", "a")),
		claimed(`avg_over_time((x / y)[1h:1m])`, `count_over_time((x / y)[1h:1m])`, state, estimate(pb.Statistic_STATISTIC_COUNT, 0)),
		claimed(`topk(10, x)`, `topk(3, x)`, result, cut(3)),
		{[]string{`SELECT max(v) FROM t WHERE zone = 'a'`, `SELECT max(v) FROM t WHERE zone = 'b'`}, `SELECT max(v) FROM t WHERE zone IN ('a', 'b')`, result, nil},
	} {
		optimum := mustPlan(t, p, taskOf(append(c.base, c.query)...))
		base := taskOf(c.base...)
		base.Options.DisabledRules = sharing
		if got := c.price(t, p, base); render.Cost(got.GetCost()) != render.Cost(optimum.GetCost()) || got.GetStatus() != pb.Status_STATUS_PLANNED {
			t.Errorf("%s: got %v, want a cost of %g", c.query, got, optimum.GetCost())
		}
	}
}

func TestPriceAddsThePanesThatAWindowNeeds(t *testing.T) {
	p, c := newPlanner(t), claimed(`rate(x[10m])`, `rate(x[5m])`, panes, window(300_000))
	noRaw := taskOf(c.query)
	noRaw.Workload.DiscardsRawData = true
	want := mustPlan(t, p, taskOf(c.base...)).GetCost() + mustPlan(t, p, noRaw).GetCost()
	if got := c.price(t, p, taskOf(c.base...)); render.Cost(got.GetCost()) != render.Cost(want) {
		t.Errorf("got %v, want a cost of %g", got, want)
	}
}

// '01' is 1 in a column of numbers, so these halves overlap.
func TestOddlySpelledNumbersAreNotTakenAsDisjoint(t *testing.T) {
	c := claim{[]string{`SELECT sum(v) FROM t WHERE shop = '01'`, `SELECT sum(v) FROM t WHERE shop = 1`}, `SELECT sum(v) FROM t WHERE shop IN ('01', 1)`, result, nil}
	for kind, want := range map[pb.ColumnType]pb.Status{
		pb.ColumnType_COLUMN_TYPE_INTEGER: pb.Status_STATUS_UNSUPPORTED,
		pb.ColumnType_COLUMN_TYPE_STRING:  pb.Status_STATUS_PLANNED,
	} {
		base := taskOf(c.base...)
		base.Workload.Sources[2].Columns[2].Type = kind
		if got := c.price(t, newPlanner(t), base); got.GetStatus() != want {
			t.Errorf("%v: got %v", kind, got)
		}
	}
}
