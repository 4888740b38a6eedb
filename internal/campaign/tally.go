package campaign

import (
	"cmp"
	"maps"
	"slices"

	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/trial"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// The inconclusive reasons that are told apart are bounded in number and in length,
// because a planner may put a query in each.
const (
	maxReasons     = 2000
	maxReasonRunes = 500
)

// Verdicts counts checks, and is indexed by verdict.
type Verdicts [relation.Crashed + 1]int

// A Tally counts verdicts. In a comparison they are build B's.
type Tally struct {
	Cases int `json:"cases"`
	// Verdicts is keyed by the relation's name.
	Verdicts map[string]Verdicts `json:"verdicts"`
	// Executed is how many checks had both sides executed to the end.
	Executed int `json:"executed"`
	// Reasons counts why checks were inconclusive.
	Reasons map[string]int `json:"reasons"`
	// UsedRules holds the rules that the planner says some chosen plan relied on.
	UsedRules  map[string]bool `json:"used_rules"`
	Comparison Comparison      `json:"comparison,omitzero"`
}

func newTally() Tally {
	return Tally{Verdicts: map[string]Verdicts{}, Reasons: map[string]int{}, UsedRules: map[string]bool{}}
}

func (t *Tally) count(check *relation.Check, o trial.Outcome) {
	for _, reply := range []*pb.Reply{o.Replies.Base, o.Replies.Related} {
		for _, name := range reply.GetUsedRules() {
			t.UsedRules[name] = true
		}
	}
	if o.Replies.RanToTheEnd() {
		t.Executed++
	}
	row := t.Verdicts[check.Relation.Name]
	row[o.Verdict]++
	if t.Verdicts[check.Relation.Name] = row; o.Verdict == relation.Inconclusive {
		reason := []rune(o.Reason)
		t.Reasons[string(reason[:min(len(reason), maxReasonRunes)])]++
	}
}

func (t *Tally) add(other *Tally) {
	t.Cases, t.Executed = t.Cases+other.Cases, t.Executed+other.Executed
	for name, row := range other.Verdicts {
		for verdict, n := range t.Verdicts[name] {
			row[verdict] += n
		}
		t.Verdicts[name] = row
	}
	for reason, n := range other.Reasons {
		if len(t.Reasons) >= maxReasons && t.Reasons[reason] == 0 {
			reason = "other reasons"
		}
		t.Reasons[reason] += n
	}
	maps.Copy(t.UsedRules, other.UsedRules)
	t.Comparison.add(&other.Comparison)
}

// Total is how many checks had one of some verdicts.
func (t *Tally) Total(verdicts ...relation.Verdict) (n int) {
	for _, row := range t.Verdicts {
		for _, verdict := range verdicts {
			n += row[verdict]
		}
	}
	return n
}

// Checks is how many checks there were.
func (t *Tally) Checks() int {
	return t.Total(relation.Holds, relation.Violated, relation.Inconclusive, relation.Crashed)
}

// Commonest lists why checks were inconclusive, the commonest reason first.
func (t *Tally) Commonest() []string {
	return slices.SortedFunc(maps.Keys(t.Reasons), func(a, b string) int { return cmp.Or(t.Reasons[b]-t.Reasons[a], cmp.Compare(a, b)) })
}
