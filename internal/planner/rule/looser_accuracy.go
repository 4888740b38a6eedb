package rule

// before: an exact p90 and a p90 within 1% are both computed
// after:  the second reads the first
var looserAccuracy = &Rule{
	Name: "looser-accuracy",
	Kind: sharing,
	Does: "Reads a node that is more accurate than it needs to be.",
	compare: func(have, want *View) fit {
		return fitOf(
			have.Accuracy == want.Accuracy && have.Size == want.Size,
			have.Accuracy.Meets(want.Accuracy) && have.Size >= want.Size,
		)
	},
	widen: func(cover, other *View) {
		cover.Accuracy, cover.Size = cover.Accuracy.Cover(other.Accuracy), max(cover.Size, other.Size)
	},
	// Exact nodes serve every target, so they would otherwise meet.
	separate: func(apart *Apart, purpose Purpose) { apart.Target = purpose.Target },
}
