package journal

import (
	"bytes"
	"encoding/json"
	"math"
	"testing"

	"github.com/planfuzz/planfuzz/internal/campaign"
	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/generate"
	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/shrink"
	"github.com/planfuzz/planfuzz/internal/trial"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// violated returns a journal in which one relation has lost a plan in some cases.
func violated(t testing.TB, cases int) []byte {
	t.Helper()
	j := New(Terms{Parts: []Part{{Shard: campaign.Shard{Of: 1}}}, Planners: []Planner{{}}})
	g := generate.New(generate.Config{Features: lang.CommonFeatures, Languages: []pb.Language{pb.Language_LANGUAGE_PROMQL}})
	r, _ := relation.Named("repeatable")
	for number := range cases {
		c, err := g.Case(number)
		if err != nil {
			t.Fatal(err)
		}
		j.Buckets.Add(finding.Violation{
			CaseNumber: number, Case: shrink.Case{Parsed: c.Workload}, Relation: r, Check: r.Recipe(0, 0).Derive(c.Workload, nil),
			Outcome: trial.Outcome{Judgement: relation.Judgement{Verdict: relation.Violated, Excess: math.Inf(1)}},
		})
	}
	text, err := json.Marshal(j)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestItDoesNotGrowWithTheCases(t *testing.T) {
	if few, many := violated(t, 10), violated(t, 1000); len(many) != len(few)+len("00") {
		t.Errorf("%d bytes became %d, where only a count should grow", len(few), len(many))
	}
}

// FuzzParse checks that a journal that opens can be classified, and is written back
// as it was read.
func FuzzParse(f *testing.F) {
	text := violated(f, 2)
	if _, err := parse(text); err != nil {
		f.Fatal(err)
	}
	f.Add(text)
	f.Fuzz(func(t *testing.T, text []byte) {
		j, err := parse(text)
		if err != nil {
			return
		}
		j.Buckets.Classify(true)
		first, _ := json.Marshal(j)
		if j, err = parse(first); err != nil {
			t.Fatal(err)
		}
		if second, _ := json.Marshal(j); !bytes.Equal(first, second) {
			t.Fatalf("%s became %s", first, second)
		}
	})
}
