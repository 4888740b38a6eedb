package view

import (
	"cmp"
	"slices"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Finding is one cause, with the smallest example of it.
type Finding struct {
	ID, Title         string
	Relation, Variant string
	Kind              Kind
	Evidence          Evidence
	Confirmation      Confirmation
	// Known is set if it was triaged before.
	Known bool
	// Fails is set if it counts towards a failing exit code.
	Fails bool
	// Change is empty outside a comparison. VerdictChanged is set if a check's
	// verdict differs between the builds, and not only a cost.
	Change         Change
	VerdictChanged bool
	// Count is how many checks it stands for.
	Count int
	// Excess is what is paid for nothing, or in an improvement what is saved, and
	// Ratio the dearer cost over the cheaper. Both are +Inf if a plan is lost, and
	// zero if the finding is not about cost.
	Excess, Ratio float64

	// Story is a few paragraphs that say what is wrong.
	Story []Prose
	Costs []NamedCost
	// Sides ends with the pair to compare: base and related, related and witness,
	// or A and B. Any before those are context. A crash may have only one.
	Sides []Side
	// Stderr is the end of the planner's standard error.
	Stderr   string
	Commands []Command
	// Script is nil unless the planner's own tools can show the plans.
	Script *Script
	// Inputs are the workloads in the planner's own format, if it has one.
	Inputs []Script
	// Origin ends a sentence that says where it was found.
	Origin string
	// Others are examples of other shapes that are taken to have the same cause.
	// Each is named after its relation, and has no plan.
	Others []Side
	// Draft and Check are paths from the report's folder, with forward slashes.
	Draft, Check string
}

// A Kind is what went wrong.
type Kind string

// The kinds.
const (
	Violation   Kind = "violation"
	Crash       Kind = "crash"
	Hang        Kind = "hang"
	BadReply    Kind = "bad-reply"
	WrongResult Kind = "wrong-result"
)

// Evidence is how sure a finding is.
type Evidence string

// The grades of evidence.
const (
	Proven Evidence = "proven"
	Likely Evidence = "likely"
)

// A Confirmation is what executing both sides showed.
type Confirmation string

// The confirmations.
const (
	NotTried    Confirmation = ""
	Confirmed   Confirmation = "confirmed"
	Unconfirmed Confirmation = "not confirmed"
)

// A Change is how build B differs from build A.
type Change string

// The changes.
const (
	Regression  Change = "regression"
	Improvement Change = "improvement"
)

// A NamedCost is one of the figures that a verdict rests on. No plan costs +Inf.
type NamedCost struct {
	Name, Meaning string
	Cost          float64
}

// A Side is a workload, and what a planner made of it.
type Side struct {
	// Name is a heading, such as "Related, as planned".
	Name string
	// Workload names just the workload, such as "Related".
	Workload string
	Queries  []Query
	// Facts are lines about the sources and about what is retained.
	Facts []string
	// Cost is nil if the planner gave no answer, and +Inf if there is no plan.
	Cost *float64
	Plan *pb.Plan
	// Reason is what the planner said instead of giving a plan.
	Reason string
	// Run is nil unless the side was executed.
	Run *Run
}

// A Query is one query of a workload.
type Query struct {
	Text, Requirements string
	Role               Role
}

// A Role is the part that a query has in a reuse check. Most have none.
type Role string

// The roles.
const (
	Input Role = "q"
	Added Role = "q′, added"
)

// A Run is what executing a side took.
type Run struct {
	Seconds, Work float64
	// TimedOut is set if it was stopped after Seconds. Its work is then not known.
	TimedOut bool
}

// A Command is shown, and never run.
type Command struct {
	// Purpose is a few words, such as "Judge it again".
	Purpose string
	Words   []string
}

// A Script is text for the planner's own tools.
type Script struct {
	// Name is a heading, and File a path like Finding.Draft.
	Name, File, Text string
}

// Pair returns the two sides to compare and those before them. If there are fewer
// than two sides, all are in pair.
func (f *Finding) Pair() (pair, context []Side) {
	n := max(len(f.Sides)-2, 0)
	return f.Sides[n:], f.Sides[:n]
}

// Rank puts first what a maintainer should read first. Ties keep their order.
func Rank(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(
			last(a.Known, b.Known),
			last(a.Change == Improvement, b.Change == Improvement),
			last(!a.VerdictChanged, !b.VerdictChanged),
			last(a.Kind != WrongResult, b.Kind != WrongResult),
			last(a.Kind == Violation && a.Change == "", b.Kind == Violation && b.Change == ""),
			last(a.Confirmation != Confirmed, b.Confirmation != Confirmed),
			last(a.Confirmation == Unconfirmed, b.Confirmation == Unconfirmed),
			cmp.Compare(b.Excess, a.Excess),
		)
	})
}

// last orders what has a property after what has not.
func last(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	default:
		return -1
	}
}
