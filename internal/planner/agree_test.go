package planner

import (
	"flag"
	"math"
	"slices"
	"testing"

	"github.com/planfuzz/planfuzz/internal/generate"
	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/testenv"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

var (
	workloads = flag.Int("workloads", 400, "how many random workloads the searches are compared on")
	seed      = flag.Uint64("seed", 1, "the seed of those workloads")
)

func randomWorkloads(seed uint64) *generate.Generator {
	languages := []pb.Language{pb.Language_LANGUAGE_PROMQL, pb.Language_LANGUAGE_SQL}
	return generate.New(generate.Config{Seed: seed, Languages: languages, Features: lang.CommonFeatures})
}

// planWith asks for an explanation, so every plan goes through the validator.
func planWith(t testing.TB, p *Planner, w *pb.Workload, search string) *pb.Reply {
	t.Helper()
	reply := mustPlan(t, p, &pb.PlanTask{Workload: w, Options: &pb.Options{Search: search, Explain: true}})
	testenv.HiGHS(t, reply.GetReason())
	return reply
}

func same(a, b float64) bool { return math.Abs(a-b) <= 1e-6*max(a, b) }

// sharesWork reports whether two queries reach the same node.
func sharesWork(plan *pb.Plan) bool {
	owner := map[uint32]int{}
	var reachesAnother func(node uint32, query int) bool
	reachesAnother = func(node uint32, query int) bool {
		if first, seen := owner[node]; seen {
			return first != query
		}
		owner[node] = query
		return slices.ContainsFunc(plan.GetNodes()[node].GetInputs(), func(input uint32) bool { return reachesAnother(input, query) })
	}
	for query, root := range plan.GetRoots() {
		if reachesAnother(root, query) {
			return true
		}
	}
	return false
}

// compare calls each with the plans of exhaustive and of another search, for each
// random workload on which exhaustive finds a plan.
func compare(t *testing.T, search string, each func(n int, best, got *pb.Reply)) {
	p, g, finished, sharing := newPlanner(t), randomWorkloads(*seed), 0, 0
	for n := range *workloads {
		c, err := g.Case(n)
		if err != nil {
			t.Fatal(err)
		}
		best, got := planWith(t, p, c.Workload.Workload, "exhaustive"), planWith(t, p, c.Workload.Workload, search)
		if best.GetStatus() == pb.Status_STATUS_GAVE_UP {
			continue
		}
		if finished++; got.GetStatus() != best.GetStatus() {
			t.Errorf("workload %d: %v, where exhaustive gives %v", n, got.GetStatus(), best.GetStatus())
		} else if best.GetStatus() == pb.Status_STATUS_PLANNED {
			each(n, best, got)
		}
		if sharesWork(best.GetPlan()) {
			sharing++
		}
	}
	t.Logf("exhaustive finished on %d of %d workloads, and %d of its plans share work", finished, *workloads, sharing)
	if finished*2 < *workloads || sharing*10 < *workloads {
		t.Error("too few workloads put the searches to the test")
	}
}

func TestExactSearchesAgreeWithExhaustive(t *testing.T) {
	for _, search := range []string{"memo-brute-force", "milp"} {
		t.Run(search, func(t *testing.T) {
			t.Parallel()
			compare(t, search, func(n int, best, got *pb.Reply) {
				if !same(got.GetCost(), best.GetCost()) || !got.GetOptimal() {
					t.Errorf("workload %d: %g, optimal %t, where exhaustive gives %g", n, got.GetCost(), got.GetOptimal(), best.GetCost())
				}
			})
		})
	}
}

func TestLegacyIsNeverCheaperThanExhaustive(t *testing.T) {
	t.Parallel()
	var excess []float64
	planned := 0
	compare(t, "legacy", func(n int, best, got *pb.Reply) {
		switch planned++; {
		case same(got.GetCost(), best.GetCost()):
		case got.GetCost() < best.GetCost() || got.GetOptimal():
			t.Errorf("workload %d: %g, optimal %t, where exhaustive gives %g", n, got.GetCost(), got.GetOptimal(), best.GetCost())
		default:
			excess = append(excess, 100*(got.GetCost()/best.GetCost()-1))
		}
	})
	if slices.Sort(excess); len(excess) > 0 {
		t.Logf("legacy is dearer on %d of %d plans: by %.1f%% at the median, and %.1f%% at most", len(excess), planned, excess[len(excess)/2], slices.Max(excess))
	}
}

// The whole corpus is far past exhaustive, so the two exact searches check each other.
func TestRuleCorpusAsOneWorkload(t *testing.T) {
	t.Parallel()
	p, w := newPlanner(t), corpus(t)
	legacy, brute, milp := planWith(t, p, w, "legacy"), planWith(t, p, w, "memo-brute-force"), planWith(t, p, w, "milp")
	if !brute.GetOptimal() || !milp.GetOptimal() || !same(brute.GetCost(), milp.GetCost()) || legacy.GetCost() < brute.GetCost() {
		t.Errorf("legacy %g, memo-brute-force %g %s, milp %g %s", legacy.GetCost(), brute.GetCost(), brute.GetReason(), milp.GetCost(), milp.GetReason())
	}
}

func corpus(t testing.TB) *pb.Workload {
	t.Helper()
	input, err := workload.Read([]string{testenv.RuleCorpus(t)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return input.Workloads[0].Workload
}
