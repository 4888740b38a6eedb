package rule

// KeptPoints remembers the steps of a range. It needs retained results.
//
//	before: a graph of the last hour computes all sixty points on each refresh
//	after:  each point is computed once, when its time comes, and kept for an hour
//
// The points are plain instant results, so other queries can read them too.
var KeptPoints = &Rule{
	Name: "kept-points",
	Kind: implementation,
	Does: "Keeps the points of a range evaluation or a subquery, and computes only the new ones.",
}
