package proof

import (
	"slices"
	"testing"
	"time"

	"github.com/planfuzz/planfuzz/internal/generate"
	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/relation"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

const unedited = "a site in place, unedited"

func kindsOfRewrite(language pb.Language) []string {
	both := []string{unedited, "respelled", "equivalent-rewrite", "filters reordered", "keys reordered", "parentheses"}
	if language == pb.Language_LANGUAGE_PROMQL {
		return append(both, "operands swapped", "a range in seconds", "upper case", "an average as a sum over a count",
			"a rate as an increase over its window", "a comparison turned round", "a value as a pattern")
	}
	return append(both, "a window in seconds", "lower case", "an equality as a list", "a list as a disjunction",
		"a list as a double negation", "a filter on a key as HAVING", "count(*) as count(1)")
}

// This also shows that each generated query runs: an engine's error ends the test.
func TestRewritesKeepTheAnswer(t *testing.T) {
	forEachEngine(t, func(t *testing.T, e engine) {
		proved := tally{}
		forEachCase(t, e, 2, 300, func(c generate.Case, now time.Time) {
			for i, q := range c.Workload.GetQueries() {
				original := e.run(q.GetText(), now)
				for _, r := range slices.Concat(rewritesOf(c.Workload.Trees[i]), checkedRewrites(t, c, i)) {
					if got := e.run(r.Text, now); !same(e, q.GetText(), original, got) {
						t.Errorf("case %d, %s:\n%s gives%v\n%s gives%v", c.Number, r.Name, q.GetText(), original, r.Text, got)
					}
					proved.add(r.Name, original)
				}
			}
		})
		for _, kind := range kindsOfRewrite(e.language()) {
			proved.require(t, kind, 10)
		}
	})
}

func rewritesOf(q lang.Query) []lang.Rewrite {
	rewrites := slices.Concat(q.Respellings(), q.Rewrites())
	for _, site := range q.Sites() {
		rewrites = append(rewrites, lang.Rewrite{Name: unedited, Text: site.InPlace()})
	}
	return rewrites
}

// checkedRewrites returns what the relations put in a query's place, once under
// the relation's name and once under that of its variant.
func checkedRewrites(t *testing.T, c generate.Case, target int) (rewrites []lang.Rewrite) {
	for _, name := range []string{"respelled", "equivalent-rewrite"} {
		r, err := relation.Named(name)
		if err != nil {
			t.Fatal(err)
		}
		if check := r.Recipe(target, c.Choice).Derive(c.Workload, &pb.Description{}); check != nil {
			text := check.Related.GetQueries()[target].GetText()
			rewrites = append(rewrites, lang.Rewrite{Name: name, Text: text}, lang.Rewrite{Name: check.Variant, Text: text})
		}
	}
	return rewrites
}
