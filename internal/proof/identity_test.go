package proof

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/planfuzz/planfuzz/internal/generate"
	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/lang/sql/identity"
	"github.com/planfuzz/planfuzz/internal/relation"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

var (
	identityProofs = flag.Int("identity-proofs", 12, "on how many answers with rows each identity is proved")
	identitySeed   = flag.Uint64("identity-seed", 1, "the seed of those statements and their data")
)

// generalSQL describes a planner that is given every statement, and is asked for answers.
var generalSQL = &pb.Description{Dialect: pb.Dialect_DIALECT_POSTGRESQL, PlansApart: true, Measures: true}

// eachCheck derives the checks of some relations from generated statements over
// facts, and runs both sides of those that are wanted on data for which truth holds.
func eachCheck(t *testing.T, facts, truth []*pb.Source, relations []*relation.Relation, cases int,
	wanted func(name string) bool, ran func(name string, check *relation.Check, base, related []string),
) {
	// Each session has data of its own, and one of them gets new data now and then.
	sessions, r := make([]*postgres, 5), rand.New(rand.NewPCG(*identitySeed, 0))
	for i := range sessions {
		sessions[i] = newPostgres(t)
		sessions[i].loadCatalog(r, truth)
	}
	g := generate.New(generate.Config{
		Seed: *identitySeed, Features: lang.AllFeatures, Languages: []pb.Language{pb.Language_LANGUAGE_SQL}, Sources: facts, OneQuery: true,
	})
	runs := 0
	for n := 0; n < cases && !t.Failed() && wanted(""); n++ {
		c, err := g.Case(n)
		if err != nil {
			t.Fatal(err)
		}
		for _, rel := range relations {
			for _, check := range rel.Recipe(0, c.Choice).DeriveAll(c.Workload, generalSQL) {
				name := rel.Name
				if check.Identity.From != "" {
					name = check.Variant
				}
				if len(check.Agree) == 0 || !wanted(name) {
					continue
				}
				if runs++; runs%10 == 0 {
					lang.Pick(r, sessions...).loadCatalog(r, truth)
				}
				base := c.Workload.GetQueries()[0].GetText() // so that respelling the base is proved too
				if check.Spelled() {
					base = check.Base.GetQueries()[0].GetText()
				}
				for _, p := range sessions {
					ran(name, check, p.multiset(base), p.multiset(check.Related.GetQueries()[0].GetText()))
				}
			}
		}
	}
}

func named(t *testing.T, name string) *relation.Relation {
	r, err := relation.Named(name)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// A quota is how many more proofs each claim needs. The empty name asks about any.
type quota map[string]int

func (q quota) wanted(name string) bool { return q[name] > 0 || name == "" && len(q) > 0 }

func (q quota) meet(name string) {
	if q[name]--; q[name] <= 0 {
		delete(q, name)
	}
}

// proveAll also shows that each statement is valid: an error of the server ends the test.
func proveAll(t *testing.T, left quota, relations ...*relation.Relation) {
	eachCheck(t, catalog(), catalog(), relations, 5000**identityProofs, left.wanted, func(name string, check *relation.Check, base, related []string) {
		if !slices.Equal(base, related) {
			t.Errorf("%s:\n%s\ngives %q\n\n%s\ngives %q", name, check.Base.GetQueries()[0].GetText(), base, check.Related.GetQueries()[0].GetText(), related)
		}
		if len(base) > 0 { // empty answers agree too easily
			left.meet(name)
		}
	})
	if !t.Failed() && len(left) > 0 {
		t.Errorf("these were short of proofs, by so many: %v", left)
	}
}

func TestIdentitiesKeepTheAnswer(t *testing.T) {
	t.Parallel()
	left := quota{"respelled": 5 * *identityProofs}
	for _, id := range identity.Describe() {
		left[id.Name] = *identityProofs
	}
	proveAll(t, left, named(t, "equivalent-rewrite"), named(t, "respelled"))
}

func TestSpelledSharingKeepsTheAnswer(t *testing.T) {
	t.Parallel()
	left := quota{}
	relations := slices.DeleteFunc(relation.All(), func(r *relation.Relation) bool {
		return r.Expect != relation.Reuses || !r.Supports(generalSQL) || r.Name == "g-outer-over-result" // a top-k breaks ties
	})
	for _, r := range relations {
		left[r.Name] = *identityProofs
	}
	proveAll(t, left, relations...)
}

// Told that facts hold when they do not, each identity that relies on them must be refuted.
func TestPreconditionsMatter(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name    string
		falsify func(*pb.Source)
		refuted []string
	}{
		{"NOT NULL", func(table *pb.Source) {
			for _, c := range table.GetColumns() {
				c.NotNull = false
			}
		}, []string{
			"null-test-of-not-null", "coalesce-of-not-null", "not-in-as-not-exists", "left-join-as-not-exists", "count-of-not-null",
			"except-as-not-exists", "intersect-as-exists",
		}},
		{"keys", func(table *pb.Source) { table.Keys = nil }, []string{
			"join-along-foreign-key", "self-join-on-key", "unused-left-join", "distinct-over-key", "grouping-over-key",
		}},
		{"foreign keys", func(table *pb.Source) { table.ForeignKeys = nil }, []string{"join-along-foreign-key", "semi-join-along-foreign-key"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			var truth []*pb.Source
			for _, table := range catalog() {
				test.falsify(table)
				truth = append(truth, table)
			}
			left := quota{}
			for _, name := range test.refuted {
				left[name] = 1
			}
			eachCheck(t, catalog(), truth, []*relation.Relation{named(t, "equivalent-rewrite")}, 50_000, left.wanted, func(name string, _ *relation.Check, base, related []string) {
				if !slices.Equal(base, related) {
					left.meet(name)
				}
			})
			if len(left) > 0 {
				t.Errorf("not refuted: %v", left)
			}
		})
	}
}
