package lang

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Features is a set of things that generated workloads may use. Each case gets
// its own subset, so that no feature always hides another.
type Features uint32

// The features. featureNames is in the same order.
const (
	EqualFilter Features = 1 << iota
	NotEqualFilter
	ListFilter
	PatternFilter
	Grouping
	WithoutGrouping
	OverTime
	Rates
	OtherFunctions
	Quantiles
	Histograms
	CountDistinct
	TopKs
	Arithmetic
	Having
	SeveralAggregates
	Offsets
	Subqueries
	UnevenWindows
	Phases
	RangeEvaluation
	Approximation
	LatencyBounds
	NoRawRetention
	ResultRetention
	Joins
	With
	SetOperations
	SelectDistinct
	WindowFunctions
	GroupingSets
	NullTests

	AllFeatures Features = 1<<iota - 1
)

// GeneralSQL are the features that only a planner of PostgreSQL's dialect is given.
const GeneralSQL = Joins | With | SetOperations | SelectDistinct | WindowFunctions | GroupingSets | NullTests

// CommonFeatures are the rest.
const CommonFeatures = AllFeatures &^ GeneralSQL

var featureNames = []string{
	"equal-filter", "not-equal-filter", "list-filter", "pattern-filter", "grouping", "without",
	"over-time", "rate", "other-functions", "quantile", "histogram", "count-distinct", "top-k",
	"arithmetic", "having", "several-aggregates", "offset", "subquery", "uneven-windows", "phase",
	"range-evaluation", "approximation", "latency-bound", "no-raw-retention", "results-retained",
	"join", "with", "set-operation", "distinct", "window-function", "grouping-sets", "null-test",
}

// FeatureNames lists every feature.
func FeatureNames() []string { return slices.Clone(featureNames) }

// ParseFeatures returns the features with the given names.
func ParseFeatures(names []string) (set Features, err error) {
	for _, name := range names {
		i := slices.Index(featureNames, strings.ToLower(strings.TrimSpace(name)))
		if i < 0 {
			return 0, fmt.Errorf("unknown feature %q; the features are %s", name, strings.Join(featureNames, ", "))
		}
		set |= 1 << i
	}
	return set, nil
}

// Has reports whether all of want are in the set.
func (f Features) Has(want Features) bool { return f&want == want }

// Roll reports whether to use a feature: never if it is not in the set, and else
// with the given chance.
func (f Features) Roll(r *rand.Rand, feature Features, chance float64) bool {
	return f.Has(feature) && r.Float64() < chance
}
