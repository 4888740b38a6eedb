package generate

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/testenv"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

var both = []pb.Language{pb.Language_LANGUAGE_PROMQL, pb.Language_LANGUAGE_SQL}

func mustCase(t *testing.T, g *Generator, n int) Case {
	t.Helper()
	c, err := g.Case(n)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestACaseDependsOnlyOnSeedAndNumber(t *testing.T) {
	config := Config{Seed: 7, Languages: both, Features: lang.CommonFeatures}
	forwards, backwards := New(config), New(config)
	config.Seed++
	other := New(config)
	const n = 50
	var cases [n]Case
	for i := range n {
		cases[n-1-i] = mustCase(t, backwards, n-1-i)
	}
	for i, want := range cases {
		if got := mustCase(t, forwards, i); !proto.Equal(got.Workload, want.Workload) || got.Choice != want.Choice {
			t.Errorf("case %d differs", i)
		}
		if proto.Equal(mustCase(t, other, i).Workload, want.Workload) {
			t.Errorf("case %d is the same on the next seed", i)
		}
	}
}

func TestFeaturesCanBeLeftOut(t *testing.T) {
	for feature, marks := range map[string][]string{
		"quantile":       {"quantile_over_time", "quantile(0", "quantile by", "percentile"},
		"top-k":          {"topk", "bottomk", "LIMIT"},
		"rate":           {"(rate(", "increase("},
		"offset":         {"offset", "<= now()"},
		"count-distinct": {"DISTINCT"},
		"without":        {"without"},
		"list-filter":    {"|", " IN "},
		"having":         {"HAVING"},
	} {
		without, err := lang.ParseFeatures([]string{feature, "histogram"})
		if err != nil {
			t.Fatal(err)
		}
		for features, want := range map[lang.Features]bool{lang.CommonFeatures: true, lang.CommonFeatures &^ without: false} {
			var texts strings.Builder
			for g, n := New(Config{Languages: both, Features: features}), 0; n < 300; n++ {
				for _, q := range mustCase(t, g, n).Workload.Queries {
					texts.WriteString(q.GetText())
				}
			}
			for _, mark := range marks {
				if strings.Contains(texts.String(), mark) != want {
					t.Errorf("with %s %t, %q is there %t", feature, want, mark, !want)
				}
			}
		}
	}
}

func TestSeedsAreCheckedAsWrittenAndThenMutated(t *testing.T) {
	input, err := workload.Read([]string{testenv.RuleCorpus(t)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	seeds := input.Workloads[0]
	before := proto.CloneOf(seeds.Workload)
	g := New(Config{Languages: both, Features: lang.CommonFeatures, Seeds: input.Workloads})
	beside := 0
	for n, q := range seeds.Queries {
		c := mustCase(t, g, n)
		if len(c.Targets) != 1 || c.Workload.Queries[c.Targets[0]] != q || len(c.Workload.Queries) > 1+maxNeighbours {
			t.Errorf("case %d is not %s with its neighbours", n, q.GetText())
		}
		beside += len(c.Workload.Queries) - 1
	}
	if beside < len(seeds.Queries) {
		t.Errorf("only %d neighbours in all", beside)
	}
	for n := range 2000 {
		mustCase(t, g, len(seeds.Queries)+n)
	}
	if !proto.Equal(before, seeds.Workload) {
		t.Error("mutation changed the seeds")
	}
}
