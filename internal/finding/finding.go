// Package finding turns a flood of violations into a few findings.
//
//	violations ─bucket→ samples ─shrink, diagnose→ findings ─classify→ one for each cause
//
// Nothing here depends on the order in which a campaign's jobs finish.
package finding

import (
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/shrink"
	"github.com/planfuzz/planfuzz/internal/supervisor"
	"github.com/planfuzz/planfuzz/internal/trial"
)

// A Violation is a check that was violated or that crashed. In a comparison it is
// one on which the builds differ, and its outcome is that of the worse.
type Violation struct {
	Seed       uint64
	CaseNumber int
	Case       shrink.Case
	// Relation is the one that found it, also when Check has become a probe.
	Relation *relation.Relation
	Choice   uint64
	Check    *relation.Check
	Outcome  trial.Outcome
	// Hint tells differences in cost apart before they are shrunk.
	Hint string
}

// A Kind is one of the constants below, or else how the planner failed.
type Kind string

// The kinds of finding in which the planner did reply.
const (
	KindViolation   Kind = "violation"
	KindWrongResult Kind = "wrong-result"
)

// Kind returns the kind of finding that v makes.
func (v *Violation) Kind() Kind {
	switch {
	case v.Outcome.Failure != nil:
		return Kind(v.Outcome.Failure.Kind)
	case v.Outcome.Wrong != "":
		return KindWrongResult
	}
	return KindViolation
}

// A Diagnosis says which part of a planner is at fault.
type Diagnosis string

// The diagnoses. There is none if the planner names no strongest search.
const (
	Undiagnosed Diagnosis = ""
	SearchMiss  Diagnosis = "search miss"
	MissingRule Diagnosis = "missing rule"
)

// A Finding is a violation, made as small as it could be, that stands for others.
type Finding struct {
	Violation
	ID        string
	Diagnosis Diagnosis
	// Minimal is set if shrinking ran to its end.
	Minimal bool
	// Confirmed is set if execution bore it out. See Examiner.Confirm.
	Confirmed bool
	// Count is how many checks it stands for.
	Count int
	// ExplainFailure is set if the planner failed when it was asked for its plans.
	ExplainFailure *supervisor.Failure
	// Suspects are what may account for a difference between two builds, and Culprit
	// the one of them that accounts for the most findings.
	Suspects []Suspect
	Culprit  Suspect
	// Others are the smallest examples of other shapes that it stands for.
	Others []*Finding
	// Gathers, if set, is how many rare causes it stands for. Others starts with them.
	Gathers int

	skeleton string
	// afterGap is set if an earlier violation showed that the search misses plans.
	afterGap bool
	// spareOf is set if one campaign would not have sampled it, but a shard did. It is
	// the sample that stands for it in that campaign.
	spareOf *Finding
	// weight ranks the examples of one rule.
	weight int
}

// Queries is the size of the larger workload.
func (f *Finding) Queries() int {
	return max(len(f.Check.Base.GetQueries()), len(f.Check.Related.GetQueries()))
}

func (f *Finding) isSpare() bool { return f.spareOf != nil }
