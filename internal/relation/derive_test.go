package relation

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/generate"
	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/render"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

var planner = &pb.Description{StrongestSearch: "exact", Rules: []*pb.Rule{{Name: "only"}}}

func sources() []*pb.Source {
	labels := []*pb.Column{{Name: "zone", DistinctValues: 5}, {Name: "pod", DistinctValues: 100}, {Name: "le", DistinctValues: 1}}
	return []*pb.Source{
		{Name: "x", SeriesCount: 10_000, SampleIntervalMs: 15_000, Columns: labels},
		{Name: "y", SeriesCount: 10_000, SampleIntervalMs: 15_000, Columns: labels},
		{Name: "t", RowsPerSecond: 1000, TimeColumn: "ts", Columns: []*pb.Column{
			{Name: "ts", Type: pb.ColumnType_COLUMN_TYPE_TIMESTAMP},
			{Name: "zone", Type: pb.ColumnType_COLUMN_TYPE_STRING, DistinctValues: 5},
			{Name: "Shop", Type: pb.ColumnType_COLUMN_TYPE_INTEGER, DistinctValues: 100},
			{Name: "v", Type: pb.ColumnType_COLUMN_TYPE_FLOAT},
		}},
	}
}

// TestDerive shows what a relation makes of each query, taken as a case of its own.
// Run it with -rewrite to update testdata.
func TestDerive(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			r, err := Named(d.Cmd)
			if err != nil {
				t.Fatal(err)
			}
			var out strings.Builder
			for text := range strings.Lines(d.Input) {
				q := &pb.Query{Text: strings.TrimSpace(text), Language: pb.Language_LANGUAGE_PROMQL, IntervalMs: 60_000}
				if strings.Contains(text, "SELECT") {
					q.Language = pb.Language_LANGUAGE_SQL
				}
				w, err := workload.Parse(&pb.Workload{Queries: []*pb.Query{q}, Sources: sources()})
				if err != nil {
					t.Fatal(err)
				}
				out.WriteString(show(r.Recipe(0, 1).Derive(w, planner), q))
			}
			return out.String()
		})
	})
}

func show(c *Check, original *pb.Query) string {
	if c == nil {
		return "does not apply\n"
	}
	var texts []string
	for _, q := range c.Related.GetQueries() {
		if requirements := render.Requirements(q); requirements != render.Requirements(original) {
			texts = append(texts, q.GetText()+" "+requirements)
		} else if q != original {
			texts = append(texts, q.GetText())
		}
	}
	text := strings.Join(texts, " ; ")
	if c.Derivation != nil {
		text += fmt.Sprint("  ← ", c.Derivation.GetTap())
	}
	return text + "\n"
}

// Whatever a relation derives must parse, and it must leave the case as it was.
func TestDerivedWorkloadsParse(t *testing.T) {
	g := generate.New(generate.Config{Seed: 3, Features: lang.CommonFeatures, Languages: []pb.Language{pb.Language_LANGUAGE_PROMQL, pb.Language_LANGUAGE_SQL}})
	for n := range 100 {
		c, err := g.Case(n)
		if err != nil {
			t.Fatal(err)
		}
		before := proto.CloneOf(c.Workload.Workload)
		for _, r := range All() {
			if check := r.Recipe(c.Targets[0], c.Choice).Derive(c.Workload, planner); check != nil {
				if _, err := workload.Parse(check.Related); err != nil {
					t.Errorf("case %d, %s: %v\n%v", n, r.Name, err, check.Related)
				}
			}
		}
		if !proto.Equal(before, c.Workload.Workload) {
			t.Fatalf("case %d was changed", n)
		}
	}
}

func TestWhatASingleEvaluationShows(t *testing.T) {
	q := &pb.Query{Text: "avg by (zone) (rate(x[10m]))", Language: pb.Language_LANGUAGE_PROMQL, IntervalMs: 60_000}
	w, err := workload.Parse(&pb.Workload{Queries: []*pb.Query{q}, Sources: sources()})
	if err != nil {
		t.Fatal(err)
	}
	for want, planner := range map[string]*pb.Description{
		"b c* d f h* k o* p": {SharesWork: true},
		"b c d f h k o p":    {SharesWork: true, Prices: true},
		"b c f h k o p":      {SharesWork: true, Models: []pb.Fact{pb.Fact_FACT_INTERVALS}},
	} {
		var posed []string
		for letter := range strings.FieldsSeq("b c d f h k m o p") {
			r, _ := Named(letter)
			switch c := r.Recipe(0, 1).Derive(w, planner); {
			case !r.Supports(planner) || !c.FarCheaper:
			case c.Rereads:
				posed = append(posed, letter+"*")
			default:
				posed = append(posed, letter)
			}
		}
		if got := strings.Join(posed, " "); got != want {
			t.Errorf("%v: got %s, want %s, where * marks those that show a second read", planner, got, want)
		}
	}
}
