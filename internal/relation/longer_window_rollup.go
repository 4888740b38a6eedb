package relation

import (
	"github.com/planfuzz/planfuzz/internal/lang"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// q:  sum by (zone) (sum_over_time(x[5m])) every 1m
// q′: sum(sum_over_time(x[10m])) every 1m
//
// Panes merge over time and over groups alike.
var longerWindowRollup = &Relation{
	Name:       "n-longer-window-rollup",
	Change:     "q over a multiple of its window, and with a key removed",
	Derivation: "keep more panes, then roll up",
	Applies:    "a window and a key, and a statistic that panes can hold",
	Miss:       "A longer, coarser query gets panes of its own instead of rolling up those of a finer one",
	needs:      []pb.Fact{pb.Fact_FACT_INTERVALS},
	builtOn:    []*Relation{coarserGrouping, nestedShorterWindow, longerWindow},
	reuse: func(t target) *reuse {
		return t.atSite(func(site lang.Site) *reuse {
			coarse, regroup := t.dropOneKey(site)
			if regroup == nil {
				return nil
			}
			r := t.lengthen(site, coarse, regroup)
			if r != nil {
				r.farCheaper = false // more fine panes may well cost more than a few coarse ones
			}
			return r
		})
	},
}
