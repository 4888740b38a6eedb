package finding

import (
	"context"
	"slices"

	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/shrink"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// blameRule moves f to rule-off if one of its sides fails that too. A rule that
// does harm breaks many relations, and is one finding, which names it.
func (e Examiner) blameRule(ctx context.Context, f *Finding) error {
	recipes := relation.RulesOff(e.Description())
	if f.Change() != "" || !f.Minimal || !f.mayBeARule() || len(recipes) == 0 || !slices.Contains(e.Relations, recipes[0].Relation) {
		return nil
	}
	// Any rule will do at each step: one can hide another's fault, and so seem its cause.
	failsWithoutARule := func(c shrink.Case) (bool, error) {
		for _, recipe := range recipes {
			if adopted, err := e.adoptRecipe(ctx, f, recipe, c); adopted || err != nil {
				return adopted, err
			}
		}
		return false, nil
	}
	for _, side := range []*pb.Workload{f.Check.Base, f.Check.Related} {
		parsed, err := workload.Parse(side)
		if err != nil {
			return err
		}
		switch adopted, err := failsWithoutARule(shrink.Case{Parsed: parsed}); {
		case err != nil:
			return err
		case adopted:
			f.Relation = f.Check.Relation
			return e.shrinkWhile(f, failsWithoutARule)
		}
	}
	return nil
}

// mayBeARule leaves out a dependence on spelling or order, and a missed reuse that
// needs no other query. Those would remain if the rule did no harm.
func (f *Finding) mayBeARule() bool {
	if f.Kind() == KindWrongResult {
		return true
	}
	if f.Diagnosis != Undiagnosed || f.Check.Estimated {
		return false
	}
	if d := f.Check.Derivation; d != nil {
		return len(f.Check.Base.GetQueries()) > len(d.GetInputs())
	}
	return f.Check.Relation.Expect == relation.DoesNotFall || f.Check.Relation.Expect == relation.DoesNotRise
}

// simplifyRelation moves f to a simpler relation that fails on the same small case:
// one missing rule breaks every relation that rests on it, and is one finding.
func (e Examiner) simplifyRelation(ctx context.Context, f *Finding) error {
	if f.Check.Relation == nil || !f.Minimal {
		return nil
	}
	alone := shrink.Case{Parsed: f.Case.Only(f.Case.Target)}
	for _, r := range f.Check.Simpler() {
		if !slices.Contains(e.Relations, r) {
			continue
		}
		for _, c := range []shrink.Case{alone, f.Case} {
			switch adopted, err := e.adoptAtAnySite(ctx, f, r, c); {
			case err != nil:
				return err
			case adopted:
				f.Relation = r
				return e.shrink(ctx, f)
			}
		}
	}
	return nil
}

// adoptAtAnySite is adopt, for each site of the target at which r may be applied.
func (e Examiner) adoptAtAnySite(ctx context.Context, f *Finding, r *relation.Relation, c shrink.Case) (adopted bool, err error) {
	recipe := relation.Recipe{Relation: r, Choice: f.Choice, Variant: f.Check.Variant}
	for range max(1, len(c.Trees[c.Target].Sites())) {
		if adopted, err = e.adoptRecipe(ctx, f, recipe, c); adopted || err != nil {
			break
		}
		recipe = recipe.AtNextSite()
	}
	return adopted, err
}
