package finding

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/shrink"
	"github.com/planfuzz/planfuzz/internal/trial"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// shrunk is a likely violation of f-exact-duplicate on one query, with some changes.
func shrunk(t *testing.T, query string, changes ...func(*Finding)) Finding {
	t.Helper()
	w := &pb.Workload{Queries: []*pb.Query{{Text: query, Language: pb.Language_LANGUAGE_PROMQL, IntervalMs: 60000}}}
	if strings.HasPrefix(query, "SELECT") {
		w.Queries[0].Language = pb.Language_LANGUAGE_SQL
	}
	parsed, err := workload.Parse(w)
	if err != nil {
		t.Fatal(err)
	}
	r, _ := relation.Named("f")
	f := Finding{Minimal: true, Violation: Violation{
		Case: shrink.Case{Parsed: parsed}, Relation: r, Check: &relation.Check{Relation: r, Base: w, Related: w},
		Outcome: trial.Outcome{Judgement: relation.Judgement{Verdict: relation.Violated, Evidence: relation.Likely}},
	}}
	for _, change := range changes {
		change(&f)
	}
	return f
}

func diagnosed(d Diagnosis) func(*Finding) { return func(f *Finding) { f.Diagnosis = d } }

func unshrunk(f *Finding) { f.Minimal = false }

func proven(f *Finding) { f.Outcome.Evidence = relation.Proven }

// dearer makes it a regression in cost, in a bucket of its own for each hint.
func dearer(hint string, suspects ...Suspect) func(*Finding) {
	return func(f *Finding) {
		f.Hint, f.Suspects, f.Check = hint, suspects, &relation.Check{Base: f.Check.Base}
		f.Outcome.Contrast = &trial.Contrast{Change: trial.Regression, In: trial.InCost, Moved: trial.Base, Ratio: 2}
	}
}

// shard returns the buckets of every nth of some findings, each of which is a case.
func shard(index, n int, cases []Finding) *Buckets {
	b := &Buckets{}
	for i := index; i < len(cases); i += n {
		f := cases[i]
		f.CaseNumber = i
		if sample := b.Add(f.Violation); sample != nil {
			b.Settle(sample, f)
		}
	}
	return b
}

func classify(cases ...Finding) []*Finding { return shard(0, 1, cases).Classify(true) }

func tally(findings []*Finding) (lines []string) {
	for _, f := range findings {
		lines = append(lines, fmt.Sprint(f.ID, "×", f.Count))
	}
	return lines
}

func known(findings ...*Finding) map[string]bool {
	ids := map[string]bool{}
	for _, f := range findings {
		for _, id := range f.IDs() {
			ids[id] = true
		}
	}
	return ids
}

func TestASecondCauseDoesNotHideBehindTheFirst(t *testing.T) {
	for name, pair := range map[string][]Finding{
		"a missing rule, of a search miss's shape": {shrunk(t, "x", diagnosed(SearchMiss)), shrunk(t, "y", diagnosed(MissingRule))},
		"a missing rule that was not shrunk":       {shrunk(t, "x", diagnosed(SearchMiss)), shrunk(t, "sum(x)", diagnosed(MissingRule), unshrunk)},
		"a rule that is lost, and that does harm":  {shrunk(t, "x", dearer("", Suspect{Rule: "r"})), shrunk(t, "sum(x)", dearer("", Suspect{Rule: "r", Harms: true}))},
	} {
		findings := classify(pair...)
		if len(findings) != 2 || findings[0].IsKnown(known(findings[1])) || findings[1].IsKnown(known(findings[0])) {
			t.Errorf("%s: got %v", name, tally(findings))
		}
	}
}

func TestASearchThatDependsOnOrderIsOneCauseInBothLanguages(t *testing.T) {
	reordered := func(f *Finding) {
		f.Relation, _ = relation.Named("reordered")
		f.Check.Relation = f.Relation
	}
	for diagnosis, want := range map[Diagnosis]int{SearchMiss: 2, MissingRule: 3} {
		findings := classify(
			shrunk(t, "x", reordered, diagnosed(diagnosis)), shrunk(t, "SELECT count(*) FROM t", reordered, diagnosed(diagnosis)),
			shrunk(t, "x", diagnosed(SearchMiss)),
		)
		if len(findings) != want {
			t.Errorf("%s: got %v", diagnosis, tally(findings))
		}
	}
}

func TestAProvenExampleLeads(t *testing.T) {
	findings := classify(shrunk(t, "x", diagnosed(SearchMiss)), shrunk(t, "sum(x)", diagnosed(SearchMiss), proven))
	if len(findings) != 1 || findings[0].Outcome.Evidence != relation.Proven {
		t.Errorf("got %v, the first of them %s", tally(findings), findings[0].Outcome.Evidence)
	}
}

func TestAnIdentityJoinsDifferencesInOtherOperators(t *testing.T) {
	identity := Suspect{Identity: "or-as-list"}
	first, second := shrunk(t, "x", dearer("", Suspect{Operator: "a"}, identity)), shrunk(t, "sum(x)", dearer("", Suspect{Operator: "b"}, identity))
	both, alone := classify(first, second), classify(second)
	if len(both) != 1 || both[0].Culprit != identity || both[0].ID != alone[0].ID {
		t.Errorf("got %v, and of the second alone %v", tally(both), tally(alone))
	}
}

// operators returns a regression for each name, with only that operator as its suspect.
func operators(t *testing.T, names ...string) (cases []Finding) {
	for _, name := range names {
		cases = append(cases, shrunk(t, name+"(x)", dearer(name, Suspect{Operator: name})))
	}
	return cases
}

func TestANewRareCauseIsNotKnown(t *testing.T) {
	common := operators(t, "sum", "sum", "min", "min", "max", "max")
	gathered := func(rare ...string) *Finding {
		findings := classify(slices.Concat(common, operators(t, rare...))...)
		return findings[len(findings)-1]
	}
	before := gathered("avg", "count", "stddev")
	if before.Gathers != 3 || !before.IsKnown(map[string]bool{before.ID: true}) || !gathered("count", "avg").IsKnown(known(before)) {
		t.Errorf("%d causes are gathered, and some are not known", before.Gathers)
	}
	if gathered("avg", "count", "abs").IsKnown(known(before)) {
		t.Error("a new cause passes for known")
	}
}

func TestAMergeHasTheFindingsAndCountsOfTheWhole(t *testing.T) {
	a, b := Suspect{Rule: "a"}, Suspect{Rule: "b"}
	merged := func(cases []Finding) []*Finding {
		all := shard(0, 2, cases)
		all.Merge(shard(1, 2, cases))
		return all.Classify(true)
	}
	missing, miss := shrunk(t, "x", diagnosed(MissingRule)), shrunk(t, "x", diagnosed(SearchMiss))
	if cases := []Finding{missing, miss, miss, miss}; !slices.Equal(tally(merged(cases)), tally(classify(cases...))) {
		t.Errorf("got %v, want %v", tally(merged(cases)), tally(classify(cases...)))
	}

	// What only the shards sampled is a further finding, and does not rename the first.
	either, second := shrunk(t, "x", dearer("", a, b)), shrunk(t, "x", dearer("", b))
	cases := []Finding{either, either, second, second, either}
	got, whole := merged(cases), classify(cases...)
	if len(got) != 2 || got[0].ID != whole[0].ID || got[0].Count != 3 || got[1].Count != 2 {
		t.Errorf("got %v, of a whole with %v", tally(got), tally(whole))
	}
}
