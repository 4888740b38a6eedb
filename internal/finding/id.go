package finding

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/trial"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// IDs lists every id by which another campaign may report the same cause.
func (f *Finding) IDs() []string {
	ids := []string{f.ID}
	for _, other := range f.Others {
		ids = append(ids, other.ID)
	}
	return ids
}

// IsKnown goes by every example of the cause: another seed may lead with any of them.
// Of several causes that are gathered, each must be known.
func (f *Finding) IsKnown(known map[string]bool) bool {
	if f.Gathers > 0 {
		return known[f.ID] || !slices.ContainsFunc(f.Others[:f.Gathers], func(cause *Finding) bool { return !cause.IsKnown(known) })
	}
	return slices.ContainsFunc(f.IDs(), func(id string) bool { return known[id] })
}

// identify hashes the skeleton of the case that the check is derived from. The
// relation's own constants are left out, with the names and the plans.
func (f *Finding) identify() {
	var parts []string
	for i, q := range f.Case.Queries {
		parts = append(parts, skeleton(q, f.Case.Trees[i].Skeleton()))
	}
	slices.Sort(parts)
	f.skeleton = strings.Join(parts, "\n") + marks(f.Case.GetDiscardsRawData(), f.Case.GetRetainsResults())
	name := ""
	if f.Check.Relation != nil {
		name = f.Check.Relation.Name + f.Check.Variant
	}
	if f.IsSearchMiss() { // a missing rule of the same shape must not pass for it
		name += string(SearchMiss)
	}
	f.ID = hash(string(f.Change())+string(f.Kind()), name+f.Culprit.Rule, cmp.Or(f.estimateClass(), f.skeleton))
}

// identifyByCause gives a finding whose cause is known an id that does not depend
// on its example.
func (f *Finding) identifyByCause() {
	switch {
	case f.In() == trial.InScale:
		f.ID, f.Others = hash(string(f.Change()), string(trial.InScale)), nil
	case f.Culprit.Harms:
		f.ID = hash(string(f.Change()), "harmful rule", f.Culprit.Rule)
	case f.Culprit.Rule != "":
		f.ID = hash(string(f.Change()), "rule", f.Culprit.Rule)
	case f.Culprit.Identity != "":
		f.ID = hash(string(f.Change()), "identity", f.Culprit.Identity)
	case f.IsSearchMiss():
		f.ID = hash(string(f.Change()), string(SearchMiss))
	}
}

func hash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, " ") + "\n"))
	return hex.EncodeToString(sum[:4])
}

// marks is longer the more flags are set, so that a plainer case has a shorter skeleton.
func marks(flags ...bool) string {
	var b strings.Builder
	for i, set := range flags {
		if set {
			fmt.Fprint(&b, " +", i)
		}
	}
	return b.String() + ";"
}

func skeleton(q *pb.Query, text string) string {
	return fmt.Sprint(int32(q.GetLanguage()), text, marks(!workload.IsExact(q.GetAccuracy()), q.GetMaxLatencyMs() > 0, q.GetPhaseMs() > 0, q.GetRange() != nil))
}
