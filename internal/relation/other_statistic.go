package relation

import (
	"github.com/planfuzz/planfuzz/internal/lang"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// q:  avg by (zone) (x)
// q′: count by (zone) (x)
//
// An average is kept as a sum and a count, and a variance has both as well.
var otherStatistic = &Relation{
	Name:       "h-other-statistic",
	Change:     "another statistic that q's state holds",
	Derivation: "read q's state",
	Applies:    "an average or a variance",
	Miss:       "A statistic that an accumulator already holds is computed again",
	reuse: func(t target) *reuse {
		return t.atSite(func(site lang.Site) *reuse {
			other := site
			switch site.Stat {
			case lang.Average:
				other.Stat = pick(t, lang.Sum, lang.Count)
			case lang.Spread:
				other.Stat = pick(t, lang.Sum, lang.Count, lang.Average)
			default:
				return nil
			}
			return t.derive(site, other, pb.Tap_TAP_STATE, estimate(heldStatistics[other.Stat], 0))
		})
	},
}

var heldStatistics = map[lang.Statistic]pb.Statistic{
	lang.Sum:     pb.Statistic_STATISTIC_SUM,
	lang.Count:   pb.Statistic_STATISTIC_COUNT,
	lang.Average: pb.Statistic_STATISTIC_AVERAGE,
}
