package relation

import (
	"math/rand/v2"

	"github.com/cespare/xxhash/v2"

	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Recipe makes a check from a case, and makes it anew from a smaller one.
type Recipe struct {
	// Relation is nil for a probe, which only asks the planner to plan the case.
	Relation *Relation
	// Target is the query that the relation is applied to.
	Target int
	// Choice settles which site, key and constant the relation picks.
	Choice uint64
	// Variant, if set, is the one that a relation with several is to make.
	Variant string
}

// Recipe returns the recipe for one query of a case, given the case's own choice.
func (r *Relation) Recipe(target int, caseChoice uint64) Recipe {
	return Recipe{Relation: r, Target: target, Choice: rand.NewPCG(caseChoice^xxhash.Sum64String(r.Name), uint64(target)).Uint64()}
}

// RulesOff returns the recipes that switch off each of a planner's rules in turn.
func RulesOff(planner *pb.Description) (recipes []Recipe) {
	for i := range planner.GetRules() {
		recipes = append(recipes, Recipe{Relation: ruleOff, Choice: uint64(i)})
	}
	return recipes
}

// AtNextSite returns r with the choice that starts one site further on: see atSite.
func (r Recipe) AtNextSite() Recipe {
	r.Choice += 1 << 32
	return r
}

// Derive returns the first of the recipe's checks, or nil if it has none.
func (r Recipe) Derive(w workload.Parsed, planner *pb.Description) *Check {
	if checks := r.DeriveAll(w, planner); len(checks) > 0 {
		return checks[0]
	}
	return nil
}

// DeriveAll returns the recipe's checks for a planner: none if the relation does
// not apply, and several only if it makes one for each variant.
func (r Recipe) DeriveAll(w workload.Parsed, planner *pb.Description) (checks []*Check) {
	t := target{Parsed: w, index: r.Target, query: w.Queries[r.Target], choice: r.Choice, planner: planner}
	var one *Check
	switch {
	case r.Relation == nil:
		return []*Check{{Base: w.Workload}}
	case r.Relation.each != nil && planner.GetDialect() == pb.Dialect_DIALECT_POSTGRESQL:
		checks = r.Relation.each(t, r.Variant)
	case r.Relation.reuse != nil:
		one = r.Relation.reuse(t).check(t)
	default:
		one = r.Relation.change(t)
	}
	if one != nil {
		checks = append(checks, one)
	}
	for _, c := range checks {
		c.Relation, c.Estimated = r.Relation, planner.GetMeasures() && !planner.GetAnswers()
		if planner.GetMeasures() || planner.GetAnswers() {
			c.Agree = append(c.Agree, t.agreeing(c)...)
		}
	}
	return checks
}
