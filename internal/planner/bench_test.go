package planner

import (
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// generated joins random workloads, each over sources of its own, up to n queries.
func generated(t testing.TB, n int) *pb.Workload {
	w, g := &pb.Workload{}, randomWorkloads(2)
	for i := 0; len(w.Queries) < n; i++ {
		c, err := g.Case(i)
		if err != nil {
			t.Fatal(err)
		}
		to := lang.Renaming{Sources: map[string]string{}}
		for _, s := range c.Workload.Sources {
			to.Sources[s.GetName()] = fmt.Sprint("s", i, "_", s.GetName())
			s.Name, w.Sources = to.Sources[s.GetName()], append(w.Sources, s)
		}
		for j, tree := range c.Workload.Trees {
			text, _ := tree.Rename(to)
			q := workload.Respell(c.Workload.Queries[j], text)
			q.IntervalMs, q.MaxLatencyMs = 6*q.GetIntervalMs(), 0 // one query with no plan would leave all with none
			w.Queries = append(w.Queries, q)
		}
	}
	w.Queries = w.Queries[:n]
	return w
}

// oneSource is the worst case: n different queries that could all share.
func oneSource(_ testing.TB, n int) *pb.Workload {
	w := &pb.Workload{Sources: sources()}
	for i := range n {
		w.Queries = append(w.Queries, parseQuery([]string{
			fmt.Sprintf(`sum by (zone) (rate(x{pod="%d"}[5m]))`, i),
			fmt.Sprintf(`sum(rate(x{pod=~"%d|%d"}[5m])) :: every=30s`, i, i-1),
			fmt.Sprintf(`max by (le) (avg_over_time(x{zone=~"%d.*"}[%ds]))`, i, 60+i),
			fmt.Sprintf(`topk(%d, sum by (pod) (rate(x[5m])))`, i),
		}[i%4]))
	}
	return w
}

// BenchmarkPlan starts from the queries' text, with a new planner each time.
// held-MB is what that planner holds afterwards, which is its peak.
func BenchmarkPlan(b *testing.B) {
	run := func(name, search string, build func(testing.TB) *pb.Workload) {
		b.Run(name+"/"+search, func(b *testing.B) {
			task := &pb.PlanTask{Workload: build(b), Options: &pb.Options{Search: search}}
			planWith(b, newPlanner(b), &pb.Workload{}, search) // skips without HiGHS
			before := heap()
			var p *Planner
			var reply *pb.Reply
			for b.Loop() {
				p = newPlanner(b)
				reply = mustPlan(b, p, task)
			}
			if reply.GetStatus() != pb.Status_STATUS_PLANNED {
				b.Skip(reply.GetReason())
			}
			b.ReportMetric(b.Elapsed().Seconds()*1e6/float64(b.N*len(task.Workload.Queries)), "µs/query")
			b.ReportMetric((heap()-before)/(1<<20), "held-MB")
			b.ReportMetric(reply.GetCost(), "cost")
			runtime.KeepAlive(p)
		})
	}
	for _, search := range []string{"legacy", "memo-brute-force", "milp"} {
		run("rule-files", search, corpus)
		for _, n := range []int{10, 100, 1000, 10_000} {
			if n < 10_000 || search != "milp" {
				run(fmt.Sprint("generated-", n), search, func(t testing.TB) *pb.Workload { return generated(t, n) })
			}
		}
	}
	for _, n := range []int{10, 100, 1000, 10_000} {
		run(fmt.Sprint("one-source-", n), "legacy", func(t testing.TB) *pb.Workload { return oneSource(t, n) })
	}
}

func heap() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// Past maxCrowd, legacy takes short cuts that the small workloads never reach.
func TestALargeFamilyGetsAValidPlanInAnyOrder(t *testing.T) {
	t.Parallel()
	p, w := newPlanner(t), oneSource(t, 1400)
	forwards := planWith(t, p, w, "legacy")
	slices.Reverse(w.Queries)
	if backwards := planWith(t, p, w, "legacy"); forwards.GetPlan() == nil || !same(forwards.GetCost(), backwards.GetCost()) {
		t.Errorf("%g %s, and reversed %g", forwards.GetCost(), forwards.GetReason(), backwards.GetCost())
	}
}
