package proof

import (
	"cmp"
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planfuzz/planfuzz/internal/generate"
	"github.com/planfuzz/planfuzz/internal/parse"
	"github.com/planfuzz/planfuzz/internal/planner"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/testenv"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

var corpus = flag.String("corpus", "", "a file or folder of real queries to use in place of the corpus; each is proved, and not one of each shape")

func corpusPath(t *testing.T) string {
	if *corpus != "" {
		return *corpus
	}
	return testenv.Corpus(t)
}

// asWritten returns the first cases of a seeded campaign: one for each query.
func asWritten(t *testing.T, path string) (cases []generate.Case) {
	input, err := workload.Read([]string{path}, nil)
	if err != nil {
		t.Fatal(err)
	}
	g := generate.New(generate.Config{Seed: 1, Seeds: input.Workloads, Languages: []pb.Language{pb.Language_LANGUAGE_PROMQL}})
	for n := range g.SeedQueries() {
		c, err := g.Case(n)
		if err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

func TestDerivationsInRealQueries(t *testing.T) {
	t.Parallel()
	cases, shapes := asWritten(t, corpusPath(t)), map[string]bool{}
	cases = slices.DeleteFunc(cases, func(c generate.Case) (again bool) {
		shape := c.Workload.Trees[c.Targets[0]].Skeleton()
		again, shapes[shape] = shapes[shape], true
		return again && *corpus == ""
	})
	proved := proveSeeds(t, cases, 1)
	for _, r := range reuseRelations() {
		if r.Name != "j-smaller-topk" { // each k in the corpus is 1
			proved.require(t, r.Name, 3)
		}
	}
}

// The corpus has few or none of some of these.
func TestDerivationsInEachConstruct(t *testing.T) {
	t.Parallel()
	p, _ := planner.New(planner.Config{})
	for _, c := range asWritten(t, "testdata/constructs.promql") {
		proved, want := proveSeeds(t, []generate.Case{c}, 4), c.Workload.Queries[c.Targets[0]].GetText()
		var letters []string
		for _, letter := range structural {
			if r, _ := relation.Named(letter); proved[r.Name].telling > 0 && isConclusive(t, p, c, letter) {
				letters = append(letters, letter)
			}
		}
		if text, _ := os.ReadFile("testdata/constructs.promql"); !strings.Contains(string(text), want+" # "+cmp.Or(strings.Join(letters, " "), "none")+"\n") {
			t.Errorf("proved and priced: %s # %s", want, strings.Join(letters, " "))
		}
	}
}

// structural are the relations that depend on a window, a grouping, a quantile or a top-k.
var structural = strings.Fields("b c d e h j k m n o p")

// proveSeeds proves each relation on each case, with several choices of site and data.
func proveSeeds(t *testing.T, cases []generate.Case, choices uint64) tally {
	e, proved, failing := newPrometheus(t), tally{}, 0
	for _, c := range cases {
		for choice := range choices {
			var checks []*relation.Check
			for _, r := range reuseRelations() {
				checks = append(checks, r.Recipe(c.Targets[0], c.Choice+choice).DeriveAll(c.Workload, &pb.Description{})...)
			}
			now, runs := loadWhatRuns(e, rand.New(rand.NewPCG(choice, c.Choice)), c, checks)
			if !runs {
				failing++
				t.Log("it runs on none of the data: ", c.Workload.Queries[c.Targets[0]].GetText())
				continue
			}
			for _, check := range checks {
				proved.add(check.Relation.Name, prove(t, e, c.Number, check, now))
			}
		}
	}
	if failing*50 > len(cases)*int(choices) {
		t.Errorf("%d queries ran on none of the data", failing)
	}
	return proved
}

// loadWhatRuns tries less and less data, as a join fails where a match is not unique.
func loadWhatRuns(e *prometheus, r *rand.Rand, c generate.Case, checks []*relation.Check) (now time.Time, runs bool) {
	q, now := c.Workload.Queries[c.Targets[0]], randomPresent(r)
	texts, times := []string{q.GetText()}, []time.Time{}
	for _, check := range checks {
		texts, times = append(texts, check.Added().GetText()), append(times, lastEvaluation(check.Added(), now))
	}
	return now, slices.ContainsFunc([]int{5, 3, 2, 1, 1, 1}, func(n int) bool {
		e.loadFor(r, c.Workload.Workload, texts[:min(len(texts), n*n)], n)
		return !slices.ContainsFunc(slices.Compact(slices.Clone(times)), func(at time.Time) bool {
			_, err := e.try(q.GetText(), at)
			return err != nil
		})
	})
}

func TestRelationsReachInsideRealQueries(t *testing.T) {
	t.Parallel()
	p, _ := planner.New(planner.Config{})
	structured, reached := 0, 0
	for _, c := range asWritten(t, corpusPath(t)) {
		text := c.Workload.Queries[c.Targets[0]].GetText()
		if !hasStructure(text) {
			continue
		}
		if structured++; slices.ContainsFunc(structural, func(letter string) bool { return isConclusive(t, p, c, letter) }) {
			reached++
		} else {
			t.Log("not reached: ", strings.Join(strings.Fields(text), " "))
		}
	}
	t.Logf("reached %d of %d", reached, structured)
	if structured == 0 || reached*100 < structured*90 {
		t.Error("want at least 90%")
	}
}

// hasStructure looks for a window, a grouping, a quantile or a top-k. It asks
// Prometheus's tree, so that a site that is not found still counts.
func hasStructure(text string) (found bool) {
	tree, _ := parse.PromQL(text)
	parser.Inspect(tree, func(node parser.Node, _ []parser.Node) error {
		switch n := node.(type) {
		case *parser.MatrixSelector, *parser.SubqueryExpr:
			found = true
		case *parser.AggregateExpr:
			found = found || len(n.Grouping) > 0 || n.Without || n.Op == parser.QUANTILE || n.Op == parser.TOPK || n.Op == parser.BOTTOMK
		case *parser.Call:
			found = found || strings.Contains(n.Func.Name, "quantile")
		}
		return nil
	})
	return found
}

func isConclusive(t *testing.T, p *planner.Planner, c generate.Case, letter string) bool {
	r, _ := relation.Named(letter)
	check := r.Recipe(c.Targets[0], c.Choice).Derive(c.Workload, &pb.Description{})
	if check == nil {
		return false
	}
	must := func(reply *pb.Reply, err error) *pb.Reply {
		if err != nil {
			t.Fatal(err)
		}
		return reply
	}
	base := &pb.PlanTask{Workload: check.Base}
	return check.Judge(relation.Replies{
		Base:    must(p.Plan(t.Context(), base)),
		Related: must(p.Plan(t.Context(), &pb.PlanTask{Workload: check.Related})),
		Alone:   must(p.Plan(t.Context(), &pb.PlanTask{Workload: check.Alone()})),
		Witness: must(p.Price(t.Context(), &pb.PriceTask{Base: base, Query: check.Added(), Derivation: check.Derivation})),
	}, relation.Tolerance{}).Verdict != relation.Inconclusive
}
