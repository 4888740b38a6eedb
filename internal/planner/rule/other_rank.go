package rule

// before: quantile(0.9, x) and quantile(0.5, x) each sort x
// after:  both ask one sorted input, or one sketch
var otherRank = &Rule{
	Name:     "other-rank",
	Kind:     sharing,
	Does:     "Reads several quantiles from one sketch or sorted input.",
	separate: func(apart *Apart, purpose Purpose) { apart.Rank = purpose.Stat.Rank },
}
