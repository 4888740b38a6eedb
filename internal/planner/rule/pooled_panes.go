package rule

// PooledPanes keeps one accumulator for a whole group of series.
//
//	before: sum by (zone) (sum_over_time(x[1h])) keeps panes for each series
//	after:  it keeps panes for each zone
//
// It is wrong for rate, which must see each series' resets.
var PooledPanes = &Rule{
	Name: "pooled-panes",
	Kind: implementation,
	Does: "Keeps panes for each group, not each series, for a sum of sums or counts, a minimum of minimums or a maximum of maximums.",
}
