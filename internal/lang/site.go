package lang

import (
	"slices"
	"time"
)

// A Site is one statistic that a query computes. Edit a copy, and spell that.
type Site struct {
	// Source is empty if the site aggregates another expression. It then has no
	// filters and no window.
	Source  string
	Filters []Filter
	// Keys are the labels that it groups by or, if Without is set, those that it
	// does not.
	Keys    []string
	Without bool
	// PerSeries sites have a group for each series, and no keys to drop.
	PerSeries bool
	// Window is zero for an instant, or for all of a table.
	Window time.Duration
	Stat   Statistic
	// Inner is the statistic of each series that Stat aggregates, if there is one.
	Inner Statistic
	Rank  float64 // Quantile and BucketQuantile
	K     int     // TopK

	// Under is set if Stat is taken over a subquery of another site. An edit of that
	// is spelled with the subquery and Stat around it, and has its groups.
	Under *Site

	Syntax Syntax
}

// A Syntax spells edits of one site, keeping all that a Site does not describe.
type Syntax interface {
	// Alone spells the site as a query of its own.
	Alone(Site) string
	// InPlace spells the whole query with the site in place of the original. If
	// the rest of the query would no longer fit, it spells the site alone.
	InPlace(Site) string
}

// Alone spells s as a query of its own.
func (s Site) Alone() string { return s.Syntax.Alone(s) }

// InPlace spells the query that s came from, with s's edits.
func (s Site) InPlace() string { return s.Syntax.InPlace(s) }

// A Filter is one condition on a site's rows.
type Filter struct {
	// Label is empty unless the condition is on exactly one.
	Label string
	// Values is set if the condition is that the label has one of them.
	Values []string
	// Numeric values are spelled without quotes, where the language cares.
	Numeric bool
	// Passes is set for other conditions, if it can be told which values meet them.
	Passes func(value string) bool
	// Examples, if set, makes up a few values that pass.
	Examples func() []string
	// Text is how the query spells it. It is empty in a new list of values.
	Text string
}

// A Statistic is what a site computes.
type Statistic uint8

// The statistics.
const (
	None Statistic = iota
	// Other is a function of which the fuzzer knows nothing.
	Other
	Latest
	Sum
	Count
	Average
	Min
	Max
	// Spread is a variance or a standard deviation.
	Spread
	Rate
	Increase
	// Delta is a gauge's change, which has no counter resets to allow for.
	Delta
	Quantile
	Distinct
	// BucketQuantile is a quantile of a histogram's buckets.
	BucketQuantile
	TopK
)

// RollsUp reports whether a coarser group's value follows from the values of its
// finer groups.
func (s Statistic) RollsUp() bool { return s == Sum || s == Count || s == Min || s == Max }

// Merges reports whether the states of two groups can be merged.
func (s Statistic) Merges() bool {
	return s.RollsUp() || s == Average || s == Spread || s.KeepsValues()
}

// KeepsValues reports whether an exact answer needs every value.
func (s Statistic) KeepsValues() bool { return s == Quantile || s == Distinct }

// OverTime is the statistic that the site takes of its window.
func (s Site) OverTime() Statistic {
	if s.Inner != None {
		return s.Inner
	}
	return s.Stat
}

// FitsPanes reports whether panes of bounded size could answer the site.
func (s Site) FitsPanes(exact bool) bool {
	return s.OverTime() != Other && (!exact || !s.OverTime().KeepsValues())
}

// GroupsBy reports whether the site's answer tells apart the values of label.
func (s Site) GroupsBy(label string) bool {
	return s.PerSeries || slices.Contains(s.Keys, label) != s.Without
}

// Listed returns the values that the site's filters allow for label, if they
// list any.
func (s Site) Listed(label string) (values []string, listed bool) {
	for _, f := range s.Filters {
		if f.Label == label && f.Values != nil {
			return slices.DeleteFunc(slices.Clone(f.Values), func(v string) bool { return !s.Allows(label, v) }), true
		}
	}
	return nil, false
}

// Examples returns values of label that were made up to pass one of the filters.
func (s Site) Examples(label string) (values []string) {
	for _, f := range s.Filters {
		if f.Label == label && f.Examples != nil {
			values = append(values, f.Examples()...)
		}
	}
	return values
}

// Allows reports whether no filter is known to reject value.
func (s Site) Allows(label, value string) bool {
	return !slices.ContainsFunc(s.Filters, func(f Filter) bool {
		return f.Label == label && (f.Values != nil && !slices.Contains(f.Values, value) || f.Passes != nil && !f.Passes(value))
	})
}

// Select returns s with list in place of any lists of values for its label.
func (s Site) Select(list Filter) Site {
	s.Filters = append(slices.DeleteFunc(slices.Clone(s.Filters), func(f Filter) bool {
		return f.Label == list.Label && f.Values != nil
	}), list)
	return s
}

// WithoutFilter returns s less its ith filter.
func (s Site) WithoutFilter(i int) Site {
	s.Filters = slices.Concat(s.Filters[:i], s.Filters[i+1:])
	return s
}

// ToggleKey returns s without label as a key if it is one, and else with it.
func (s Site) ToggleKey(label string) Site {
	if slices.Contains(s.Keys, label) {
		s.Keys = slices.DeleteFunc(slices.Clone(s.Keys), func(key string) bool { return key == label })
	} else {
		s.Keys = append(slices.Clip(s.Keys), label)
	}
	return s
}
