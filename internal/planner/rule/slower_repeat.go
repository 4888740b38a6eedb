package rule

// before: sum(x) every 10s and sum(x) every 30s are both computed
// after:  the second reads every third answer of the first
//
// Evaluation times must line up, in phase as well as in period.
var slowerRepeat = &Rule{
	Name: "slower-repeat",
	Kind: sharing,
	Does: "Reads a node that runs at all the times when it is needed, and at others.",
	compare: func(have, want *View) fit {
		if have.Schedule == want.Schedule { // panes have none
			return same
		}
		return fitOf(false, have.Schedule.Includes(want.Schedule))
	},
	widen: func(cover, other *View) {
		if cover.Schedule != other.Schedule {
			cover.Schedule = cover.Schedule.Cover(other.Schedule)
		}
	},
}
