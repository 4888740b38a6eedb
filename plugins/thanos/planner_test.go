package main

import (
	"fmt"
	"slices"
	"testing"

	"github.com/prometheus/prometheus/promql"
	"github.com/thanos-io/promql-engine/logicalplan"
	"google.golang.org/protobuf/proto"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

func taskOf(options *pb.Options, texts ...string) *pb.PlanTask {
	task := &pb.PlanTask{Workload: &pb.Workload{}, Options: options}
	for _, text := range texts {
		task.Workload.Queries = append(task.Workload.Queries, &pb.Query{Text: text, Language: pb.Language_LANGUAGE_PROMQL})
	}
	return task
}

func plan(tb testing.TB, p *planner, task *pb.PlanTask) *pb.Reply {
	tb.Helper()
	reply, err := p.Plan(tb.Context(), task)
	if err != nil || reply.GetStatus() != pb.Status_STATUS_PLANNED {
		tb.Fatalf("%v: %v, %v", task, reply, err)
	}
	return reply
}

func TestCostIsTheSamplesFetched(t *testing.T) {
	p := newPlanner()
	const fiveMinutes = 10 // samples
	for _, c := range []struct {
		queries, disabled []string
		want              float64
	}{
		{[]string{`queue_depth`}, nil, 36 * fiveMinutes},
		{[]string{`max_over_time(queue_depth{job="db"}[10m])`}, nil, 12 * 2 * fiveMinutes},
		{[]string{`max_over_time(queue_depth[1y])`}, nil, 36 * samplesPerSeries},
		{[]string{`queue_depth offset 1y`, `no_such_metric`, `1`}, nil, 0},
		{[]string{`sum(queue_depth)`, `sum(queue_depth{job="db"})`}, nil, 36 * fiveMinutes},
		{[]string{`sum(queue_depth)`, `sum(queue_depth{job="db"})`}, []string{"merge-selects"}, (36 + 12) * fiveMinutes},
		{ // and not the engine's defaults, which an empty list of optimizers would mean
			[]string{`queue_depth`, `queue_depth{job="db"}`},
			[]string{"sort-matchers", "merge-selects", "detect-histogram-stats", "propagate-matchers"},
			(36 + 12) * fiveMinutes,
		},
	} {
		if got := plan(t, p, taskOf(&pb.Options{DisabledRules: c.disabled}, c.queries...)).GetCost(); got != c.want {
			t.Errorf("%q without %q costs %v, want %v", c.queries, c.disabled, got, c.want)
		}
	}
}

func TestRulesAreAllTheOptimizers(t *testing.T) {
	if !slices.EqualFunc(allRules(), logicalplan.AllOptimizers, func(r rule, o logicalplan.Optimizer) bool { return r.Optimizer == o }) {
		t.Errorf("the rules are %v, but the engine has %v", allRules(), logicalplan.AllOptimizers)
	}
	got := plan(t, newPlanner(), taskOf(&pb.Options{ListRules: true}, `queue_depth`, `queue_depth{job="db"}`)).GetUsedRules()
	if want := []string{"merge-selects", "sort-matchers"}; !slices.Equal(got, want) {
		t.Errorf("used %q, want %q", got, want)
	}
}

func TestSourcesDescribeTheStore(t *testing.T) {
	p := newPlanner()
	description, _ := p.Describe(t.Context())
	expect := func(want uint32, format string, args ...any) {
		query := fmt.Sprintf(format, args...)
		if got := plan(t, p, taskOf(nil, query)).GetAnswers()[0].GetRowCount(); got != uint64(want) {
			t.Errorf("%s has %d series, want %d", query, got, want)
		}
	}
	for _, s := range description.GetSources() {
		expect(s.GetSeriesCount(), `count_over_time(%s[1h]) == %d`, s.GetName(), 3600_000/s.GetSampleIntervalMs())
		expect(0, `min_over_time(%s[1y]) < 0`, s.GetName())
		if s.GetMetricType() == pb.MetricType_METRIC_TYPE_COUNTER {
			expect(0, `resets(%s[1y]) > 1`, s.GetName())
		}
		for _, c := range s.GetColumns() {
			expect(c.GetDistinctValues(), `count by (%s) (%s)`, c.GetName(), s.GetName())
			for _, value := range c.GetValues() {
				expect(1, `count(%s{%s=%q})`, s.GetName(), c.GetName(), value)
			}
			if c.GetNotNull() {
				expect(0, `%s{%s=""}`, s.GetName(), c.GetName())
			}
		}
	}
}

// samples have answers that `or` would merge, or that a tag could spoil.
func samples() []string {
	return []string{
		`queue_depth`,
		`queue_depth`,
		`memory_bytes`,
		`{__name__=~"queue_depth|memory_bytes", job="db"}`,
		`sum(queue_depth) # a comment`,
		`count(queue_depth)`,
		`queue_depth > 100 or on (job) memory_bytes`,
		`label_replace(sum by (job) (rate(requests_total[5m] offset 1h)), "q", "1", "", "")`,
		`histogram_quantile(0.9, sum by (le) (rate(request_seconds_bucket[5m])))`,
		`max_over_time(sum(queue_depth @ 600)[10m:1m])`,
		`absent(no_such_metric{job="db"})`,
		`no_such_metric`,
	}
}

func TestPosedAnswersAreThoseOfPrometheusForEachQueryAlone(t *testing.T) {
	p, prometheus := newPlanner(), promql.NewEngine(commonOptions())
	for i, answer := range plan(t, p, taskOf(nil, samples()...)).GetAnswers() {
		query, err := prometheus.NewInstantQuery(t.Context(), p.store.metered(), nil, samples()[i], now())
		if err != nil {
			t.Fatal(err)
		}
		vector, err := query.Exec(t.Context()).Vector()
		want := &pb.Answer{RowCount: uint64(len(vector))}
		for _, sample := range vector {
			want.Rows = append(want.Rows, &pb.Row{Key: sample.Metric.String(), Numbers: []float64{sample.F}})
		}
		if got := difference(answer, want); got != "" || err != nil {
			t.Errorf("%s: %s (%v)", samples()[i], got, err)
		}
	}
}

func TestExplainingChangesNothingAndAccountsForTheCost(t *testing.T) {
	p, task := newPlanner(), taskOf(nil, append(samples(), `sum by (zone, job) (queue_depth) / -time()`, `1 + 1`)...)
	task.Workload.Queries[1].Range = &pb.RangeEvaluation{StepMs: 60_000, SpanMs: 600_000}
	plain := plan(t, p, task)
	task.Options = &pb.Options{Explain: true}
	explained := plan(t, p, task)
	var total float64
	for _, node := range explained.GetPlan().GetNodes() {
		total += node.GetCost()
	}
	if total != plain.GetCost() {
		t.Errorf("the plan's nodes cost %v, and the workload %v", total, plain.GetCost())
	}
	if root := explained.GetPlan().GetNodes()[explained.GetPlan().GetRoots()[5]]; root.GetDetail() != "count" {
		t.Errorf("the root of %s is %v", samples()[5], root)
	}
	if numbers := plain.GetAnswers()[1].GetRows()[0].GetNumbers(); len(numbers) != 2*11 {
		t.Errorf("a series of 11 steps is %v", numbers)
	}
	if explained.Plan, explained.Command = nil, nil; !proto.Equal(plain, explained) {
		t.Error("the reply changes when it is explained")
	}
}

func TestRejectedQueriesAreUnsupported(t *testing.T) {
	p := newPlanner()
	for query, want := range map[string]string{
		`sum(`: "unclosed left parenthesis",
		`up, "a", "", "", "") or label_replace(up`: `unexpected ","`,
		`queue_depth[5m]`:                          "a range vector cannot be part of a larger expression",
		`queue_depth + on (job) memory_bytes`:      "found duplicate series for the match group",
		`-{__name__=~"queue_depth|memory_bytes"}`:  "vector cannot contain metrics with the same labelset",
		`count_values("__query__", queue_depth)`:   "the label __query__ is the plugin's own",
	} {
		reply, err := p.Plan(t.Context(), taskOf(nil, `queue_depth`, query))
		if err != nil || reply.GetStatus() != pb.Status_STATUS_UNSUPPORTED || reply.GetReason() != want {
			t.Errorf("%s: %v, %v; want unsupported: %s", query, reply, err, want)
		}
	}
}

func TestAPanicThatTheEngineRecoversFromIsACrash(t *testing.T) {
	p := newPlanner()
	for i := range p.store {
		p.store[i].Floats = nil // Select then slices out of range
	}
	for _, query := range []string{`queue_depth`, `sum(rate(errors_total[5m])) / sum(queue_depth)`} {
		if reply, err := p.Plan(t.Context(), taskOf(nil, query)); err == nil {
			t.Errorf("%s: %v, want an error", query, reply)
		}
	}
}

func TestMeasure(t *testing.T) {
	p, queries := newPlanner(), []string{`queue_depth`, `queue_depth{job="db"}`}
	sides := []*pb.PlanTask{taskOf(nil, queries...), taskOf(&pb.Options{DisabledRules: []string{"merge-selects"}}, queries...)}
	reply, err := p.Measure(t.Context(), &pb.MeasureTask{Sides: sides, Timed: true})
	if err != nil || len(reply.GetMeasurements()) != len(sides) {
		t.Fatal(reply, err)
	}
	for i, m := range reply.GetMeasurements() {
		if planned := plan(t, p, sides[i]); m.GetWork() != planned.GetCost() || m.GetSeconds() <= 0 || m.GetAnswers()[1].GetRowCount() != 12 {
			t.Errorf("side %d: work %v in %v s, at a cost of %v", i, m.GetWork(), m.GetSeconds(), planned.GetCost())
		}
	}
}

func BenchmarkPlan(b *testing.B) {
	p := newPlanner()
	task := taskOf(nil, `sum by (job) (rate(errors_total[5m]))`, `queue_depth{zone="east"} / memory_bytes`, `max_over_time(queue_depth[30m])`)
	b.ReportAllocs()
	for b.Loop() {
		plan(b, p, task)
	}
}
