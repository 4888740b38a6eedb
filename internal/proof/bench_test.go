package proof

import (
	"testing"

	"github.com/planfuzz/planfuzz/internal/generate"
	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/relation"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// BenchmarkChecks is the fuzzer's own work on one case of general SQL: it writes a
// statement, reads it, and derives every check.
func BenchmarkChecks(b *testing.B) {
	g := generate.New(generate.Config{Features: lang.AllFeatures, Languages: []pb.Language{pb.Language_LANGUAGE_SQL}, Sources: catalog(), OneQuery: true})
	for n := 0; b.Loop(); n++ {
		c, err := g.Case(n)
		if err != nil {
			b.Fatal(err)
		}
		for _, r := range relation.All() {
			if r.Supports(generalSQL) {
				r.Recipe(0, c.Choice).DeriveAll(c.Workload, generalSQL)
			}
		}
	}
}
