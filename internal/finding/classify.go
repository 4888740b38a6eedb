package finding

import (
	"cmp"
	"slices"

	"github.com/planfuzz/planfuzz/internal/relation"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A cause is what the findings of one class have in common.
type cause struct {
	id        string
	diagnosis Diagnosis
	relation  *relation.Relation
	variant   string
	language  pb.Language
}

// cause goes by the shape of a workload only for a failure. A missing rule shrinks
// to a different shape for each statistic, and a heuristic misses on any shape, so
// there the shapes are listed in one draft and do not each make their own.
func (f *Finding) cause() cause {
	switch {
	case f.Kind() == KindWrongResult && len(f.Check.Options.GetDisabledRules()) > 0:
		return cause{id: string(KindWrongResult), variant: f.Check.Variant}
	case f.Kind() != KindViolation || f.Check.Estimated:
		return cause{id: f.ID}
	case f.Diagnosis == SearchMiss && f.Relation.Expect != relation.StaysEqual:
		return cause{diagnosis: SearchMiss}
	default:
		return cause{"", f.Diagnosis, f.Relation, f.Check.Variant, f.Case.Queries[f.Case.Target].GetLanguage()}
	}
}

// Classify returns one finding for each cause, the worst first. Call it once no
// sample is being examined.
func (b *Buckets) Classify() (findings []*Finding) {
	var samples []*Finding
	for _, bucket := range b.inOrder {
		samples = append(samples, bucket.counted()...)
	}
	for _, f := range samples {
		f.identify()
	}
	samples = withoutLuckyAnswers(samples)
	slices.SortStableFunc(samples, betterExampleFirst)
	byCause, byID := map[cause]*Finding{}, map[string]*Finding{}
	for _, f := range samples {
		switch first := cmp.Or(byID[f.ID], byCause[f.cause()]); {
		case first == nil:
			byCause[f.cause()], byID[f.ID], findings = f, f, append(findings, f)
		case byID[f.ID] == nil && f.Minimal:
			first.Others, byID[f.ID] = append(first.Others, f), first
			fallthrough
		default:
			first.Count += f.Count
		}
	}
	slices.SortStableFunc(findings, worseFirst)
	return findings
}

// betterExampleFirst goes by the skeleton, so that other seeds choose the same example.
func betterExampleFirst(a, b *Finding) int {
	return cmp.Or(
		confirmedFirst(a, b), cmp.Compare(b.gap().width, a.gap().width),
		cmp.Compare(a.Queries(), b.Queries()), cmp.Compare(len(a.skeleton), len(b.skeleton)),
		cmp.Compare(a.ID, b.ID), cmp.Compare(a.CaseNumber, b.CaseNumber),
	)
}

func confirmedFirst(a, b *Finding) int {
	switch {
	case a.Confirmed == b.Confirmed:
		return 0
	case a.Confirmed:
		return -1
	}
	return 1
}

// worseFirst puts failures before violations, and what is confirmed or proven before
// what is likely. It then goes by how many checks a finding stands for.
func worseFirst(a, b *Finding) int {
	rank := func(f *Finding) int {
		switch {
		case f.Kind() != KindViolation:
			return 0
		case f.Outcome.Evidence == relation.Proven:
			return 1
		}
		return 2
	}
	return cmp.Or(confirmedFirst(a, b), cmp.Compare(rank(a), rank(b)), cmp.Compare(b.gap().width, a.gap().width), cmp.Compare(b.Count, a.Count), cmp.Compare(a.ID, b.ID))
}
