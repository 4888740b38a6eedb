package relation

import (
	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/workload"
)

// Miss is the title of a draft about the check. fell says whether the related
// workload is the cheaper.
func (c *Check) Miss(fell bool) string {
	switch {
	case c.Spelled():
		return spellings[c.Relation].miss
	case c.Rereads:
		return "Two queries over the same raw data each read it"
	case c.Identity.From == "":
		return c.Relation.Miss
	case fell:
		return "The same answer costs more with " + c.Identity.From + " than with " + c.Identity.To
	}
	return "The same answer costs less with " + c.Identity.From + " than with " + c.Identity.To
}

// Cause names what a planner lacks if its estimates violate the check, and reports
// whether the check is the typical way to show that. An identity is one cause both
// ways round: a planner that knew it would take the cheaper form.
func (c *Check) Cause(fell bool) (name string, typical bool) {
	switch {
	case c.Spelled():
		cause := spellings[c.Relation].cause
		return cause.Name, cause == c.Relation
	case c.Identity.Cause != "":
		return c.Identity.Cause, fell && c.Identity.Cause == c.Variant
	}
	return c.Relation.Name, true
}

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
