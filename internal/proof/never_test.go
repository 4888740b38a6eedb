package proof

import (
	"math/rand/v2"
	"testing"
	"time"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A mistake is a wrong claim, and a right one that differs as little as it can. The
// right one shows that it is the mistake that is refuted, and not how it is posed.
type mistake struct {
	name         string
	wrong, right claim
}

func TestWrongClaimsAreRefuted(t *testing.T) {
	forEachEngine(t, func(t *testing.T, e engine) {
		const datasets = 60
		mistakes, sources := promqlMistakes(), metrics()
		if e.language() == pb.Language_LANGUAGE_SQL {
			mistakes, sources = sqlMistakes(), tables()
		}
		refuted := map[string]int{}
		r := rand.New(rand.NewPCG(3, 3))
		for range datasets {
			e.load(r, sources)
			now := randomPresent(r)
			for _, m := range mistakes {
				if !holds(t, e, m.right, now) {
					t.Fatalf("%s: the right claim was refuted:\n%v", m.name, m.right)
				}
				if !holds(t, e, m.wrong, now) {
					refuted[m.name]++
				}
			}
		}
		for _, m := range mistakes {
			t.Logf("%s: refuted by %d of %d datasets", m.name, refuted[m.name], datasets)
			if refuted[m.name] == 0 {
				t.Errorf("%s was never refuted:\n%v", m.name, m.wrong)
			}
		}
	})
}

// holds takes only a different answer for a refutation, and never an error.
func holds(t *testing.T, e engine, c claim, now time.Time) bool {
	derived, own, err := c.try(e, now)
	if err != nil {
		t.Fatalf("%v\n%v", err, c)
	}
	return same(e, c.added.GetText(), derived, own)
}

func metrics() []*pb.Source {
	columns := []*pb.Column{{Name: "zone"}, {Name: "pod"}}
	return []*pb.Source{{Name: "x", Columns: columns}, {Name: "c", Columns: columns, MetricType: pb.MetricType_METRIC_TYPE_COUNTER}}
}

func tables() []*pb.Source {
	return []*pb.Source{{Name: "t", Columns: []*pb.Column{
		{Name: "ts", Type: pb.ColumnType_COLUMN_TYPE_TIMESTAMP, NotNull: true},
		{Name: "zone", Type: pb.ColumnType_COLUMN_TYPE_STRING},
		{Name: "shop", Type: pb.ColumnType_COLUMN_TYPE_INTEGER},
		{Name: "v", Type: pb.ColumnType_COLUMN_TYPE_FLOAT},
	}}}
}

func promqlMistakes() []mistake {
	return append(scheduleMistakes("sum(x)"),
		fromValues("an average of averages", "avg by (zone) (x)", "avg(x)"),
		fromValues("a quantile of quantiles", "quantile by (zone) (0.9, x)", "quantile(0.9, x)"),
		mistake{"a filter on a label that was aggregated away",
			fromResult("sum by (pod) (x)", `sum by (pod) (x{zone="v1"})`, filterZone(), dropZone()),
			fromResult("sum by (pod, zone) (x)", `sum by (pod) (x{zone="v1"})`, filterZone(), dropZone())},
		mistake{"a filter on values over sums",
			fromResult("sum by (zone) (x) > 3", "sum by (zone) (x > 3)"),
			fromResult("max by (zone) (x) > 3", "max by (zone) (x > 3)")},
		mistake{"a wider selection from a narrower",
			fromResult(`sum by (zone) (x{zone="v1"})`, `sum by (zone) (x{zone=~"v1|v2"})`),
			fromResult(`sum by (zone) (x{zone=~"v1|v2"})`, `sum by (zone) (x{zone="v1"})`, filterZone())},
		mistake{"a union of selections that overlap",
			union(`sum(x{zone=~"v1|v2"})`, `sum(x{zone=~"v2|v3"})`, `sum(x{zone=~"v1|v2|v3"})`),
			union(`max(x{zone=~"v1|v2"})`, `max(x{zone=~"v2|v3"})`, `max(x{zone=~"v1|v2|v3"})`)},
		mistake{"a larger k from a smaller",
			fromResult("topk(3, x)", "topk(5, x)", cut(5)),
			fromResult("topk(5, x)", "topk(3, x)", cut(3))},
		mistake{"a filter through a top-k",
			fromResult("topk(3, x)", `topk(3, x{zone="v1"})`, filterZone()),
			fromResult("topk by (zone) (3, x)", `topk by (zone) (3, x{zone="v1"})`, filterZone())},
		mistake{"a roll-up through a top-k",
			fromResult("sum by (pod) (topk(3, x))", "topk(3, sum by (pod) (x))"),
			fromResult("sum by (pod) (x)", "topk(3, sum by (pod) (x))", applyTopK())},
		mistake{"the rate of a sum for a sum of rates",
			fromResult("rate(sum(c)[5m:5s])", "sum(rate(c[5m:5s]))"),
			fromResult(`rate(sum(c{zone="v1", pod="v1"})[5m:5s])`, `sum(rate(c{zone="v1", pod="v1"}[5m:5s]))`)},
		mistake{"a long rate from short rates",
			fromResult("(rate(c[2m]) + rate(c[2m] offset 2m)) / 2", "rate(c[4m]) and rate(c[2m]) and rate(c[2m] offset 2m)"),
			derive(pb.Tap_TAP_PANES, "rate(c[2m])", "rate(c[4m])", window(4*time.Minute))},
	)
}

func sqlMistakes() []mistake {
	const (
		median = "percentile_cont(0.5) WITHIN GROUP (ORDER BY v)"
		sums   = "SELECT zone, shop, sum(v) FROM t GROUP BY zone, shop"
		pinned = "SELECT zone, shop, sum(v) FROM t WHERE zone = 'v1' GROUP BY zone, shop"
		top    = " ORDER BY 3 DESC LIMIT "
	)
	return append(scheduleMistakes("SELECT sum(v) FROM t WHERE ts > now() - INTERVAL '5' MINUTE"),
		fromValues("an average of averages", "SELECT zone, avg(v) FROM t GROUP BY zone", "SELECT avg(v) FROM t"),
		fromValues("a quantile of quantiles", "SELECT zone, "+median+" FROM t GROUP BY zone", "SELECT "+median+" FROM t"),
		fromValues("a sum of distinct counts", "SELECT zone, count(DISTINCT shop) FROM t GROUP BY zone", "SELECT count(DISTINCT shop) FROM t"),
		fromValues("a sum of no counts", "SELECT zone, count(*) FROM t GROUP BY zone", "SELECT count(*) FROM t"),
		mistake{"a pinned group for an ungrouped aggregate",
			fromResult("SELECT avg(v) FROM t WHERE zone = 'v1' GROUP BY zone", "SELECT avg(v) FROM t WHERE zone = 'v1'"),
			fromResult("SELECT zone, avg(v) FROM t GROUP BY zone", "SELECT avg(v) FROM t WHERE zone = 'v1'", filterZone(), dropZone())},
		mistake{"a filter on a column that was aggregated away",
			fromResult("SELECT shop, sum(v) FROM t GROUP BY shop", "SELECT shop, sum(v) FROM t WHERE zone = 'v1' GROUP BY shop", filterZone()),
			fromResult(sums, "SELECT shop, sum(v) FROM t WHERE zone = 'v1' GROUP BY shop", filterZone(), dropZone())},
		mistake{"a filter on values over sums",
			fromResult("SELECT zone, sum(v) FROM t GROUP BY zone HAVING sum(v) > 3", "SELECT zone, sum(v) FROM t WHERE v > 3 GROUP BY zone"),
			fromResult("SELECT zone, max(v) FROM t GROUP BY zone HAVING max(v) > 3", "SELECT zone, max(v) FROM t WHERE v > 3 GROUP BY zone")},
		mistake{"a wider selection from a narrower", fromResult(pinned, sums), fromResult(sums, pinned, filterZone())},
		mistake{"a union of selections that overlap",
			union("SELECT count(*) FROM t WHERE shop IN (1, 2)", "SELECT count(*) FROM t WHERE shop IN (2, 3)", "SELECT count(*) FROM t WHERE shop IN (1, 2, 3)"),
			union("SELECT count(*) FROM t WHERE shop IN (1, 2)", "SELECT count(*) FROM t WHERE shop = 3", "SELECT count(*) FROM t WHERE shop IN (1, 2, 3)")},
		mistake{"a larger k from a smaller", fromResult(sums+top+"3", sums+top+"5", cut(5)), fromResult(sums+top+"10", sums+top+"5", cut(5))},
		mistake{"a filter through a top-k",
			fromResult(sums+top+"3", pinned+top+"3", filterZone()),
			fromResult(sums, pinned+top+"3", filterZone(), applyTopK())},
		mistake{"NOT IN as all the other rows",
			fromResult("SELECT count(*) - count(*) FILTER (WHERE shop IN (1, 2)) FROM t", "SELECT count(*) FROM t WHERE shop NOT IN (1, 2)"),
			fromResult("SELECT count(shop) - count(*) FILTER (WHERE shop IN (1, 2)) FROM t", "SELECT count(*) FROM t WHERE shop NOT IN (1, 2)")},
	)
}

// scheduleMistakes read a query that runs each minute at times when it does not.
func scheduleMistakes(text string) []mistake {
	every := func(intervalMs, phaseMs uint32) claim {
		c := fromResult(text, text)
		c.added.IntervalMs, c.added.PhaseMs = intervalMs, phaseMs
		return c
	}
	return []mistake{
		{"a faster repeat", every(30_000, 0), every(120_000, 0)},
		{"an interval that does not line up", every(90_000, 0), every(180_000, 0)},
		{"a phase that does not line up", every(120_000, 30_000), every(120_000, 60_000)},
	}
}

// fromValues is the mistake of rolling up results, where only states merge.
func fromValues(name, from, to string) mistake {
	return mistake{name, fromResult(from, to, dropZone()), derive(pb.Tap_TAP_STATE, from, to, dropZone())}
}

// fromResult with no steps claims that two queries have the same answer.
func fromResult(from, to string, steps ...*pb.Step) claim {
	return derive(pb.Tap_TAP_RESULT, from, to, steps...)
}

func derive(tap pb.Tap, from, to string, steps ...*pb.Step) claim {
	return claim{[]*pb.Query{eachMinute(from)}, &pb.Derivation{Inputs: []*pb.Input{{}}, Tap: tap, Steps: steps}, eachMinute(to)}
}

func union(a, b, to string) claim {
	derivation := &pb.Derivation{Inputs: []*pb.Input{{Query: 0}, {Query: 1}}, Tap: pb.Tap_TAP_STATE}
	return claim{[]*pb.Query{eachMinute(a), eachMinute(b)}, derivation, eachMinute(to)}
}

func eachMinute(text string) *pb.Query { return &pb.Query{Text: text, IntervalMs: 60_000} }

func filterZone() *pb.Step {
	return &pb.Step{Step: &pb.Step_Filter{Filter: &pb.Filter{Key: "zone", Value: "v1"}}}
}

func dropZone() *pb.Step {
	return &pb.Step{Step: &pb.Step_Regroup{Regroup: &pb.Regroup{DroppedKey: "zone"}}}
}

func window(d time.Duration) *pb.Step {
	return &pb.Step{Step: &pb.Step_Window{Window: &pb.Window{WindowMs: uint64(d.Milliseconds())}}}
}

func cut(k uint32) *pb.Step { return &pb.Step{Step: &pb.Step_Cut{Cut: &pb.Cut{K: k}}} }

func applyTopK() *pb.Step {
	return &pb.Step{Step: &pb.Step_Apply{Apply: &pb.Apply{Operator: pb.Operator_OPERATOR_TOP_K}}}
}
