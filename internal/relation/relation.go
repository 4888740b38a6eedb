// Package relation derives related workloads, and judges how their costs compare.
//
//	case ─Recipe.Derive→ Check ─planner→ Replies ─Check.Judge→ Judgement
//
// Each relation is one file, and one line of the table below. A reuse relation
// adds a query q′ that can be derived from a query q; the others change the
// workload and compare totals.
package relation

import (
	"fmt"
	"slices"
	"strings"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

var all = []*Relation{
	looserAccuracy,
	filterOnGroupKey,
	coarserGrouping,
	nestedShorterWindow,
	otherQuantileRank,
	exactDuplicate,
	outerOverResult,
	otherStatistic,
	otherRepeatInterval,
	smallerTopK,
	unionOfSelections,
	binaryOverResult,
	longerWindow,
	longerWindowRollup,
	equivalentRangeFunction,
	filterThenRollup,
	tighterAccuracy,
	addedQuery,
	noRawRetention,
	ruleOff,
	resultsRetained,
	relaxedLatency,
	addedIndex,
	togetherVsApart,
	equivalentRewrite,
	respelled,
	renamed,
	reordered,
	searchGap,
	repeatable,
	disjointCopy,
	moreData,
}

// A Relation is how to derive a related workload, and how the costs must compare.
type Relation struct {
	Name string
	// Change says what q′ is, or what is done to the workload.
	Change string
	// Derivation says how q′ follows from q. Only reuse relations have one.
	Derivation string
	// Applies says what a case needs for the relation to make a check.
	Applies string
	// Miss is the title of a draft.
	Miss   string
	Expect Expectation
	// PerCase relations are checked once for a case, and not once for each query.
	PerCase bool

	// likely is set if even a sound planner's estimates can break the relation.
	likely bool
	needs  []pb.Fact
	// supports, if set, says whether the planner has what else the relation needs.
	supports func(*pb.Description) bool
	// builtOn lists the relations that fail too if this one fails for their reason.
	builtOn []*Relation
	// One of these is set. It returns nil if the relation does not apply.
	reuse  func(target) *reuse
	change func(target) *Check
	// respells is set if the query that change puts in the target's place has the same answer.
	respells bool
	// each, if set, takes the place of change for a planner of PostgreSQL's dialect,
	// and makes a check for every variant that applies.
	each func(t target, only string) []*Check
}

// An Expectation is how the related workload's cost must compare with the base's.
type Expectation uint8

// The expectations.
const (
	Reuses Expectation = iota
	DoesNotFall
	DoesNotRise
	StaysEqual
	Doubles
	Rises
)

func (e Expectation) String() string {
	return [...]string{"show the reuse", "not fall", "not rise", "be equal", "double", "rise"}[e]
}

// All returns every relation.
func All() []*Relation { return slices.Clone(all) }

// Named returns the relation with a full name, a name without its letter, or a letter.
func Named(name string) (*Relation, error) {
	wanted := strings.ToLower(strings.TrimSpace(name))
	for _, r := range all {
		letter, rest, _ := strings.Cut(r.Name, "-")
		if wanted == r.Name || r.Expect == Reuses && (wanted == letter || wanted == rest) {
			return r, nil
		}
	}
	return nil, fmt.Errorf("unknown relation %q; `fuzzer relations` lists them", name)
}

// Evidence is the grade of a violation that compares totals.
func (r *Relation) Evidence() Evidence {
	if r.likely || r.Expect == Reuses {
		return Likely
	}
	return Proven
}

// Supports reports whether a planner models what the relation changes.
func (r *Relation) Supports(planner *pb.Description) bool {
	if r.Expect == Reuses && sharesInText(planner) {
		return spellings[r].cause != nil
	}
	if r.Expect == Reuses && !planner.GetSharesWork() || r.supports != nil && !r.supports(planner) {
		return false
	}
	return !slices.ContainsFunc(r.needs, func(f pb.Fact) bool { return !slices.Contains(planner.GetModels(), f) })
}
