package proof

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
)

// An observation is one of the values behind a group.
type observation struct {
	// Steps see only group. series tells apart a group's series, and its buckets.
	group, series labels.Labels
	// age is the time from a sample to the end of the window.
	age time.Duration
	number
}

// A state is the values behind each group, and how they become the group's result.
type state struct {
	aggregation
	observations []observation
}

// result takes the statistic of each group.
func (s state) result() (a answer, err error) {
	values := s.observations
	if s.inner.name != "" {
		if values, err = s.reduce(s.inner, values, func(o observation) labels.Labels { return o.series }); err != nil {
			return nil, err
		}
	}
	if s.sql && s.keys == 0 && len(values) == 0 {
		values = []observation{{number: null()}}
	}
	values, err = s.reduce(s.outer, values, func(o observation) labels.Labels { return o.group })
	for _, o := range values {
		a = append(a, row{o.group, []number{o.number}})
	}
	return a, err
}

// reduce leaves one observation for each key. PromQL has no NULL, and leaves none.
func (s state) reduce(stat statistic, all []observation, key func(observation) labels.Labels) (reduced []observation, err error) {
	all = slices.SortedStableFunc(slices.Values(all), func(a, b observation) int {
		return cmp.Or(labels.Compare(key(a), key(b)), cmp.Compare(b.age, a.age))
	})
	for len(all) > 0 {
		o, n := all[0], 1
		for n < len(all) && labels.Equal(key(all[n]), key(o)) {
			n++
		}
		if o.number, err = stat.of(all[:n], s.window); err != nil {
			return nil, err
		}
		if all = all[n:]; s.sql || !o.null {
			reduced = append(reduced, o)
		}
	}
	return reduced, nil
}

// A statistic is named as PromQL names it, if it does.
type statistic struct {
	name string
	rank float64
}

// of takes the statistic of observations that come oldest first.
func (s statistic) of(all []observation, window time.Duration) (number, error) {
	var values []float64
	for _, o := range all {
		if !o.null {
			values = append(values, o.value)
		}
	}
	n := float64(len(values))
	switch {
	case s.name == "count":
		return some(n), nil
	case s.name == "count distinct":
		slices.Sort(values)
		return some(float64(len(slices.Compact(values)))), nil
	case n == 0, n == 1 && slices.Contains([]string{"stddev_samp", "rate", "increase", "delta"}, s.name):
		return null(), nil
	}
	switch s.name {
	case "sum":
		return some(sum(values)), nil
	case "avg":
		return some(sum(values) / n), nil
	case "min":
		return some(slices.Min(preferNumbers(values))), nil
	case "max":
		return some(slices.Max(preferNumbers(values))), nil
	case "last":
		return some(values[len(values)-1]), nil
	case "stdvar":
		return some(squares(values) / n), nil
	case "stddev":
		return some(math.Sqrt(squares(values) / n)), nil
	case "stddev_samp":
		return some(math.Sqrt(squares(values) / (n - 1))), nil
	case "quantile":
		return some(quantile(s.rank, values)), nil
	case "histogram_quantile":
		return bucketQuantile(s.rank, all), nil
	case "rate":
		return some(change(all, window, true) / window.Seconds()), nil
	case "increase", "delta":
		return some(change(all, window, s.name == "increase")), nil
	}
	return number{}, fmt.Errorf("no state is known for %s", s.name)
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

// squares sums the squared distances from the mean.
func squares(values []float64) (total float64) {
	mean := sum(values) / float64(len(values))
	for _, v := range values {
		total += (v - mean) * (v - mean)
	}
	return total
}

// preferNumbers leaves out NaN, unless there is nothing else.
func preferNumbers(values []float64) []float64 {
	if numbers := slices.DeleteFunc(slices.Clone(values), math.IsNaN); len(numbers) > 0 {
		return numbers
	}
	return values
}

func quantile(rank float64, values []float64) float64 {
	slices.Sort(values)
	whole, fraction := math.Modf(rank * float64(len(values)-1))
	return values[int(whole)]*(1-fraction) + values[min(int(whole)+1, len(values)-1)]*fraction
}

// bucketQuantile passes over series with no bound, as Prometheus does.
func bucketQuantile(rank float64, all []observation) number {
	var buckets promql.Buckets
	for _, o := range all {
		if bound, err := strconv.ParseFloat(o.series.Get("le"), 64); err == nil {
			buckets = append(buckets, promql.Bucket{UpperBound: bound, Count: o.value})
		}
	}
	if len(buckets) == 0 {
		return null()
	}
	value, _, _, _, _, _ := promql.BucketQuantile(rank, buckets)
	return some(value)
}

// change is how much a series rose, extrapolated to the window as Prometheus does:
// to each edge if that is near, else by half a step, and a counter never below zero.
func change(samples []observation, window time.Duration, counter bool) float64 {
	first, last := samples[0], samples[len(samples)-1]
	rise := last.value - first.value
	for i, o := range samples[1:] {
		if counter && o.value < samples[i].value {
			rise += samples[i].value
		}
	}
	covered := (first.age - last.age).Seconds()
	step := covered / float64(len(samples)-1)
	reach := func(gap time.Duration) float64 {
		if gap.Seconds() >= 1.1*step {
			return step / 2
		}
		return gap.Seconds()
	}
	before, after := reach(window-first.age), reach(last.age)
	if counter && rise > 0 && first.value >= 0 {
		before = min(before, covered*first.value/rise)
	}
	return rise * (before + covered + after) / covered
}
