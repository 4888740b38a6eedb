package main

import (
	"context"
	"slices"
	"sync"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/util/annotations"
)

// A store is every series, sorted by labels. It is never changed.
type store []promql.Series

func newStore() (s store) {
	for _, m := range metrics() {
		s = append(s, m.series()...)
	}
	slices.SortFunc(s, func(a, b promql.Series) int { return labels.Compare(a.Metric, b.Metric) })
	return s
}

// A fetch is one call of Select, and what it returned.
type fetch struct {
	matchers        []*labels.Matcher
	hints           storage.SelectHints
	series, samples int
}

// A meter reads a store, and records what is fetched. Like a remote store, it sends
// all the samples in a select's time range, whether or not the engine then reads them.
type meter struct {
	storage.LabelQuerier // for Close: no engine asks for label names or values
	store                store

	mu      sync.Mutex
	fetches []fetch
}

func (s store) metered() *meter { return &meter{LabelQuerier: storage.NoopQuerier(), store: s} }

func (m *meter) Querier(_, _ int64) (storage.Querier, error) { return m, nil }

func (m *meter) Select(_ context.Context, _ bool, hints *storage.SelectHints, matchers ...*labels.Matcher) storage.SeriesSet {
	first, end := samplesBefore(hints.Start), samplesBefore(hints.End+1)
	var found []storage.Series
	for _, s := range m.store {
		if first < end && matches(s.Metric, matchers) {
			found = append(found, promql.NewStorageSeries(promql.Series{Metric: s.Metric, Floats: s.Floats[first:end]}))
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.fetches = append(m.fetches, fetch{matchers, *hints, len(found), len(found) * (end - first)})
	return &seriesSet{series: found, at: -1}
}

func matches(set labels.Labels, matchers []*labels.Matcher) bool {
	return !slices.ContainsFunc(matchers, func(m *labels.Matcher) bool { return !m.Matches(set.Get(m.Name)) })
}

func (m *meter) samples() (n int) {
	for _, f := range m.fetches {
		n += f.samples
	}
	return n
}

// samplesBefore is how many samples a whole series has before a time.
func samplesBefore(ms int64) int {
	return int(min(max(0, ms+sampleIntervalMs-1)/sampleIntervalMs, samplesPerSeries))
}

type seriesSet struct {
	series []storage.Series
	at     int
}

func (s *seriesSet) Next() bool                      { s.at++; return s.at < len(s.series) }
func (s *seriesSet) At() storage.Series              { return s.series[s.at] }
func (*seriesSet) Err() error                        { return nil }
func (*seriesSet) Warnings() annotations.Annotations { return nil }
