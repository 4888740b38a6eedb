// Package view is a report as its readers see it: plain data, from which each
// format is rendered. It knows nothing of campaigns.
//
// Every string is raw, and may come from a user's file or from a planner. Each
// format escapes it in its own way.
package view

import "time"

// A Report is what one campaign, or one comparison of two builds, found.
type Report struct {
	// Planners holds the planner, or in a comparison A and then B.
	Planners []Planner
	// CostUnit and WorkUnit are empty if the planner names none.
	CostUnit, WorkUnit string
	// Fuzzer is the version that made the report, and Command the words that run it again.
	Fuzzer  string
	Command []string
	Seed    uint64
	Cases   int
	Elapsed time.Duration
	// Caveats are what a reader must know to trust the rest: that the campaign
	// was cut short, or that the builds are only partly comparable.
	Caveats []Prose
	// Findings are shown in this order. See Rank.
	Findings  []Finding
	Relations []Relation
	// Reasons say why checks were inconclusive, the commonest first.
	Reasons []Reason
	// Comparison is nil unless two builds were compared.
	Comparison *Comparison
}

// A Planner is one build under test.
type Planner struct {
	Name, Version, Search string
	DisabledRules         []string
	// Command is empty for the built-in planner.
	Command string
}

// A Relation is the verdicts of one relation's checks. In a comparison they are B's.
type Relation struct {
	Name string
	Verdicts
	// Untested is the sentence that says why it made no check.
	Untested string
}

// Verdicts counts checks by how they ended.
type Verdicts struct{ Holds, Violated, Inconclusive, Crashed int }

// Checks is how many there were.
func (v Verdicts) Checks() int { return v.Holds + v.Violated + v.Inconclusive + v.Crashed }

// Conclusive is how many of them showed anything.
func (v Verdicts) Conclusive() int { return v.Checks() - v.Inconclusive }

// Total adds up the verdicts of all relations.
func (r *Report) Total() (sum Verdicts) {
	for _, v := range r.Relations {
		sum = Verdicts{sum.Holds + v.Holds, sum.Violated + v.Violated, sum.Inconclusive + v.Inconclusive, sum.Crashed + v.Crashed}
	}
	return sum
}

// Tested is false if the report shows nothing, for good or ill, about the planner.
func (r *Report) Tested() bool {
	return len(r.Findings) > 0 || r.Total().Conclusive() > 0 || r.Comparison != nil && len(r.Comparison.Costs) > 0
}

// A Reason is why some checks were inconclusive.
type Reason struct {
	Text   string
	Checks int
}

// A Comparison is how two builds priced the same workloads.
type Comparison struct {
	// Cheaper, Same and Dearer count workloads by B's cost against A's, within the tolerance.
	Cheaper, Same, Dearer int
	// Costs are the workloads that both builds planned. Near neighbours may be
	// merged into one pair.
	Costs []CostPair
	// Spread is the ratio B/A at a few ranks, from the least to the greatest.
	Spread []Quantile
}

// A CostPair is what A and B charge for some workloads.
type CostPair struct {
	A, B      float64
	Workloads int
}

// A Quantile is a ratio and the name of its rank, such as "median".
type Quantile struct {
	Name  string
	Ratio float64
}
