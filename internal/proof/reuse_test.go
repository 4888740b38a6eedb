package proof

import (
	"testing"
	"time"

	"github.com/planfuzz/planfuzz/internal/generate"
	"github.com/planfuzz/planfuzz/internal/relation"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

func TestDerivationsGiveTheAddedQuerysAnswer(t *testing.T) {
	forEachEngine(t, func(t *testing.T, e engine) {
		proved := tally{}
		forEachCase(t, e, 1, 250, func(c generate.Case, now time.Time) {
			for _, r := range reuseRelations() {
				for _, target := range c.Targets {
					if check := r.Recipe(target, c.Choice).Derive(c.Workload, &pb.Description{}); check != nil {
						proved.add(r.Name, prove(t, e, c.Number, check, now))
					}
				}
			}
		})
		for _, r := range reuseRelations() {
			// SQL has no rates. Should the relation ever apply there, it is proved too.
			if r.Name != "o-equivalent-range-function" || e.language() != pb.Language_LANGUAGE_SQL {
				proved.require(t, r.Name, 40)
			}
		}
	})
}

func reuseRelations() (reuse []*relation.Relation) {
	for _, r := range relation.All() {
		if r.Expect == relation.Reuses {
			reuse = append(reuse, r)
		}
	}
	return reuse
}

// prove returns the answer on which the derivation and the engine agree.
func prove(t *testing.T, e engine, number int, check *relation.Check, now time.Time) answer {
	c := claim{check.Base.GetQueries(), check.Derivation, check.Added()}
	derived, own, err := c.try(e, now)
	if err != nil {
		t.Errorf("case %d, %s: %v\n%v", number, check.Relation.Name, err, c)
	} else if !same(e, c.added.GetText(), derived, own) {
		t.Errorf("case %d, %s:\n%v\nderived:%v\nthe engine's:%v", number, check.Relation.Name, c, derived, own)
	}
	return own
}
