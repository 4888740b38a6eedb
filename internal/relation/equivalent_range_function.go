package relation

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// q:  sum by (zone) (rate(x[5m]))
// q′: sum by (zone) (increase(x[5m]))
//
// Prometheus defines a rate as the increase divided by the window, and these
// aggregations commute with a positive factor.
var equivalentRangeFunction = &Relation{
	Name:       "o-equivalent-range-function",
	Change:     "q with increase for rate, or rate for increase",
	Derivation: "scale q's result",
	Applies:    "a rate or an increase",
	Miss:       "A rate and an increase over the same window are each computed",
	reuse: func(t target) *reuse {
		return t.atSite(func(site lang.Site) *reuse {
			if site.Under != nil && isLinear(site.Stat) {
				site = *site.Under
			}
			other, factor := site, site.Window.Seconds()
			function := &other.Stat
			if isLinear(site.Stat) {
				function = &other.Inner
			}
			switch *function {
			case lang.Rate:
				*function = lang.Increase
			case lang.Increase:
				*function, factor = lang.Rate, 1/factor
			default:
				return nil
			}
			return t.derive(site, other, pb.Tap_TAP_RESULT, &pb.Step{Step: &pb.Step_Scale{Scale: &pb.Scale{Factor: factor}}})
		})
	},
}

func isLinear(stat lang.Statistic) bool {
	return slices.Contains([]lang.Statistic{lang.Sum, lang.Average, lang.Min, lang.Max, lang.Quantile}, stat)
}
