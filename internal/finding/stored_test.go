package finding

import (
	"bytes"
	"testing"

	"github.com/planfuzz/planfuzz/internal/generate"
	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/relation"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// FuzzStored checks that a check file that opens is written back as it was read.
func FuzzStored(f *testing.F) {
	c, err := generate.New(generate.Config{Features: lang.CommonFeatures, Languages: []pb.Language{pb.Language_LANGUAGE_PROMQL}}).Case(0)
	if err != nil {
		f.Fatal(err)
	}
	planner := &pb.Description{StrongestSearch: "exact", Rules: []*pb.Rule{{Name: "only"}}}
	for _, r := range relation.All() {
		for kind, check := range map[Kind]*relation.Check{KindViolation: r.Recipe(0, 0).Derive(c.Workload, planner), "crash": relation.Recipe{}.Derive(c.Workload, planner)} {
			if check == nil {
				continue
			}
			text, err := Stored{Relation: r, Kind: kind, Options: &pb.Options{Search: "s"}, Check: check}.Marshal()
			if _, unread := parseStored(text); err != nil || unread != nil {
				f.Fatalf("%s: %v, %v", text, err, unread)
			}
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		stored, err := parseStored(text)
		if err != nil {
			return
		}
		first, _ := stored.Marshal()
		if stored, err = parseStored(first); err != nil {
			t.Fatal(err)
		}
		if second, _ := stored.Marshal(); !bytes.Equal(first, second) {
			t.Fatalf("%s became %s", first, second)
		}
	})
}
