package planner

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"github.com/planfuzz/planfuzz/internal/planner/rule"
	"github.com/planfuzz/planfuzz/internal/render"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

func newPlanner(t testing.TB) *Planner {
	t.Helper()
	p, err := New(Config{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func sources() []*pb.Source {
	labels := []*pb.Column{{Name: "zone", DistinctValues: 4}, {Name: "pod", DistinctValues: 50}, {Name: "le", DistinctValues: 10}}
	return []*pb.Source{
		{Name: "x", SeriesCount: 10_000, SampleIntervalMs: 15_000, Columns: labels},
		{Name: "y", SeriesCount: 10_000, SampleIntervalMs: 15_000, Columns: labels},
		{Name: "t", RowsPerSecond: 10_000, TimeColumn: "ts", Columns: []*pb.Column{
			{Name: "ts"}, {Name: "zone", DistinctValues: 4}, {Name: "shop", DistinctValues: 50}, {Name: "visitor", DistinctValues: 1_000_000}, {Name: "v"}, {Name: "w"},
		}},
	}
}

// parseQuery reads "TEXT" or "TEXT :: every=10s phase=5s eps=0.01 delta=0.001 within=1s step=1m span=1h".
func parseQuery(line string) *pb.Query {
	text, requirements, _ := strings.Cut(strings.TrimSpace(line), " :: ")
	q := &pb.Query{Text: text, Language: pb.Language_LANGUAGE_PROMQL, IntervalMs: 10_000}
	if strings.HasPrefix(text, "SELECT") {
		q.Language = pb.Language_LANGUAGE_SQL
	}
	for field := range strings.FieldsSeq(requirements) {
		name, value, _ := strings.Cut(field, "=")
		duration, _ := time.ParseDuration(value)
		millis := uint32(duration.Milliseconds())
		number, _ := strconv.ParseFloat(value, 64)
		map[string]func(){
			"every":  func() { q.IntervalMs = millis },
			"phase":  func() { q.PhaseMs = millis },
			"within": func() { q.MaxLatencyMs = millis },
			"eps":    func() { q.Accuracy = &pb.Accuracy{MaxError: number} },
			"delta":  func() { q.Accuracy.FailureProbability = number },
			"step":   func() { q.Range = &pb.RangeEvaluation{StepMs: millis} },
			"span":   func() { q.Range.SpanMs = uint64(millis) },
		}[name]()
	}
	return q
}

func taskOf(lines ...string) *pb.PlanTask {
	task := &pb.PlanTask{Workload: &pb.Workload{Sources: sources()}, Options: &pb.Options{Search: "memo-brute-force", Explain: true, ListRules: true}}
	for _, line := range lines {
		task.Workload.Queries = append(task.Workload.Queries, parseQuery(line))
	}
	return task
}

func mustPlan(t testing.TB, p *Planner, task *pb.PlanTask) *pb.Reply {
	t.Helper()
	reply, err := p.Plan(t.Context(), task)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

// TestPlans prints the optimal plan of each workload in testdata; -rewrite updates
// them. Switching off the rule that a workload `needs` must make it dearer, and
// every rule must be needed somewhere.
func TestPlans(t *testing.T) {
	p, needed := newPlanner(t), []string{}
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			task := taskOf(strings.Split(d.Input, "\n")...)
			task.Workload.DiscardsRawData, task.Workload.RetainsResults = d.HasArg("no-raw"), d.HasArg("retain")
			reply := mustPlan(t, p, task)
			if reply.GetStatus() != pb.Status_STATUS_PLANNED {
				return fmt.Sprintln(reply.GetStatus(), reply.GetReason())
			}
			if d.MaybeScanArgs(t, "needs", &task.Options.DisabledRules) {
				if !slices.Contains(reply.GetUsedRules(), task.Options.GetDisabledRules()[0]) {
					t.Errorf("%s: the plan says that it uses only %v", d.Pos, reply.GetUsedRules())
				}
				needed = append(needed, task.Options.GetDisabledRules()...)
				if without := mustPlan(t, p, task); without.GetStatus() != pb.Status_STATUS_INFEASIBLE && without.GetCost() <= reply.GetCost()*1.001 {
					t.Errorf("%s: without the rule: %v", d.Pos, without)
				}
			}
			return "cost " + render.Cost(reply.GetCost()) + "\n" + render.Plan(reply.GetPlan(), func(i int) string { return fmt.Sprint("query ", i+1) })
		})
	})
	for _, r := range rule.All() {
		if !slices.Contains(needed, r.Name) {
			t.Errorf("no workload needs %s", r.Name)
		}
	}
}

func TestWorkedExample(t *testing.T) {
	for _, search := range []string{"legacy", "memo-brute-force", "exhaustive"} {
		task := taskOf("quantile_over_time(0.9, x[5m])")
		task.Options.Search = search
		if reply := mustPlan(t, newPlanner(t), task); render.Cost(reply.GetCost()) != "0.144" || reply.GetOptimal() != (search != "legacy") {
			t.Errorf("%s: got %v", search, reply)
		}
	}
}
