package rule

// RollUp drops keys.
//
//	before: sum by (zone, pod) (x) and sum by (zone) (x) each read x
//	after:  the second merges the groups of the first
//
// It merges states, never values, so it is right for averages and quantiles
// too. Dropping a key that a filter has pinned merges nothing, and is not a
// roll-up.
var RollUp = &Rule{
	Name: "roll-up",
	Kind: sharing,
	Does: "Merges the states of a node with more keys.",
	compare: func(have, want *View) fit {
		if have.Keys.Equal(want.Keys) {
			return same
		}
		if !want.Keys.Within(have.Keys) {
			return unfit
		}
		return fitOf(onlyPinnedDiffer(have, want), true)
	},
	widen: func(cover, other *View) { cover.Keys = cover.Keys.Union(other.Keys) },
}

func onlyPinnedDiffer(have, want *View) bool {
	if have.Keys.Without != want.Keys.Without {
		return false
	}
	dropped := len(have.Keys.Labels) - len(want.Keys.Labels)
	if have.Keys.Without {
		dropped = -dropped
	}
	for i := range want.Selection {
		if c := &want.Selection[i]; c.Pinned() && have.Keys.Has(c.Label) {
			dropped--
		}
	}
	return dropped == 0
}
