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
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

const setup, ownSource = "a long setup", "the_planners_own"

// violated returns a journal in which one relation has lost a plan in some cases.
func violated(t testing.TB, cases int) []byte {
	t.Helper()
	j := New(Terms{Parts: []Part{{Shard: campaign.Shard{Of: 1}}}, Planners: []Planner{{}}})
	g := generate.New(generate.Config{Features: lang.CommonFeatures, Languages: []pb.Language{pb.Language_LANGUAGE_PROMQL}})
	r, _ := relation.Named("repeatable")
	planned := &pb.Reply{Script: &pb.Script{Setup: setup}}
	for number := range cases {
		c, err := g.Case(number)
		if err != nil {
			t.Fatal(err)
		}
		c.Workload.Sources = append(c.Workload.Sources, &pb.Source{Name: ownSource, Fixed: true})
		j.Buckets.Add(finding.Violation{
			CaseNumber: number, Case: shrink.Case{Parsed: c.Workload}, Relation: r, Check: r.Recipe(0, 0).Derive(c.Workload, nil),
			Outcome: trial.Outcome{Judgement: relation.Judgement{Verdict: relation.Violated, Excess: math.Inf(1)}, Replies: relation.Replies{Base: planned}},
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

func TestWhatSamplesHaveInCommonIsKeptOnce(t *testing.T) {
	text := violated(t, 2)
	if setups, sources := bytes.Count(text, []byte(setup)), bytes.Count(text, []byte(ownSource)); setups != 1 || sources != 1 {
		t.Errorf("it has the setup %d times, and the source %d", setups, sources)
	}
	j, err := parse(text)
	if err != nil {
		t.Fatal(err)
	}
	samples := j.Buckets.Unexamined()
	for _, s := range samples {
		if workload.Source(s.Check.Related, ownSource) == nil || s.Outcome.Replies.Base.GetScript().GetSetup() != setup {
			t.Errorf("case %d came back as %v and %v", s.CaseNumber, s.Check.Related, s.Outcome.Replies.Base)
		}
	}
	if _, err := parse(bytes.Replace(text, []byte(`"setups"`), []byte(`"other"`), 1)); err == nil || len(samples) != 2 {
		t.Errorf("there are %d samples, and without their setup the error is %v", len(samples), err)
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
