package rule

// before: topk(10, x) and topk(3, x) each rank x
// after:  the second keeps three rows of the first
var smallerTopK = &Rule{
	Name:    "smaller-topk",
	Kind:    sharing,
	Does:    "Cuts a top-k from one with a larger k.",
	compare: func(have, want *View) fit { return fitOf(have.K == want.K, have.K > want.K) },
	widen:   func(cover, other *View) { cover.K = max(cover.K, other.K) },
}
