package finding

import (
	"context"
	"errors"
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
		case errors.Is(err, errHurry):
			return nil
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

// withoutLuckyAnswers counts a violation towards a wrong result of the same check on
// the same shape. It is that fault, on data where the answers happen to agree.
func withoutLuckyAnswers(samples []*Finding) []*Finding {
	wrong := slices.DeleteFunc(slices.Clone(samples), func(f *Finding) bool { return f.Kind() != KindWrongResult })
	return slices.DeleteFunc(samples, func(f *Finding) bool {
		i := slices.IndexFunc(wrong, func(w *Finding) bool {
			return w.Check.Relation == f.Check.Relation && w.Check.Variant == f.Check.Variant && w.skeleton == f.skeleton && w.Change() == f.Change()
		})
		if i < 0 || f.Kind() != KindViolation {
			return false
		}
		wrong[i].Count += f.Count
		return true
	})
}
