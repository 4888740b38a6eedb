package relation

import (
	"cmp"

	"github.com/planfuzz/planfuzz/internal/lang"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// q:  sum by (zone) (rate(x[5m]))
// q′: sum by (zone) (rate(x{zone="a"}[5m]))
//
// A filter on a key keeps or drops whole groups, and changes none. That holds at
// each point of a subquery too.
var filterOnGroupKey = &Relation{
	Name:       "b-filter-on-group-key",
	Change:     "q restricted to one value of a key that it groups by",
	Derivation: "filter q's result",
	Applies:    "a site that groups by a label of its source",
	Miss:       "One group of a result is computed again instead of being filtered from it",
	reuse: func(t target) *reuse {
		return t.atSite(func(site lang.Site) *reuse {
			site = *cmp.Or(site.Under, &site)
			if narrow, step := t.filterOneKey(site); step != nil {
				return t.derive(site, narrow, pb.Tap_TAP_RESULT, step)
			}
			return nil
		})
	},
}

// filterOneKey pins a key that can have several values. If there is none, the step is nil.
func (t target) filterOneKey(site lang.Site) (lang.Site, *pb.Step) {
	for _, key := range t.columns(site, true) {
		_, listed := site.Listed(key.GetName())
		if values := t.values(site, key); len(values) > 1 || len(values) == 1 && !listed {
			filter := &pb.Filter{Key: key.GetName(), Value: values[0]}
			return site.Select(lang.OneOf(key, values[0])), &pb.Step{Step: &pb.Step_Filter{Filter: filter}}
		}
	}
	return site, nil
}
