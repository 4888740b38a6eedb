package main

import (
	"context"
	"slices"
	"sync"

	"github.com/prometheus/prometheus/model/histogram"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/tsdb/chunkenc"
	"github.com/prometheus/prometheus/util/annotations"
)

// A store is every series, sorted by labels. It is never changed.
type store []series

func newStore() (s store) {
	for _, m := range metrics() {
		s = append(s, m.series()...)
	}
	slices.SortFunc(s, func(a, b series) int { return labels.Compare(a.labels, b.labels) })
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
	var found []series
	for _, s := range m.store {
		if first < end && s.matches(matchers) {
			found = append(found, series{s.labels, first, s.values[first:end]})
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.fetches = append(m.fetches, fetch{matchers, *hints, len(found), len(found) * (end - first)})
	return &seriesSet{series: found, at: -1}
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
	series []series
	at     int
}

func (s *seriesSet) Next() bool                      { s.at++; return s.at < len(s.series) }
func (s *seriesSet) At() storage.Series              { return &s.series[s.at] }
func (*seriesSet) Err() error                        { return nil }
func (*seriesSet) Warnings() annotations.Annotations { return nil }

type series struct {
	labels labels.Labels
	// first is how many earlier samples were left out.
	first  int
	values []float64
}

func (s *series) matches(matchers []*labels.Matcher) bool {
	return !slices.ContainsFunc(matchers, func(m *labels.Matcher) bool { return !m.Matches(s.labels.Get(m.Name)) })
}

func (s *series) Labels() labels.Labels                        { return s.labels }
func (s *series) Iterator(chunkenc.Iterator) chunkenc.Iterator { return &iterator{series: s, at: -1} }

type iterator struct {
	*series
	at int
}

func (it *iterator) Next() chunkenc.ValueType { return it.moveTo(it.at + 1) }

//nolint:govet // the signature is chunkenc.Iterator's
func (it *iterator) Seek(ms int64) chunkenc.ValueType {
	return it.moveTo(max(0, it.at, samplesBefore(ms)-it.first))
}

func (it *iterator) moveTo(i int) chunkenc.ValueType {
	if it.at = i; i >= len(it.values) {
		return chunkenc.ValNone
	}
	return chunkenc.ValFloat
}

func (it *iterator) At() (int64, float64) { return it.AtT(), it.values[it.at] }
func (it *iterator) AtT() int64           { return int64(it.first+it.at) * sampleIntervalMs }
func (*iterator) Err() error              { return nil }

func (it *iterator) AtHistogram(*histogram.Histogram) (int64, *histogram.Histogram) {
	return it.AtT(), nil
}

func (it *iterator) AtFloatHistogram(*histogram.FloatHistogram) (int64, *histogram.FloatHistogram) {
	return it.AtT(), nil
}
