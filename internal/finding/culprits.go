package finding

import (
	"cmp"
	"maps"
	"slices"

	"github.com/planfuzz/planfuzz/internal/trial"
)

// nameCulprits explains the samples by few suspects: the commonest takes all that
// have it, and so on with the rest. Spare samples have a say only once the others
// are explained.
func nameCulprits(samples []*Finding) {
	type charge struct {
		change trial.Change
		Suspect
	}
	for open := slices.Clone(samples); ; {
		counts := map[charge]int{}
		onlySpares := !slices.ContainsFunc(open, func(f *Finding) bool { return !f.isSpare() && len(f.Suspects) > 0 })
		for _, f := range open {
			for _, suspect := range f.Suspects {
				counts[charge{f.Change(), suspect}] += rank(onlySpares || !f.isSpare())
			}
		}
		if len(counts) == 0 {
			return
		}
		top := slices.MinFunc(slices.Collect(maps.Keys(counts)), func(a, b charge) int {
			return cmp.Or( // of equals, an identity says more than an operator
				counts[b]-counts[a], cmp.Compare(a.change, b.change), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Operator, b.Operator),
				cmp.Compare(a.Identity, b.Identity), rank(a.Harms)-rank(b.Harms),
			)
		})
		open = slices.DeleteFunc(open, func(f *Finding) bool {
			if f.Change() == top.change && slices.Contains(f.Suspects, top.Suspect) {
				f.Culprit = top.Suspect
			}
			return f.Culprit != Suspect{}
		})
	}
}

// weigh has a rule's draft lead with the kind of check whose verdict it changes the
// most often. The others are side effects.
func weigh(samples []*Finding) {
	type kind struct {
		Suspect
		change            trial.Change
		relation, variant string
	}
	kindOf := func(f *Finding) kind { return kind{f.Culprit, f.Change(), f.Relation.Name, f.Check.Variant} }
	samples = slices.DeleteFunc(slices.Clone(samples), func(f *Finding) bool { return f.Culprit.Rule == "" || f.In() != trial.InVerdict })
	counts := map[kind]int{}
	for _, f := range samples {
		counts[kindOf(f)] += f.Count
	}
	for _, f := range samples {
		f.weight = counts[kindOf(f)]
	}
}

// commonest is how many causes between estimates get a draft of their own, for each
// change and aspect. One that a rule accounts for always does.
const commonest = 3

// gatherRare puts the rest into one finding for each change, and those that only a
// merge has into another. It is given the commonest first.
func gatherRare(findings []*Finding) (kept []*Finding) {
	type class struct {
		change trial.Change
		in     trial.Aspect
	}
	seen := map[class]int{}
	var rare [][]*Finding
	for _, f := range findings {
		c := class{f.Change(), f.In()}
		isGuess := f.betweenEstimates() && f.Culprit.Rule == ""
		alike := func(causes []*Finding) bool {
			return causes[0].Change() == f.Change() && causes[0].isSpare() == f.isSpare()
		}
		if seen[c] += rank(isGuess); !isGuess || seen[c] <= commonest {
			kept = append(kept, f)
		} else if i := slices.IndexFunc(rare, alike); i >= 0 {
			rare[i] = append(rare[i], f)
		} else {
			rare = append(rare, []*Finding{f})
		}
	}
	for _, causes := range rare {
		kept = append(kept, gather(causes))
	}
	return kept
}

// gather's id is made of the causes' ids, so that to know it is to know just those.
func gather(causes []*Finding) *Finding {
	if len(causes) == 1 {
		return causes[0]
	}
	slices.SortStableFunc(causes, betterExampleFirst)
	all := *causes[0]
	all.Gathers, all.Count, all.Others = len(causes), 0, slices.Clone(causes)
	var ids []string
	for _, f := range causes {
		all.Count, all.Others, ids = all.Count+f.Count, append(all.Others, f.Others...), append(ids, f.ID)
	}
	slices.Sort(ids)
	all.ID = hash(ids...)
	return &all
}
