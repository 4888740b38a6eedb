package rule

import "github.com/planfuzz/planfuzz/internal/planner/algebra"

// before: sum_over_time(x[10m]) and sum_over_time(x[5m]) each keep panes
// after:  the second merges the newest half of the first's
//
// It works on scanned rows and on panes. It never works on states or results,
// which have no time left in them.
var otherWindow = &Rule{
	Name: "other-window",
	Kind: sharing,
	Does: "Reads the newest of the rows or panes that are there for a longer window, or merges narrower panes.",
	compare: func(have, want *View) fit {
		return fitOf(
			have.Window == want.Window && have.Pane == want.Pane,
			have.Window >= want.Window && algebra.GCD(have.Pane, want.Pane) == have.Pane,
		)
	},
	widen: func(cover, other *View) {
		cover.Window, cover.Pane = max(cover.Window, other.Window), algebra.GCD(cover.Pane, other.Pane)
	},
}
