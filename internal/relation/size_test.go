package relation

import (
	"testing"

	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

func TestRowsFollowTheKnownValues(t *testing.T) {
	source := &pb.Source{Name: "x", SeriesCount: 120, Columns: []*pb.Column{
		{Name: "known", DistinctValues: 3, Values: []string{"a", "b", "c"}},
		{Name: "partly", DistinctValues: 4, Values: []string{"a", "b", "c"}},
		{Name: "counted", DistinctValues: 10},
	}}
	for text, want := range map[string]float64{
		`x{known="a"}`:                      40,
		`x{known="z"}`:                      0,
		`x{known!="a", known!="b"}`:         40,
		`x{partly=~"a|y|z"}`:                60,
		`x{counted!="a"}`:                   120,
		`x{counted=~"a|b", counted=~"b|c"}`: 12,
	} {
		query := &pb.Query{Text: text, Language: pb.Language_LANGUAGE_PROMQL, IntervalMs: 60_000}
		w, err := workload.Parse(&pb.Workload{Queries: []*pb.Query{query}, Sources: []*pb.Source{source}})
		if err != nil {
			t.Fatal(err)
		}
		if got := (target{Parsed: w}).rows(w.Trees[0].Sites()[0]); got != want {
			t.Errorf("%s reads %v rows, want %v", text, got, want)
		}
	}
}
