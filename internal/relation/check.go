package relation

import (
	"math/rand/v2"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Recipe makes a check from a case, and makes it anew from a smaller one.
type Recipe struct {
	// Relation is nil for a probe, which only asks the planner to plan the case.
	Relation *Relation
	// Target is the query that the relation is applied to.
	Target int
	// Choice settles which site, key and constant the relation picks.
	Choice uint64
	// Variant, if set, is the one that a relation with several is to make.
	Variant string
}

// Recipe returns the recipe for one query of a case, given the case's own choice.
func (r *Relation) Recipe(target int, caseChoice uint64) Recipe {
	return Recipe{Relation: r, Target: target, Choice: rand.NewPCG(caseChoice^xxhash.Sum64String(r.Name), uint64(target)).Uint64()}
}

// A Check is the requests of one relation on one case.
type Check struct {
	// A probe has only Base.
	Relation      *Relation
	Base, Related *pb.Workload
	// Apart, if set, is planned by itself, and its cost is added to Base's.
	Apart *pb.Workload
	// Options, if set, is merged into the options for Related.
	Options *pb.Options
	// Variant names which of its changes the relation made, if it has several.
	Variant string
	// Identity is set if Related is Base after an identity of relational algebra.
	Identity lang.Identity
	// Estimated is set if the costs are estimates that execution could refute.
	Estimated bool

	// Agree lists the queries whose answers must be the same on both sides. They are
	// compared if planning returns them, or else if Execute is set.
	Agree   []Pair
	Execute bool

	// Derivation is set for reuse: how Related's last query follows from Base. A
	// check of reuse without one is Spelled.
	Derivation *pb.Derivation
	// FarCheaper is set if the facts say that the derivation reads far less than
	// that query would alone. Only then can a planner with no Price be judged.
	FarCheaper bool
	// Rereads is set if q′ reads just the raw data that q does, and a violation shows
	// that the planner reads it twice. Were it read once, something would be saved and
	// all such checks would hold, so they have one cause whatever their relations.
	Rereads bool
	// Shape is the statistic of the site that was edited, to bucket violations by.
	Shape lang.Statistic
}

// Spelled reports whether Base is q and q′ in one statement, and Related is that
// statement with the sharing spelled out.
func (c *Check) Spelled() bool {
	return c.Relation != nil && c.Relation.Expect == Reuses && c.Derivation == nil
}

// Added returns q′.
func (c *Check) Added() *pb.Query { return c.Related.GetQueries()[len(c.Related.GetQueries())-1] }

// Alone returns the workload of just q′.
func (c *Check) Alone() *pb.Workload { return workload.WithQueries(c.Related, c.Added()) }

// Simpler lists the relations whose failure on the same 1-minimal case would explain
// the check's, the simplest first.
func (c *Check) Simpler() []*Relation {
	simpler := c.Relation.builtOn
	if c.Relation == equivalentRewrite && !c.Estimated { // two of its identities are these derivations
		return []*Relation{equivalentRangeFunction, otherStatistic}
	}
	if c.Derivation == nil || c.Relation == looserAccuracy || c.Relation == exactDuplicate {
		return simpler
	}
	if !workload.IsExact(c.Added().GetAccuracy()) { // or shrinking would have made it exact
		simpler = append([]*Relation{looserAccuracy}, simpler...)
	}
	// A histogram's buckets are a subexpression of both queries. And a case that needs
	// a neighbour is one where q′ has something in common with that.
	if c.Shape == lang.BucketQuantile || len(c.Base.GetQueries()) > len(c.Derivation.GetInputs()) {
		simpler = append([]*Relation{exactDuplicate}, simpler...)
	}
	return simpler
}

// Derive returns the first of the recipe's checks, or nil if it has none.
func (r Recipe) Derive(w workload.Parsed, planner *pb.Description) *Check {
	if checks := r.DeriveAll(w, planner); len(checks) > 0 {
		return checks[0]
	}
	return nil
}

// DeriveAll returns the recipe's checks for a planner: none if the relation does
// not apply, and several only if it makes one for each variant.
func (r Recipe) DeriveAll(w workload.Parsed, planner *pb.Description) (checks []*Check) {
	t := target{Parsed: w, index: r.Target, query: w.Queries[r.Target], choice: r.Choice, planner: planner}
	var one *Check
	switch {
	case r.Relation == nil:
		return []*Check{{Base: w.Workload}}
	case r.Relation.each != nil && planner.GetDialect() == pb.Dialect_DIALECT_POSTGRESQL:
		checks = r.Relation.each(t, r.Variant)
	case r.Relation.reuse != nil:
		one = r.Relation.reuse(t).check(t)
	default:
		one = r.Relation.change(t)
	}
	if one != nil {
		checks = append(checks, one)
	}
	for _, c := range checks {
		c.Relation, c.Estimated = r.Relation, planner.GetMeasures() && !planner.GetAnswers()
		if planner.GetMeasures() || planner.GetAnswers() {
			c.Agree = append(c.Agree, t.agreeing(c)...)
		}
	}
	return checks
}

// A reuse is q′ and its derivation.
type reuse struct {
	added *pb.Query
	// from is the site that is tapped, or nil for the whole target.
	from  *lang.Site
	tap   pb.Tap
	steps []*pb.Step
	// sites are those that it reads, and then that of q′. There are none if from is nil.
	sites []lang.Site
	// base and inputs are set only if the case itself is not the base.
	base   *pb.Workload
	inputs []*pb.Input

	farCheaper bool
}

func (r *reuse) check(t target) *Check {
	switch {
	case r == nil:
		return nil
	case sharesInText(t.planner):
		return r.spelled(t)
	}
	c := &Check{Base: r.base, FarCheaper: r.farCheaper}
	c.Derivation = &pb.Derivation{Inputs: r.inputs, Tap: r.tap, Steps: r.steps}
	if r.from != nil {
		// A witness shows more than that nothing is saved, and panes need no raw data.
		c.Shape, c.Rereads = r.from.Stat, r.readsTheSame() && !t.planner.GetPrices() && !t.repeats()
	}
	if r.base == nil {
		input := &pb.Input{Query: uint32(t.index)}
		if r.from != nil {
			input.Site = r.from.Alone()
		}
		if input.GetSite() == t.query.GetText() {
			input.Site = ""
		}
		c.Base, c.Derivation.Inputs = t.Workload, []*pb.Input{input}
	}
	c.Related = workload.Add(c.Base, r.added)
	return c
}

func (r *reuse) readsTheSame() bool {
	return len(r.inputs) == 0 && !slices.ContainsFunc(r.steps, func(s *pb.Step) bool { return s.GetFilter() != nil || s.GetWindow() != nil })
}
