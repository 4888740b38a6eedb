package relation

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// q:  sum by (zone, pod) (rate(x[5m]))
// q′: sum by (zone) (rate(x[5m]))
//
// A coarse group is a disjoint union of fine ones. Sums, counts, minimums and
// maximums follow from their values. Other statistics follow only from their states.
var coarserGrouping = &Relation{
	Name:       "c-coarser-grouping",
	Change:     "q with a grouping key removed",
	Derivation: "aggregate q's result, or merge its states",
	Applies:    "a site with a key, whose states merge",
	Miss:       "A coarser grouping is computed again instead of being rolled up from a finer one",
	reuse: func(t target) *reuse {
		return t.atSite(func(site lang.Site) *reuse {
			if coarse, step := t.dropOneKey(site); step != nil && !pinned(site, step.GetRegroup().GetDroppedKey()) {
				return t.derive(site, coarse, mergeTap(site), step)
			}
			return nil
		})
	},
}

// dropOneKey drops a key, by preference one that is not pinned to one value, as
// dropping that would merge nothing. If it cannot, the step is nil.
func (t target) dropOneKey(site lang.Site) (lang.Site, *pb.Step) {
	keys := t.shuffled(site.Keys)
	if site.Without {
		keys = t.keptLabels(site)
	}
	if site.PerSeries || !site.Stat.Merges() || len(keys) == 0 {
		return site, nil
	}
	key := keys[max(0, slices.IndexFunc(keys, func(key string) bool { return !pinned(site, key) }))]
	return site.ToggleKey(key), &pb.Step{Step: &pb.Step_Regroup{Regroup: &pb.Regroup{DroppedKey: key}}}
}

// keptLabels lists labels that a site's `without` keeps. Over another expression,
// they are those of any source of the query.
func (t target) keptLabels(site lang.Site) (labels []string) {
	sources := []lang.Read{{Source: site.Source}}
	if site.Source == "" {
		sources = t.Trees[t.index].Reads()
	}
	for _, read := range sources {
		site.Source = read.Source
		for _, c := range t.columns(site, true) {
			labels = append(labels, c.GetName())
		}
	}
	return labels
}

func pinned(site lang.Site, key string) bool {
	values, _ := site.Listed(key)
	return len(values) == 1
}

// mergeTap is what must be tapped to merge a site's groups. A count takes the
// state: with no groups to sum, SQL's answer is 0 where the sum would be NULL.
func mergeTap(site lang.Site) pb.Tap {
	if site.Stat.RollsUp() && site.Stat != lang.Count {
		return pb.Tap_TAP_RESULT
	}
	return pb.Tap_TAP_STATE
}
