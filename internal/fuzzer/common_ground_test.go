package fuzzer

import (
	"fmt"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

func TestOnlyWhatBothBuildsHaveIsCompared(t *testing.T) {
	table := func(name string, rows uint64, column, value string) *pb.Source {
		return &pb.Source{Name: name, RowsHeld: rows, Columns: []*pb.Column{{Name: column, Values: []string{value}}}}
	}
	sql, promQL := pb.Language_LANGUAGE_SQL, pb.Language_LANGUAGE_PROMQL
	a := &pb.Description{Languages: []pb.Language{sql, promQL}, Prices: true, Sources: []*pb.Source{table("t", 100, "c", "a's"), table("u", 5, "c", ""), table("old", 5, "c", "")}}
	b := &pb.Description{Languages: []pb.Language{sql}, Rules: []*pb.Rule{{Name: "new"}}, Sources: []*pb.Source{table("t", 101, "c", "b's"), table("u", 5, "d", "")}}
	b.Sources[0].ForeignKeys = []*pb.ForeignKey{{Table: "u"}}

	g := inCommon(a, b)
	if want := (&pb.Description{Languages: []pb.Language{sql}, Sources: []*pb.Source{table("t", 101, "c", "b's")}}); !proto.Equal(g.Description, want) || g.dataDiffers {
		t.Errorf("got %v", g)
	}
	const want = "[{Only one build takes [promql]} {Only one build lists the rules [new]} {Only one build has the sources [old]} {These sources are left out, because their columns differ [u]}]"
	if got := fmt.Sprint(g.unlike); got != want {
		t.Errorf("got %s", got)
	}
	if b.Sources[0].RowsHeld = 200; !inCommon(a, b).dataDiffers {
		t.Error("twice the rows count as the same data")
	}
	if b.Sources = nil; len(inCommon(a, b).GetLanguages()) > 0 {
		t.Error("with no source in common, there is still a language to test")
	}
}
