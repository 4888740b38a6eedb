package finding

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/supervisor"
	"github.com/planfuzz/planfuzz/internal/trial"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// samples is how many violations with one signature are shrunk. Wrong results are
// rare, and one that hid behind another would be the worst to lose.
func (s signature) samples() int {
	if s.kind == KindWrongResult {
		return 50
	}
	return 2
}

// A signature is what can be told of a violation's cause without shrinking it.
type signature struct {
	kind      Kind
	relation  string
	language  pb.Language
	variant   string
	shape     lang.Statistic
	losesPlan bool
	gap       gap
	change    trial.Change
	in        trial.Aspect
}

func (v *Violation) signature() signature {
	s := signature{kind: v.Kind(), language: v.Case.Queries[v.Case.Target].GetLanguage(), change: v.Change(), in: v.In()}
	switch sites := v.Case.Trees[v.Case.Target].Sites(); {
	case s.in == trial.InScale:
		return signature{change: s.change, in: s.in}
	case s.in == trial.InCost:
		s.losesPlan, s.gap.width, s.variant = v.losesPlan(), v.contrastWidth(), v.Hint
		if len(sites) > 0 {
			s.shape = sites[0].OverTime()
		}
	case s.kind == KindViolation && v.Check.Estimated:
		s.relation, s.variant, s.gap = v.Relation.Name, v.Check.Variant, v.gap()
	case s.kind == KindViolation || s.kind == KindWrongResult:
		s.relation, s.variant, s.shape, s.losesPlan = v.Relation.Name, v.Check.Variant, v.Check.Shape, v.losesPlan()
	case s.kind != Kind(supervisor.Hang) && len(sites) > 0: // hangs are too slow to shrink many
		s.shape = sites[0].OverTime()
	}
	return s
}

func (v *Violation) losesPlan() bool { return math.IsInf(v.Outcome.Excess, 1) }

// A Sample is a violation that stands for its bucket. It is never changed: examining
// it makes another.
type Sample struct {
	Finding
	Examined bool

	signature string
	// encoded is its entry in the journal, which is written many times, and parts has
	// what that refers to.
	encoded []byte
	parts   commonParts
}

type bucket struct {
	Signature string `json:"signature"`
	Count     int    `json:"count"`
	Quota     int    `json:"quota"`
	// SearchGap is set if its violations are those of search-gap.
	SearchGap bool      `json:"search_gap,omitzero"`
	Samples   []*Sample `json:"-"`
}

// Buckets sorts violations by signature. It must be given them in case order.
type Buckets struct {
	bySignature map[string]*bucket
	inOrder     []*bucket
	gists       []string
}

// maxGists bounds the buckets of a planner that puts its input in its panics.
const maxGists = 16

func (b *Buckets) gist(gist string) string {
	if !slices.Contains(b.gists, gist) {
		if len(b.gists) >= maxGists {
			return ""
		}
		b.gists = append(b.gists, gist)
	}
	return gist
}

func (b *Buckets) bucket(signature string, quota int) *bucket {
	into := b.bySignature[signature]
	if into == nil {
		if into = (&bucket{Signature: signature, Quota: quota}); b.bySignature == nil {
			b.bySignature = map[string]*bucket{}
		}
		b.bySignature[signature], b.inOrder = into, append(b.inOrder, into)
	}
	return into
}

// Add counts v. If it is among the first of its bucket, Add returns a sample for
// the caller to examine.
func (b *Buckets) Add(v Violation) *Sample {
	key := v.signature()
	if failure := v.Outcome.Failure; failure != nil {
		key.variant = b.gist(failure.Gist())
	}
	into := b.bucket(fmt.Sprint(key), key.samples())
	into.Count++
	if n := len(into.Samples); n == into.Quota || n > 0 && into.Samples[n-1].CaseNumber == v.CaseNumber {
		return nil
	}
	into.SearchGap = v.Check.IsSearchGap() && key.kind == KindViolation && key.change == ""
	afterGap := !into.SearchGap && slices.ContainsFunc(b.inOrder, func(other *bucket) bool { return other.SearchGap })
	into.Samples = append(into.Samples, &Sample{Finding: Finding{Violation: v, afterGap: afterGap}, signature: into.Signature})
	return into.Samples[len(into.Samples)-1]
}

// Settle puts what came of examining a sample in its place.
func (b *Buckets) Settle(sample *Sample, examined Finding) {
	samples := b.bySignature[sample.signature].Samples
	samples[slices.Index(samples, sample)] = &Sample{Finding: examined, Examined: true, signature: sample.signature}
}

// Unexamined returns the samples that are still to be examined.
func (b *Buckets) Unexamined() (samples []*Sample) {
	for _, bucket := range b.inOrder {
		for _, sample := range bucket.Samples {
			if !sample.Examined {
				samples = append(samples, sample)
			}
		}
	}
	return samples
}

// Merge adds other's violations to b's, and shares its samples.
func (b *Buckets) Merge(other *Buckets) {
	for _, gist := range other.gists {
		b.gist(gist)
	}
	for _, from := range other.inOrder {
		into := b.bucket(from.Signature, from.Quota)
		into.Count, into.Samples, into.SearchGap = into.Count+from.Count, append(into.Samples, from.Samples...), from.SearchGap
		slices.SortStableFunc(into.Samples, func(a, b *Sample) int {
			return cmp.Or(cmp.Compare(a.CaseNumber, b.CaseNumber), cmp.Compare(a.Seed, b.Seed))
		})
	}
}

// counted returns copies of the samples that stand for the bucket: each stands for
// itself, and the first for the rest. Spare ones count for nothing, so that a merge
// has the findings and counts of the whole campaign.
func (b *bucket) counted() []*Finding {
	first := b.Samples[0].Finding
	first.Count = b.Count
	samples := []*Finding{&first}
	for i, sample := range b.Samples[1:] {
		switch f := sample.Finding; {
		case !f.Minimal && (!sample.Examined || f.Kind() == first.Kind() && f.Diagnosis == first.Diagnosis): // it would only repeat the first
		case i+1 < b.Quota:
			f.Count, first.Count, samples = 1, first.Count-1, append(samples, &f)
		default:
			f.spareOf, samples = &first, append(samples, &f)
		}
	}
	return samples
}
