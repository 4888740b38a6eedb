package rule

// CountMin tracks the largest totals without keeping every group.
//
//	before: topk(10, sum by (user) (count_over_time(x[1h]))) keeps panes for each user
//	after:  each pane is one sketch, and a heap of ten
//
// The sketch only ever overestimates, which holds only if no value is negative.
// It has no groups, so nothing can be filtered or rolled up from it.
var CountMin = &Rule{
	Name: "count-min",
	Kind: implementation,
	Does: "Estimates the largest counts, or sums of non-negative values, from panes of a Count-Min sketch and a heap.",
}
