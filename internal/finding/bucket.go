package finding

import (
	"math"
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/supervisor"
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
	relation  *relation.Relation
	language  pb.Language
	variant   string
	shape     lang.Statistic
	losesPlan bool
	gap       gap
}

func (v *Violation) signature() signature {
	s := signature{kind: v.Kind(), language: v.Case.Queries[v.Case.Target].GetLanguage()}
	switch sites := v.Case.Trees[v.Case.Target].Sites(); {
	case s.kind == KindViolation && v.Check.Estimated:
		s.relation, s.variant, s.gap = v.Relation, v.Check.Variant, v.gap()
	case s.kind == KindViolation || s.kind == KindWrongResult:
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
	gists       []string
}

// maxGists bounds the buckets of a planner that puts its input in its panics.
const maxGists = 16

func (b *Buckets) gist(failure *supervisor.Failure) string {
	gist := failure.Gist()
	if !slices.Contains(b.gists, gist) {
		if len(b.gists) == maxGists {
			return ""
		}
		b.gists = append(b.gists, gist)
	}
	return gist
}

// Add counts v. If it is among the first of its bucket, Add returns a finding for
// the caller to Examine.
func (b *Buckets) Add(v Violation) *Finding {
	key := v.signature()
	if failure := v.Outcome.Failure; failure != nil {
		key.variant = b.gist(failure)
	}
	into := b.bySignature[key]
	if into == nil {
		if into = new(bucket); b.bySignature == nil {
			b.bySignature = map[signature]*bucket{}
		}
		b.bySignature[key], b.inOrder = into, append(b.inOrder, into)
	}
	into.count++
	if n := len(into.samples); n == key.samples() || n > 0 && into.samples[n-1].CaseNumber == v.CaseNumber {
		return nil
	}
	into.samples = append(into.samples, &Finding{Violation: v})
	return into.samples[len(into.samples)-1]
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
