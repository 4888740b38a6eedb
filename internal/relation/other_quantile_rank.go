package relation

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// q:  quantile_over_time(0.9, x[5m])
// q′: quantile_over_time(0.5, x[5m])
//
// A sketch, a sorted input and a histogram's buckets each answer every rank.
var otherQuantileRank = &Relation{
	Name:       "e-other-quantile-rank",
	Change:     "q at another rank",
	Derivation: "ask q's sketch, sorted input or buckets again",
	Applies:    "a quantile",
	Miss:       "A second quantile does not use the state that the first one built",
	reuse: func(t target) *reuse {
		return t.atSite(func(site lang.Site) *reuse {
			if site.Stat != lang.Quantile && site.Stat != lang.BucketQuantile {
				return nil
			}
			other := site
			other.Rank = pick(t, slices.DeleteFunc(lang.Ranks(), func(rank float64) bool { return rank == site.Rank })...)
			r := t.derive(site, other, pb.Tap_TAP_STATE, estimate(pb.Statistic_STATISTIC_QUANTILE, other.Rank))
			r.farCheaper = r.farCheaper || site.Source == "" && t.dwarfsItsResult()
			return r
		})
	},
}

func estimate(statistic pb.Statistic, rank float64) *pb.Step {
	return &pb.Step{Step: &pb.Step_Estimate{Estimate: &pb.Estimate{Statistic: statistic, Rank: rank}}}
}
