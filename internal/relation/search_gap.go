package relation

import pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"

// base:    a workload, with the campaign's search
// related: the same, with the planner's strongest
//
// Any difference is a plan that the planner has, and did not find.
var searchGap = &Relation{
	Name:     "search-gap",
	Change:   "the planner's strongest search is used",
	Applies:  "any workload",
	Miss:     SearchMiss,
	Expect:   DoesNotFall,
	PerCase:  true,
	supports: func(planner *pb.Description) bool { return planner.GetStrongestSearch() != "" },
	change: func(t target) *Check {
		return t.replanned(&pb.Options{Search: t.planner.GetStrongestSearch(), BypassCache: true}, "")
	},
}

// SearchMiss is the title of the draft for all that a stronger search would mend.
const SearchMiss = "The search misses a plan that the strongest search finds"

// IsSearchGap reports whether c compares the campaign's search with the strongest.
func (c *Check) IsSearchGap() bool { return c.Relation == searchGap }
