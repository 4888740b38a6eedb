package rule

// Filter narrows a selection.
//
//	before: sum by (zone) (x) and sum by (zone) (x{zone="a"}) each read x
//	after:  the second keeps one group of the first
//
// A label that was aggregated away can no longer be tested, so a cover of two
// selections keeps as keys the labels on which they differ.
var Filter = &Rule{
	Name: "filter",
	Kind: sharing,
	Does: "Keeps some of the groups or rows of a node that selects more.",
	compare: func(have, want *View) fit {
		if have.Selection.Equal(want.Selection) {
			return same
		}
		for _, c := range want.Selection {
			if !have.Keys.Has(c.Label) && !c.Equal(have.Selection.On(c.Label)) {
				return unfit
			}
		}
		return fitOf(false, want.Selection.Within(have.Selection))
	},
	widen: func(cover, other *View) {
		a, b := cover.Selection, other.Selection
		if a.Equal(b) {
			return
		}
		for _, c := range a {
			if !c.Equal(b.On(c.Label)) {
				cover.Keys = cover.Keys.Add(c.Label)
			}
		}
		for _, c := range b {
			if !c.Equal(a.On(c.Label)) {
				cover.Keys = cover.Keys.Add(c.Label)
			}
		}
		cover.Selection = a.Cover(b)
		cover.Keys = cover.Selection.Unpinned(cover.Keys)
	},
}
