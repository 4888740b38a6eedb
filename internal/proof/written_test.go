package proof

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/lang/sql"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// awkward is a table whose columns differ in ways that their facts do not show.
func awkward() *pb.Source {
	const text, float, instant = pb.ColumnType_COLUMN_TYPE_STRING, pb.ColumnType_COLUMN_TYPE_FLOAT, pb.ColumnType_COLUMN_TYPE_TIMESTAMP
	return &pb.Source{Name: "awkward", Columns: []*pb.Column{
		column("n", pb.ColumnType_COLUMN_TYPE_INTEGER, true, "1", "2", "3"),
		column("single", float, true, "0.1", "0.2", "0.3"), column("exact", float, true, "0.1", "0.2"),
		column("day", instant, true, "2020-01-01", "2020-01-02"), column("moment", instant, true, "2020-01-01", "2020-01-01 18:00"),
		column("bytewise", text, true, "a", "B", "c", "D"), column("alphabetic", text, true, "a", "B", "c", "D"),
	}}
}

// Generated statements are of a few shapes. These are of the kinds that people and
// their libraries write, and each must keep its answer under every identity.
func TestWrittenStatementsKeepTheAnswer(t *testing.T) {
	t.Parallel()
	script, err := os.ReadFile("testdata/written.sql")
	if err != nil {
		t.Fatal(err)
	}
	keyed := catalog()[0] // the one table whose key the server knows
	keyed.Name = "keyed"
	sessions, r := make([]*postgres, 12), rand.New(rand.NewPCG(*identitySeed, 0))
	for i := range sessions {
		sessions[i] = newPostgres(t)
		sessions[i].loadCatalog(r, append(catalog(), awkward()))
		sessions[i].exec(`CREATE TEMPORARY TABLE keyed AS TABLE "Parent"; ALTER TABLE keyed ADD PRIMARY KEY (id)`)
	}
	for text := range strings.SplitSeq(strings.TrimSuffix(string(script), ";\n"), ";\n") {
		t.Run("", func(t *testing.T) {
			q, err := sql.Language{}.Parse(text)
			if err != nil {
				t.Fatal(err)
			}
			forms := formsOf(q.(lang.Relational), append(catalog(), awkward(), keyed))
			if forms[0].Text == "" {
				t.Fatalf("no identity may touch %s", text)
			}
			forms = append(forms, q.Respellings()...)
			telling := false
			for _, p := range sessions {
				p.t = t
				want := p.multiset(text)
				telling = telling || len(want) > 0
				for _, form := range forms {
					if got := p.multiset(form.Text); len(got) != len(want) || q.HasOneAnswer() && !slices.Equal(got, want) {
						t.Fatalf("%s:\n%s\ngives %q\n\n%s\ngives %q", form.Name, text, want, form.Text, got)
					}
				}
			}
			if !telling {
				t.Errorf("%s never has a row", text)
			}
		})
	}
}

// formsOf returns a statement as identities spell it, and then after each at its first few places.
func formsOf(q lang.Relational, tables []*pb.Source) (forms []lang.Rewrite) {
	for choice := range uint64(4) {
		base, equivalents := q.Identities(tables, "", choice)
		for _, e := range append([]lang.Equivalent{{Rewrite: lang.Rewrite{Name: "unchanged", Text: base}}}, equivalents...) {
			if !slices.Contains(forms, e.Rewrite) {
				forms = append(forms, e.Rewrite)
			}
		}
	}
	return forms
}

// withTotal shares the aggregate of a statement with the same over all of its groups.
func withTotal(t *testing.T, text string) (lang.Sharing, bool) {
	q, err := sql.Language{}.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	fine := q.Sites()[0]
	return q.(lang.Relational).ShareSites([]lang.Site{fine, fine.ToggleKey(fine.Keys[0])})
}

func TestASharedAverageOfRealsIsAsPrecise(t *testing.T) {
	t.Parallel()
	p := newPostgres(t)
	p.exec("CREATE TEMPORARY TABLE t AS SELECT i % 2 AS k, 0.1::real AS x FROM generate_series(1, 10000) i")
	sharing, _ := withTotal(t, "SELECT k, avg(x) FROM t GROUP BY k")
	if plain, shared := p.multiset(sharing.Plain), p.multiset(sharing.Shared); !slices.Equal(plain, shared) {
		t.Errorf("%s\ngives %q, want %q", sharing.Shared, shared, plain)
	}
}

func TestASampleIsNotShared(t *testing.T) {
	if sharing, ok := withTotal(t, "SELECT k, sum(x) FROM t WHERE random() < 0.1 GROUP BY k"); ok {
		t.Errorf("got %s", sharing.Shared)
	}
}
