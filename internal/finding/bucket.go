package finding

import (
	"cmp"
	"math"
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/supervisor"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// samplesPerBucket is how many violations with one signature are shrunk.
const samplesPerBucket = 2

// A signature is what can be told of a violation's cause without shrinking it.
type signature struct {
	kind      Kind
	relation  *relation.Relation
	language  pb.Language
	variant   string
	shape     lang.Statistic
	losesPlan bool
}

func (v *Violation) signature() signature {
	s := signature{kind: v.Kind(), language: v.Case.Queries[v.Case.Target].GetLanguage()}
	switch sites := v.Case.Trees[v.Case.Target].Sites(); {
	case s.kind == KindViolation:
		s.relation, s.variant, s.shape, s.losesPlan = v.Relation, v.Check.Variant, v.Check.Shape, v.losesPlan()
	case s.kind != Kind(supervisor.Hang) && len(sites) > 0: // hangs are too slow to shrink many
		s.shape = sites[0].OverTime()
	}
	return s
}

func (v *Violation) losesPlan() bool { return math.IsInf(v.Outcome.Excess, 1) }

type bucket struct {
	samples []*Finding
	count   int
}

// Buckets sorts violations by signature. It must be given them in case order.
type Buckets struct {
	bySignature map[signature]*bucket
	inOrder     []*bucket
}

// Add counts v. If it is among the first of its bucket, Add returns a finding for
// the caller to Examine.
func (b *Buckets) Add(v Violation) *Finding {
	key := v.signature()
	into := b.bySignature[key]
	if into == nil {
		if into = new(bucket); b.bySignature == nil {
			b.bySignature = map[signature]*bucket{}
		}
		b.bySignature[key], b.inOrder = into, append(b.inOrder, into)
	}
	into.count++
	wanted := samplesPerBucket
	if key.kind != KindViolation {
		wanted = 1 // each step costs a restart
	}
	if n := len(into.samples); n == wanted || n > 0 && into.samples[n-1].CaseNumber == v.CaseNumber {
		return nil
	}
	into.samples = append(into.samples, &Finding{Violation: v})
	return into.samples[len(into.samples)-1]
}

// Classify returns one finding for each cause, the worst first. Call it once no
// sample is being examined.
func (b *Buckets) Classify() (findings []*Finding) {
	var samples []*Finding
	for _, bucket := range b.inOrder {
		samples = append(samples, bucket.counted()...)
	}
	for _, f := range samples {
		f.ID = f.id()
	}
	slices.SortStableFunc(samples, func(a, b *Finding) int {
		return cmp.Or(cmp.Compare(a.Queries(), b.Queries()), cmp.Compare(a.length(), b.length()), cmp.Compare(a.CaseNumber, b.CaseNumber))
	})
	for _, f := range samples {
		if i := slices.IndexFunc(findings, f.sameCause); i >= 0 {
			findings[i].Count += f.Count
		} else {
			findings = append(findings, f)
		}
	}
	slices.SortStableFunc(findings, worseFirst)
	return findings
}

// counted returns the samples that stand for the bucket: each stands for itself,
// and the first for the rest. Those that were not shrunk would only repeat it.
func (b *bucket) counted() []*Finding {
	first := b.samples[0]
	samples := slices.DeleteFunc(slices.Clone(b.samples), func(f *Finding) bool { return f != first && !f.Minimal })
	for _, f := range samples {
		f.Count = 1
	}
	first.Count += b.count - len(samples)
	return samples
}

func (f *Finding) length() (n int) {
	for _, q := range f.Case.Queries {
		n += len(q.GetText())
	}
	return n
}

// sameCause takes all search misses of one relation for one. A heuristic misses on
// workloads of any shape, so their shapes say nothing about why.
func (f *Finding) sameCause(other *Finding) bool {
	return f.ID == other.ID || f.Diagnosis == SearchMiss && other.Diagnosis == SearchMiss && f.Relation == other.Relation
}

// worseFirst puts failures before violations, proof before likelihood, and then
// goes by how many checks a finding stands for.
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
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(b.Count, a.Count), cmp.Compare(a.ID, b.ID))
}
