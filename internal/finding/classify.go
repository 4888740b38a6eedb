package finding

import (
	"cmp"
	"math"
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
	rereads   bool
	language  pb.Language
	change    trial.Change
	culprit   Suspect
}

// cause goes by the shape of a workload only for a failure. A missing rule shrinks
// to a different shape for each statistic, and a heuristic misses on any shape, so
// there the shapes are listed in one draft and do not each make their own.
func (f *Finding) cause() cause {
	switch estimated, _ := f.estimateCause(); {
	case f.Culprit.Identity != "":
		return cause{variant: f.Culprit.Identity}
	case f.In() == trial.InScale || f.Culprit != Suspect{}:
		return cause{id: string(f.Kind()), culprit: f.Culprit}
	case estimated != "":
		return cause{variant: estimated}
	case f.Kind() == KindWrongResult && len(f.Check.Options.GetDisabledRules()) > 0:
		return cause{id: string(KindWrongResult), variant: f.Check.Variant}
	case f.Kind() != KindViolation:
		return cause{id: f.ID}
	case f.IsSearchMiss():
		return cause{diagnosis: SearchMiss}
	case f.Diagnosis == SearchMiss: // one search serves both languages
		return cause{diagnosis: SearchMiss, relation: f.Check.Relation, variant: f.Check.Variant}
	case f.Check.Rereads:
		return cause{diagnosis: f.Diagnosis, rereads: true, language: f.Case.Queries[f.Case.Target].GetLanguage()}
	default:
		return cause{diagnosis: f.Diagnosis, relation: f.Check.Relation, variant: f.Check.Variant, language: f.Case.Queries[f.Case.Target].GetLanguage()}
	}
}

// IsSearchMiss leaves out a cost that depends on spelling, names or order. That is a
// fault of its own, even if a stronger search would hide it.
func (f *Finding) IsSearchMiss() bool {
	return f.Diagnosis == SearchMiss && (f.Relation.Expect != relation.StaysEqual || f.Change() != "")
}

// Classify returns one finding for each cause, the commonest first. Unless it is the
// last call, it leaves out the buckets that are still to be examined.
func (b *Buckets) Classify(last bool) []*Finding {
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
	slices.SortStableFunc(samples, betterExampleFirst)
	findings := group(samples)
	for _, f := range findings {
		f.identifyByCause()
	}
	slices.SortFunc(findings, func(a, b *Finding) int {
		return cmp.Or(rank(a.isSpare())-rank(b.isSpare()), b.Count-a.Count, cmp.Compare(a.ID, b.ID))
	})
	return gatherRare(findings)
}

// A shape is a check, but for its names and constants.
type shape struct {
	relation          *relation.Relation
	variant, skeleton string
	change            trial.Change
}

// group makes the first sample of each cause a finding, and counts the rest towards it.
func group(samples []*Finding) (findings []*Finding) {
	byCause, byID, wrong, leads := map[cause]*Finding{}, map[string]*Finding{}, map[shape]*Finding{}, map[*Finding]*Finding{}
	for _, f := range samples {
		cause, shape := f.cause(), shape{f.Check.Relation, f.Check.Variant, f.skeleton, f.Change()}
		cause.change = f.Change()
		lead := cmp.Or(byID[f.ID], byCause[cause], f)
		switch {
		case f.Kind() == KindViolation && wrong[shape] != nil: // it is that fault, on data where the answers happen to agree
			lead = wrong[shape]
		case lead == f:
			byCause[cause], byID[f.ID], findings = f, f, append(findings, f)
		case byID[f.ID] == nil && f.Minimal:
			lead.Others, byID[f.ID] = append(lead.Others, f), lead
		}
		if leads[f] = lead; lead != f {
			lead.Count += f.Count
		}
		if f.Kind() == KindWrongResult {
			wrong[shape] = lead
		}
		if lead.isSpare() { // a finding that only a merge has takes its checks from the others
			lead.Count++
			leads[f.spareOf].Count--
		}
	}
	return findings
}

// betterExampleFirst leads with the best evidence, which is what --min-evidence sees.
// In the end it goes by the skeleton, so that other seeds choose the same example.
func betterExampleFirst(a, b *Finding) int {
	merits := func(f *Finding) []int {
		return []int{rank(!f.isSpare()), rank(f.Kind() == KindWrongResult), rank(f.Outcome.Evidence == relation.Proven), rank(f.tellsCause()), f.weight}
	}
	return cmp.Or(
		slices.Compare(merits(b), merits(a)), clearerFirst(a, b), rank(b.Minimal)-rank(a.Minimal),
		cmp.Compare(a.Queries(), b.Queries()), cmp.Compare(len(a.skeleton), len(b.skeleton)),
		cmp.Compare(a.ID, b.ID), cmp.Compare(a.CaseNumber, b.CaseNumber),
	)
}

// tellsCause prefers a changed verdict, which says what is missed. Where a rule does
// harm the verdicts are its side effects, and a cost says more.
func (f *Finding) tellsCause() bool { return (f.In() == trial.InCost) == f.Culprit.Harms }

// clearerFirst orders the examples of one cause: by whether execution bears them
// out, whether they are typical, whether the clock shows it, and whether the gap is
// plain. The widest gaps are not preferred: they often take a second miss.
func clearerFirst(a, b *Finding) int {
	clarity := func(f *Finding) []int {
		_, typical := f.estimateCause()
		faster, _ := relation.Saves(f.Outcome.Replies)
		sides := f.Outcome.Replies.Measured.GetMeasurements()
		timed := faster && max(sides[0].GetSeconds(), sides[1].GetSeconds()) > clearSeconds
		return []int{rank(f.Confirmed), rank(typical), rank(!math.IsInf(f.Ratio(), 1)), rank(timed), min(f.gap().width, len(gapRatios)-1)}
	}
	return slices.Compare(clarity(b), clarity(a))
}

// clearSeconds is well above the noise in timing one statement.
const clearSeconds = 0.001

func rank(better bool) int {
	if better {
		return 1
	}
	return 0
}
