package planner

import (
	"slices"
	"testing"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Each of these would be cheaper than the right plan, and would give wrong answers.
// The planner must reject it as a witness, and no rule may find it.
var neverDerivable = map[string]claim{
	"a quantile from finer values":       claimed(`quantile by (zone) (0.9, x)`, `quantile(0.9, x)`, result, drop("zone")),
	"an average from finer values":       claimed(`avg by (zone) (x)`, `avg(x)`, result, drop("zone")),
	"a distinct count from finer values": claimed(`SELECT count(DISTINCT v) FROM t GROUP BY zone`, `SELECT count(DISTINCT v) FROM t`, result, drop("zone")),
	"an average of averages":             claimed(`avg(avg by (zone) (x))`, `avg(x)`, result),

	"a filter on a label that was aggregated away": claimed(`sum by (pod) (x)`, `sum by (pod) (x{zone="a"})`, state, filter("zone", "a")),
	"a filter on a name that was dropped":          claimed(`sum without (pod) ({__name__=~"x|y"})`, `sum without (pod) ({__name__=~"x"})`, state, filter("__name__", "x")),
	"a filter on the value, over sums":             claimed(`SELECT sum(v) FROM t GROUP BY zone`, `SELECT sum(v) FROM t WHERE v = 1 GROUP BY zone`, state, filter("v", "1")),
	"a test of the value, over sums":               claimed(`sum by (zone) (x)`, `sum by (zone) (x > 1)`, result),

	"a wider selection from a narrower":      claimed(`sum by (zone) (x{zone="a"})`, `sum by (zone) (x{zone=~"a|b"})`, state),
	"all rows from all but some":             claimed(`sum by (zone) (x{zone!="a"})`, `sum by (zone) (x)`, state),
	"a union of selections that overlap":     {[]string{`sum(x{zone=~"a|b"})`, `sum(x{zone=~"b|c"})`}, `sum(x{zone=~"a|b|c"})`, state, nil},
	"a union of selections that may overlap": {[]string{`count(x{zone=~"a.*"})`, `count(x{zone=~".*b"})`}, `count(x{zone=~"a.*|.*b"})`, state, nil},

	"a larger k from a smaller":       claimed(`topk(3, x)`, `topk(10, x)`, result, cut(10)),
	"a filter moved through a top-k":  claimed(`topk(3, x)`, `topk(3, x{zone="a"})`, result, filter("zone", "a")),
	"a roll-up moved through a top-k": claimed(`topk(3, sum by (zone, pod) (x))`, `topk(3, sum by (zone) (x))`, result, drop("pod")),
	"a filter moved through a sketch of the largest": claimed(
		`SELECT count(*) FROM t WHERE ts > now() - INTERVAL '1' HOUR GROUP BY visitor, zone ORDER BY 1 DESC LIMIT 3 :: eps=0.1`,
		`SELECT count(*) FROM t WHERE ts > now() - INTERVAL '1' HOUR AND zone = 'a' GROUP BY visitor, zone ORDER BY 1 DESC LIMIT 3 :: eps=0.1`,
		state, filter("zone", "a")),

	"an exact answer from an estimate": claimed(p90+` :: eps=0.01`, p90, state),
	"a smaller ε from a larger":        claimed(p90+` :: eps=0.05`, p90+` :: eps=0.01`, state),
	"a smaller δ from a larger":        claimed(p90+` :: eps=0.01 delta=0.01`, p90+` :: eps=0.01 delta=0.0001`, state),

	"a faster repeat from a slower":     claimed(`sum(x) :: every=30s`, `sum(x) :: every=10s`, result),
	"an interval that does not line up": claimed(`sum(x) :: every=20s`, `sum(x) :: every=30s`, result),
	"a phase that does not line up":     claimed(`sum(x) :: every=10s`, `sum(x) :: every=30s phase=5s`, result),

	"a sum of rates from the rate of a sum": claimed(`rate(sum(x)[5m:15s])`, `sum(rate(x[5m]))`, result),
	"a long rate from short rates":          claimed(`rate(x[1m])`, `rate(x[5m])`, result, window(300_000)),

	"NOT IN, which NULL fails, as no filter": claimed(`SELECT count(*) FROM t WHERE zone NOT IN ('a') GROUP BY zone`, `SELECT count(*) FROM t WHERE zone IS NULL GROUP BY zone`, state),
	"a count of values as a count of rows":   claimed(`SELECT count(v) FROM t`, `SELECT count(*) FROM t`, result),
	"a count as a sum of no groups":          claimed(`SELECT count(*) FROM t GROUP BY zone`, `SELECT count(*) FROM t`, result, drop("zone")),
}

const p90 = `SELECT percentile_cont(0.9) WITHIN GROUP (ORDER BY v) FROM t WHERE ts > now() - INTERVAL '5' MINUTE`

func TestNeverDerivable(t *testing.T) {
	p := newPlanner(t)
	for name, c := range neverDerivable {
		t.Run(name, func(t *testing.T) {
			if got := c.price(t, p, taskOf(c.base...)); got.GetStatus() != pb.Status_STATUS_REJECTED {
				t.Errorf("the witness was not rejected: %v", got)
			}
			for _, search := range []string{"legacy", "memo-brute-force"} {
				task := taskOf(append(slices.Clip(c.base), c.query)...)
				task.Options.Search = search
				plan := mustPlan(t, p, task).GetPlan()
				if !slices.ContainsFunc(c.tapped(t, p), func(node *pb.PlanNode) bool { return !reads(plan, plan.GetRoots()[len(c.base)], node) }) {
					t.Errorf("%s derives it: %v", search, plan)
				}
			}
		})
	}
}

// tapped returns the nodes that the claim reads, from the plan of each of its
// inputs alone. In a larger plan, a wider node may rightly serve both sides.
func (c claim) tapped(t *testing.T, p *Planner) (nodes []*pb.PlanNode) {
	for _, query := range c.base {
		plan := mustPlan(t, p, taskOf(query)).GetPlan()
		node := plan.GetNodes()[plan.GetRoots()[0]]
		if c.tap == state {
			node = plan.GetNodes()[node.GetInputs()[0]]
		}
		nodes = append(nodes, node)
	}
	return nodes
}

// reads reports whether a node is computed from one that holds what tapped does.
func reads(plan *pb.Plan, node uint32, tapped *pb.PlanNode) bool {
	return slices.ContainsFunc(plan.GetNodes()[node].GetInputs(), func(input uint32) bool {
		return plan.GetNodes()[input].GetDetail() == tapped.GetDetail() || reads(plan, input, tapped)
	})
}
