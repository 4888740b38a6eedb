package workload

import (
	"fmt"
	"math"
	"slices"

	"github.com/prometheus/common/model"

	"github.com/planfuzz/planfuzz/internal/lang"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A sighting is all that the queries show about one label of one metric.
type sighting struct {
	values map[string]bool
	// varies is set once a query does anything but select one value.
	varies bool
}

// assumeMetrics adds the metrics and labels that b's queries name, and sizes them.
// rowsPerSecond, if a file gives it, is for each source with no size of its own.
func (a *assembler) assumeMetrics(b *building, rowsPerSecond float64) {
	assumed, given := a.facts.defaults.orStated(), len(b.Sources)
	seen := sightings{}
	for _, read := range b.reads(pb.Language_LANGUAGE_PROMQL) {
		if b.sources[read.Source] == nil {
			b.put(&pb.Source{Name: read.Source, SampleIntervalMs: assumed.SampleIntervalMs})
		}
		if source := b.sources[read.Source]; !source.GetFixed() {
			seen.note(source, read)
		}
	}
	stated := byName(a.facts.sources)
	text := fmt.Sprintf("a metric with no facts is taken to have %d series, sampled every %s, and %d values for a label",
		assumed.SeriesCount, model.Duration(assumed.sampleInterval()), assumed.DistinctValues)
	for i, s := range b.Sources {
		if s.GetSeriesCount() == 0 && s.GetRowsPerSecond() == 0 && !s.GetFixed() {
			s.RowsPerSecond = rowsPerSecond
		}
		if i < given {
			continue // a label that a file leaves out of its own facts keeps an unknown size
		}
		for _, c := range s.GetColumns() {
			c.DistinctValues = seen[s][c.GetName()].distinctValues(assumed.DistinctValues)
		}
		if rowsPerSecond == 0 {
			s.SeriesCount = assumed.SeriesCount
			a.notes.addIf(stated[s.GetName()] == nil, text, s.GetName())
		}
	}
}

// assumeTables sizes the tables that are only declared.
func (a *assembler) assumeTables(b *building) {
	assumed, own, stated := a.facts.defaults.orStated(), byName(a.own), byName(a.facts.sources)
	mentioned := map[[2]string]bool{}
	for _, read := range b.reads(pb.Language_LANGUAGE_SQL) {
		for _, m := range read.Labels {
			mentioned[[2]string{read.Source, m.Label}] = true
		}
	}
	text := fmt.Sprintf("a table with no facts is taken to hold %d rows, to gain %d a second if it has a time column, and to have %d values in a column that is no key",
		assumed.RowsHeld, assumed.RowsPerSecond, assumed.DistinctValues)
	for _, table := range b.Sources {
		if name := table.GetName(); own[name] == nil {
			assumeTable(table, assumed, func(column string) bool { return mentioned[[2]string{name, column}] })
			a.notes.addIf(stated[name] == nil, text, name)
		}
	}
}

// assumeTable takes rows to arrive by the first timestamp that a query mentions.
func assumeTable(table *pb.Source, assumed defaults, mentioned func(column string) bool) {
	for _, c := range table.GetColumns() {
		if c.GetType() == pb.ColumnType_COLUMN_TYPE_TIMESTAMP && table.GetTimeColumn() == "" && mentioned(c.GetName()) {
			table.TimeColumn = c.GetName()
		}
	}
	if table.RowsHeld = assumed.RowsHeld; table.GetTimeColumn() != "" {
		table.RowsPerSecond = float64(assumed.RowsPerSecond)
	}
	for _, c := range lang.KeyColumns(table) {
		c.DistinctValues = assumed.DistinctValues
		if slices.ContainsFunc(table.GetKeys(), func(k *pb.Key) bool { return slices.Equal(k.GetColumns(), []string{c.GetName()}) }) {
			c.DistinctValues = uint32(min(assumed.RowsHeld, math.MaxUint32))
		}
	}
}

func (b *building) reads(language pb.Language) (reads []lang.Read) {
	for i, tree := range b.Trees {
		if b.Queries[i].GetLanguage() == language {
			reads = append(reads, tree.Reads()...)
		}
	}
	return reads
}

// sightings are kept by metric, and then by label.
type sightings map[*pb.Source]map[string]*sighting

// note adds to a metric what one read shows of it.
func (all sightings) note(source *pb.Source, read lang.Read) {
	if read.Counter && source.GetMetricType() == pb.MetricType_METRIC_TYPE_UNSPECIFIED {
		source.MetricType = pb.MetricType_METRIC_TYPE_COUNTER
	}
	labels := all[source]
	if labels == nil {
		labels = map[string]*sighting{}
		for _, c := range source.GetColumns() {
			labels[c.GetName()] = &sighting{values: map[string]bool{}}
		}
		all[source] = labels
	}
	for _, m := range read.Labels {
		if labels[m.Label] == nil {
			labels[m.Label], source.Columns = &sighting{values: map[string]bool{}}, append(source.Columns, &pb.Column{Name: m.Label})
		}
		seen := labels[m.Label]
		seen.varies = seen.varies || len(m.Values) != 1
		for _, v := range m.Values {
			seen.values[v] = true
		}
	}
}

// distinctValues takes a label that every query pins alike, as is usual for
// job, to have just that value.
func (s *sighting) distinctValues(assumed uint32) uint32 {
	if !s.varies && len(s.values) == 1 {
		return 1
	}
	return max(assumed, uint32(len(s.values)))
}
