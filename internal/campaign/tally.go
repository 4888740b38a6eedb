package campaign

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/trial"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// maxReasons bounds the inconclusive reasons that are told apart, because a
// planner may put a query in each.
const maxReasons = 10_000

// A Tally counts verdicts.
type Tally struct {
	Cases     int
	Relations []RelationTally
	// Executed is how many checks had both sides executed to the end.
	Executed int
	// Reasons counts why checks were inconclusive.
	Reasons map[string]int
	// UsedRules holds the rules that the planner says some chosen plan relied on.
	UsedRules map[string]bool
}

// A RelationTally counts one relation's verdicts.
type RelationTally struct {
	Relation *relation.Relation
	// Verdicts is indexed by verdict.
	Verdicts [relation.Crashed + 1]int
}

func newTally(relations []*relation.Relation) Tally {
	t := Tally{Reasons: map[string]int{}, UsedRules: map[string]bool{}}
	for _, r := range relations {
		t.Relations = append(t.Relations, RelationTally{Relation: r})
	}
	return t
}

func (t *Tally) add(checks []*relation.Check, outcomes []trial.Outcome) {
	t.Cases++
	for i, o := range outcomes {
		for _, reply := range []*pb.Reply{o.Replies.Base, o.Replies.Related} {
			for _, name := range reply.GetUsedRules() {
				t.UsedRules[name] = true
			}
		}
		if sides := o.Replies.Measured.GetMeasurements(); len(sides) > 0 && !slices.ContainsFunc(sides, (*pb.Measurement).GetTimedOut) {
			t.Executed++
		}
		row := slices.IndexFunc(t.Relations, func(r RelationTally) bool { return r.Relation == checks[i].Relation })
		if t.Relations[row].Verdicts[o.Verdict]++; o.Verdict != relation.Inconclusive {
			continue
		}
		if len(t.Reasons) >= maxReasons && t.Reasons[o.Reason] == 0 {
			o.Reason = "other reasons"
		}
		t.Reasons[o.Reason]++
	}
}

// Total is how many checks had a verdict.
func (t *Tally) Total(verdict relation.Verdict) (n int) {
	for _, r := range t.Relations {
		n += r.Verdicts[verdict]
	}
	return n
}

// Checks is how many checks there were.
func (t *Tally) Checks() int {
	return t.Total(relation.Holds) + t.Total(relation.Violated) + t.Total(relation.Inconclusive) + t.Total(relation.Crashed)
}
