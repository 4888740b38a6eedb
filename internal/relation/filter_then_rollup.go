package relation

import "github.com/planfuzz/planfuzz/internal/lang"

// q:  sum by (zone, pod) (rate(x[5m]))
// q′: sum by (pod) (rate(x{zone="a"}[5m]))
//
// The filter comes first, while its key is still there.
var filterThenRollup = &Relation{
	Name:       "p-filter-then-rollup",
	Change:     "q restricted to one value of a key, and with a key removed",
	Derivation: "filter, then roll up",
	Applies:    "a site that groups by a label of its source, and whose states merge",
	Miss:       "A narrower, coarser query is computed again instead of being filtered and rolled up",
	builtOn:    []*Relation{filterOnGroupKey, coarserGrouping},
	reuse: func(t target) *reuse {
		return t.atSite(func(site lang.Site) *reuse {
			narrow, filter := t.filterOneKey(site)
			coarse, regroup := t.dropOneKey(narrow)
			if filter == nil || regroup == nil {
				return nil
			}
			return t.derive(site, coarse, mergeTap(site), filter, regroup)
		})
	},
}
