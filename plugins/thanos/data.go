package main

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Every series has a sample at each multiple of the interval, from time zero on.
const (
	sampleIntervalMs = 30_000
	samplesPerSeries = 4 * 60 * 2 // four hours
)

// now is when every query is evaluated. It is between two samples, as is usual.
func now() time.Time { return time.UnixMilli(samplesPerSeries*sampleIntervalMs - 20_000) }

// A label's values are in ascending order. An empty one stands for series that lack it.
type label struct {
	name   string
	values []string
}

// A metric has one series for each combination of its labels' values.
type metric struct {
	name   string
	kind   pb.MetricType
	labels []label
}

// metrics is as small as lets a selector leave out two values of a label and still
// match some, and a sum read ten times what it returns. Most share their labels, so
// that they can be joined.
func metrics() []metric {
	var (
		job    = label{"job", []string{"api", "db", "web"}}
		zone   = label{"zone", []string{"east", "north", "west"}}
		tenant = label{"tenant", []string{"", "blue", "green", "red"}}
		le     = label{"le", []string{"0.1", "1.0", "10.0", "+Inf"}}
	)
	const gauge, counter = pb.MetricType_METRIC_TYPE_GAUGE, pb.MetricType_METRIC_TYPE_COUNTER
	return []metric{
		{"memory_bytes", gauge, []label{job, tenant, zone}},
		{"queue_depth", gauge, []label{job, tenant, zone}},
		{"requests_total", counter, []label{job, tenant, zone}},
		{"errors_total", counter, []label{job, tenant, zone}},
		{"request_seconds_bucket", counter, []label{job, zone, le}},
	}
}

// source describes m to the fuzzer.
func (m metric) source() *pb.Source {
	source := &pb.Source{
		Name: m.name, MetricType: m.kind, NonNegative: true,
		SeriesCount: uint32(len(m.labelSets())), SampleIntervalMs: sampleIntervalMs,
	}
	for _, l := range m.labels {
		values := slices.DeleteFunc(slices.Clone(l.values), func(v string) bool { return v == "" })
		source.Columns = append(source.Columns, &pb.Column{
			Name: l.name, Values: values, DistinctValues: uint32(len(l.values)), NotNull: len(values) == len(l.values),
		})
	}
	return source
}

// labelSets varies the last label fastest.
func (m metric) labelSets() []labels.Labels {
	sets := []labels.Labels{labels.FromStrings(model.MetricNameLabel, m.name)}
	for _, l := range m.labels {
		var wider []labels.Labels
		for _, set := range sets {
			for _, value := range l.values {
				wider = append(wider, labels.NewBuilder(set).Set(l.name, value).Labels())
			}
		}
		sets = wider
	}
	return sets
}

// series draws values that are the same in every process, and that never tie.
func (m metric) series() (all []promql.Series) {
	var below []promql.FPoint // the previous bucket of a histogram
	for _, set := range m.labelSets() {
		points := m.draw(set)
		for i := range below {
			points[i].F += below[i].F
		}
		if below = nil; set.Has("le") && set.Get("le") != "+Inf" {
			below = points
		}
		all = append(all, promql.Series{Metric: set, Floats: points})
	}
	return all
}

func (m metric) draw(set labels.Labels) []promql.FPoint {
	r := seeded(set)
	// A process restarts once, and all the buckets of its histogram with it.
	restart := seeded(labels.NewBuilder(set).Del("le").Labels()).IntN(samplesPerSeries)
	points, scale := make([]promql.FPoint, samplesPerSeries), 1+200*r.Float64()
	for i := range points {
		points[i] = promql.FPoint{T: int64(i) * sampleIntervalMs, F: scale * r.Float64()}
		if m.kind == pb.MetricType_METRIC_TYPE_COUNTER && i > 0 && i != restart {
			points[i].F += points[i-1].F
		}
	}
	return points
}

func seeded(set labels.Labels) *rand.Rand {
	hash := fnv.New64a()
	hash.Write([]byte(set.String()))
	return rand.New(rand.NewPCG(hash.Sum64(), 0))
}
