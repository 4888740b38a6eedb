package workload

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// What is assumed of a metric about which a file says nothing.
const (
	defaultSeries           = 10_000
	defaultSampleIntervalMs = 15_000
	defaultLabelValues      = 10
)

// A sighting is all that the queries show about one label of one metric.
type sighting struct {
	values map[string]bool
	// varies is set once a query does anything but select one value.
	varies bool
}

// inferMetrics adds to p, which is still being built, the metrics and labels that
// its queries name. It returns the metrics that it added, which have no size yet.
func inferMetrics(p Parsed) []*pb.Source {
	sources := map[string]*pb.Source{}
	for _, s := range p.Sources {
		sources[s.GetName()] = s
	}
	given := len(p.Sources)
	sightings := map[*pb.Column]*sighting{}
	for i, tree := range p.Trees {
		if p.Queries[i].GetLanguage() != pb.Language_LANGUAGE_PROMQL {
			continue
		}
		for _, read := range tree.Reads() {
			if sources[read.Source] == nil {
				sources[read.Source] = &pb.Source{Name: read.Source, SampleIntervalMs: defaultSampleIntervalMs}
				p.Sources = append(p.Sources, sources[read.Source])
			}
			note(sources[read.Source], read, sightings)
		}
	}
	// A label that a file leaves out of its own facts keeps an unknown size.
	for _, s := range p.Sources[given:] {
		for _, c := range s.GetColumns() {
			c.DistinctValues = sightings[c].distinctValues()
		}
	}
	return p.Sources[given:]
}

func note(source *pb.Source, read lang.Read, sightings map[*pb.Column]*sighting) {
	if read.Counter && source.GetMetricType() == pb.MetricType_METRIC_TYPE_UNSPECIFIED {
		source.MetricType = pb.MetricType_METRIC_TYPE_COUNTER
	}
	for _, m := range read.Labels {
		column := Column(source, m.Label)
		if column == nil {
			column = &pb.Column{Name: m.Label}
			source.Columns = append(slices.Clip(source.Columns), column)
		}
		if sightings[column] == nil {
			sightings[column] = &sighting{values: map[string]bool{}}
		}
		seen := sightings[column]
		seen.varies = seen.varies || len(m.Values) != 1
		for _, v := range m.Values {
			seen.values[v] = true
		}
	}
}

// distinctValues takes a label that every query pins alike, as is usual for
// job, to have just that value.
func (s *sighting) distinctValues() uint32 {
	if !s.varies && len(s.values) == 1 {
		return 1
	}
	return uint32(max(defaultLabelValues, len(s.values)))
}
