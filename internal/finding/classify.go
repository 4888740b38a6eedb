package finding

import (
	"cmp"
	"slices"

	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/trial"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A cause is what the findings of one class have in common.
type cause struct {
	id        string
	diagnosis Diagnosis
	relation  *relation.Relation
	variant   string
	language  pb.Language
	change    trial.Change
	culprit   Suspect
}

// cause goes by the shape of a workload only for a failure. A missing rule shrinks
// to a different shape for each statistic, and a heuristic misses on any shape, so
// there the shapes are listed in one draft and do not each make their own.
func (f *Finding) cause() cause {
	switch estimated, _ := f.estimateCause(); {
	case f.In() == trial.InScale || f.Culprit != Suspect{}:
		return cause{id: string(f.Kind()), culprit: f.Culprit}
	case estimated != "":
		return cause{variant: estimated}
	case f.Kind() == KindWrongResult && len(f.Check.Options.GetDisabledRules()) > 0:
		return cause{id: string(KindWrongResult), variant: f.Check.Variant}
	case f.Kind() != KindViolation:
		return cause{id: f.ID}
	case f.isSearchMiss():
		return cause{diagnosis: SearchMiss}
	default:
		return cause{diagnosis: f.Diagnosis, relation: f.Check.Relation, variant: f.Check.Variant, language: f.Case.Queries[f.Case.Target].GetLanguage()}
	}
}

// isSearchMiss leaves out a cost that depends on spelling, names or order. That is a
// fault of its own, even if a stronger search would hide it.
func (f *Finding) isSearchMiss() bool {
	return f.Diagnosis == SearchMiss && (f.Relation.Expect != relation.StaysEqual || f.Change() != "")
}

// Classify returns one finding for each cause, the commonest first. Unless it is the
// last call, it leaves out the buckets that are still to be examined.
func (b *Buckets) Classify(last bool) (findings []*Finding) {
	var samples []*Finding
	for _, bucket := range b.inOrder {
		if last || bucket.Samples[0].Examined {
			samples = append(samples, bucket.counted()...)
		}
	}
	nameCulprits(samples)
	weigh(samples)
	for _, f := range samples {
		f.identify()
	}
	samples = withoutLuckyAnswers(samples)
	slices.SortStableFunc(samples, betterExampleFirst)
	byCause, byID := map[cause]*Finding{}, map[string]*Finding{}
	for _, f := range samples {
		cause := f.cause()
		cause.change = f.Change()
		switch first := cmp.Or(byID[f.ID], byCause[cause]); {
		case first == nil:
			byCause[cause], byID[f.ID], findings = f, f, append(findings, f)
		case byID[f.ID] == nil && f.Minimal:
			first.Others, byID[f.ID] = append(first.Others, f), first
			fallthrough
		default:
			first.Count += f.Count
		}
	}
	for _, f := range findings {
		f.identifyByCause()
	}
	slices.SortFunc(findings, func(a, b *Finding) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.ID, b.ID)) })
	return gatherRare(findings)
}

// betterExampleFirst goes by the skeleton, so that other seeds choose the same example.
func betterExampleFirst(a, b *Finding) int {
	return cmp.Or(
		rank(a.spare)-rank(b.spare), rank(b.tellsCause())-rank(a.tellsCause()), b.weight-a.weight, clearerFirst(a, b), rank(b.Minimal)-rank(a.Minimal),
		cmp.Compare(a.Queries(), b.Queries()), cmp.Compare(len(a.skeleton), len(b.skeleton)),
		cmp.Compare(a.ID, b.ID), cmp.Compare(a.CaseNumber, b.CaseNumber),
	)
}
