package relation

import (
	"github.com/planfuzz/planfuzz/internal/lang"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// q:  topk(10, x)
// q′: topk(5, x)
//
// The first five are among the first ten.
var smallerTopK = &Relation{
	Name:       "j-smaller-topk",
	Change:     "q with a smaller k",
	Derivation: "cut q's result",
	Applies:    "a top-k of two or more",
	Miss:       "A top-k is ranked again instead of being cut from a larger one",
	reuse: func(t target) *reuse {
		return t.atSite(func(site lang.Site) *reuse {
			if site.Stat != lang.TopK || site.K < 2 {
				return nil
			}
			smaller := site
			smaller.K = pick(t, site.K/2, site.K-1)
			r := t.derive(site, smaller, pb.Tap_TAP_RESULT, &pb.Step{Step: &pb.Step_Cut{Cut: &pb.Cut{K: uint32(smaller.K)}}})
			r.farCheaper = t.dwarfsItsResult()
			return r
		})
	},
}
