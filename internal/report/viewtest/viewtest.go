// Package viewtest makes reports for the tests of each format.
package viewtest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/planfuzz/planfuzz/internal/report/view"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Hostile is text that would break out of each place where a format might put it.
const Hostile = "</noscript></title></pre></svg><script>document.title='owned'</script><img src=x onerror=alert(1)>" +
	"\" onfocus=\"alert(1)' `a|b` ]]> <!-- &amp; {{.}} %s \x1b[2J\x00\x0b\u202e\ufffe\xff"

// Spelled is the end of Hostile as a reader must see it, up to its last two characters.
const Spelled = "`a|b` ]]> <!-- &amp; {{.}} %s \\x1b[2J\\x00\\v\\u202e"

// Saying returns a comparison in which every string is text.
func Saying(text string) *view.Report {
	side := func(cost float64, suffix string) view.Side {
		return view.Side{
			Name: text, Workload: text, Facts: []string{text}, Cost: &cost, Reason: text, Run: &view.Run{Seconds: cost, Work: cost},
			Queries: []view.Query{{Text: text + suffix, Requirements: text, Role: view.Role(text)}},
			Plan:    &pb.Plan{Roots: []uint32{0}, Nodes: []*pb.PlanNode{{Operator: text, Detail: text + suffix, Rules: []string{text}, Cost: cost}}},
		}
	}
	prose := []view.Prose{view.Say(text+"{}{}", view.Code.Of(text), view.Strong.Of(text))}
	script := view.Script{Name: text, File: text, Text: text}
	planner := view.Planner{Name: text, Version: text, Search: text, DisabledRules: []string{text}, Command: text}
	return &view.Report{
		Planners: []view.Planner{planner, planner}, CostUnit: text, WorkUnit: text, Fuzzer: text, Command: []string{text}, Caveats: prose,
		Relations: []view.Relation{{Name: text, Verdicts: view.Verdicts{Violated: 1}}, {Name: text, Untested: text}},
		Reasons:   []view.Reason{{Text: text, Checks: 1}},
		Comparison: &view.Comparison{
			Costs: []view.CostPair{{A: 1, B: 2, Workloads: 1}}, Spread: []view.Quantile{{Name: text, Ratio: 2}},
		},
		Findings: []view.Finding{{
			ID: text, Title: text, Relation: text, Variant: text, Kind: view.Kind(text), Evidence: view.Evidence(text), Fails: true,
			Story: prose, Costs: []view.NamedCost{{Name: text, Meaning: text}}, Stderr: text, Draft: text, Check: text,
			Sides: []view.Side{side(3, " c"), side(1, ""), side(2, " b")}, Others: []view.Side{side(1, "")},
			Commands: []view.Command{{Purpose: text, Words: []string{text}}}, Script: &script, Inputs: []view.Script{script},
		}},
	}
}

// Campaign returns a report whose plans have about as many nodes as asked. Finding
// i has the id "f<i>" and is about the metric "metric_<i>_total". Every third is
// known and the others fail, and the relations "even" and "odd" take turns.
func Campaign(findings, nodes int) *view.Report {
	random := rand.New(rand.NewPCG(1, 2))
	r := &view.Report{
		Planners: []view.Planner{{Name: "reference", Version: "v1", Search: "legacy"}}, CostUnit: "CPU ms/s",
		Fuzzer: "v1", Command: []string{"fuzzer", "--seed", "1"}, Seed: 1, Cases: 1000, Elapsed: 1500 * time.Millisecond,
		Relations: []view.Relation{
			{Name: "even", Verdicts: view.Verdicts{Holds: 9000, Violated: findings, Inconclusive: 40}},
			{Name: "odd", Verdicts: view.Verdicts{Holds: 5000, Violated: 2 * findings}},
			{Name: "unposed", Untested: "No case had a window."},
		},
	}
	for i := range findings {
		r.Findings = append(r.Findings, finding(random, i, nodes))
	}
	return r
}

func finding(random *rand.Rand, i, nodes int) view.Finding {
	id, excess := fmt.Sprint("f", i), 100/float64(i+1)
	queries := []view.Query{
		{Text: fmt.Sprintf("sum by (zone, job) (rate(metric_%d_total[5m]))", i), Requirements: "every 1m, exact", Role: view.Input},
		{Text: fmt.Sprintf("sum by (zone) (rate(metric_%d_total[5m]))", i), Requirements: "every 1m, exact", Role: view.Added},
	}
	seed := random.Uint64()
	side := func(name string, cost float64, last string) view.Side {
		plan := Plan(rand.New(rand.NewPCG(seed, 0)), nodes, len(queries))
		plan.Nodes[nodes-1].Operator = last
		return view.Side{Name: name, Queries: queries, Facts: []string{"10000 series"}, Cost: &cost, Plan: plan}
	}
	return view.Finding{
		ID: id, Title: "A coarser grouping is computed again", Relation: []string{"even", "odd"}[i%2],
		Kind: view.Violation, Evidence: view.Proven, Known: i%3 == 2, Fails: i%3 != 2, Count: 1 + i%7, Excess: excess, Ratio: 1 + excess/50,
		Story: []view.Prose{view.Say("It is a {}: {} does no better.", view.Strong.Of("missing rule"), view.Code.Of("exhaustive"))},
		Costs: []view.NamedCost{{Name: "excess", Meaning: "what is paid for nothing", Cost: excess}},
		Sides: []view.Side{side("Related, as planned", 50+excess, "scan again"), side("Witness", 50, "roll up")},
		Commands: []view.Command{
			{Purpose: "Judge it again", Words: []string{"fuzzer", "replay", "my findings/" + id + ".json"}},
			{Purpose: "Plan it", Words: []string{"planner-oracle", "plan", id}},
		},
		Draft: "findings/" + id + ".md", Check: "findings/" + id + ".json",
	}
}

// Plan returns a DAG in which some nodes have several readers.
func Plan(random *rand.Rand, nodes, queries int) *pb.Plan {
	plan := &pb.Plan{}
	for i := range nodes {
		operator := []string{"aggregate", "filter", "merge", "estimate"}[random.IntN(4)]
		plan.Nodes = append(plan.Nodes, &pb.PlanNode{Operator: operator, Detail: fmt.Sprint("part ", i, " of the series, every 1m"), Cost: math.Exp(random.NormFloat64())})
		if i < queries {
			plan.Roots = append(plan.Roots, uint32(i))
			continue
		}
		for range 1 + random.IntN(6)/5 {
			reader := plan.Nodes[i-1-random.IntN(min(i, 6))]
			reader.Inputs = append(reader.Inputs, uint32(i))
		}
	}
	return plan
}
