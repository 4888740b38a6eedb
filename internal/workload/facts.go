package workload

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/planfuzz/planfuzz/internal/jsonfile"
	"github.com/planfuzz/planfuzz/internal/workload/document"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// facts override what files state, and what is assumed where they do not.
type facts struct {
	path     string
	defaults defaults
	// labels counts the values of a label or column, in every source that has it.
	labels  map[string]uint32
	sources []*pb.Source
	// everything is set if they describe a whole server, and not just the workload.
	everything bool
}

// defaults stand for what nothing states. Zero means the stated default.
type defaults struct {
	IntervalMs       uint32 `json:"interval_ms"`
	SeriesCount      uint32 `json:"series_count"`
	SampleIntervalMs uint32 `json:"sample_interval_ms"`
	DistinctValues   uint32 `json:"distinct_values"`
	RowsPerSecond    uint32 `json:"rows_per_second"`
	RowsHeld         uint64 `json:"rows_held"`
}

func (d defaults) orStated() defaults {
	return defaults{
		IntervalMs:       cmp.Or(d.IntervalMs, 60_000),
		SeriesCount:      cmp.Or(d.SeriesCount, 10_000),
		SampleIntervalMs: cmp.Or(d.SampleIntervalMs, 15_000),
		DistinctValues:   cmp.Or(d.DistinctValues, 10),
		RowsPerSecond:    cmp.Or(d.RowsPerSecond, 1000),
		RowsHeld:         cmp.Or(d.RowsHeld, 1_000_000),
	}
}

func (d defaults) sampleInterval() time.Duration {
	return time.Duration(d.SampleIntervalMs) * time.Millisecond
}

func readFacts(path string) (f facts, err error) {
	text, err := jsonfile.ReadText(path)
	if err != nil {
		return f, err
	}
	documents, err := new(document.Parser).Parse(path, text)
	switch f.path = path; {
	case err != nil:
	case len(documents) == 0:
		err = errors.New("it is empty")
	case len(documents) > 1:
		err = errors.New("it must be one document")
	case documents[0].Has("data", "seriesCountByMetricName"):
		err = f.readStatus(documents[0].Get("data"))
	default:
		err = f.readOwn(documents[0])
	}
	return f, err
}

func (f *facts) readOwn(root document.Value) error {
	var file struct {
		FormatVersion    float64 `json:"format_version"`
		Defaults         defaults
		Labels           map[string]uint32
		Sources, Queries json.RawMessage
	}
	if err := cmp.Or(checkVersion(root), jsonfile.DecodeStrictly(root.JSON(), &file)); err != nil {
		return err
	}
	stated, err := decodeNative(document.Value{Kind: document.Map, Items: root.All("sources")})
	f.defaults, f.labels, f.sources = file.Defaults, file.Labels, stated.GetSources()
	return cmp.Or(err, checkSources(f.sources, checkRate))
}

// readStatus reads what Prometheus answers at /api/v1/status/tsdb.
func (f *facts) readStatus(status document.Value) error {
	f.labels, f.everything = map[string]uint32{}, true
	for list, add := range map[string]func(string, uint32){
		"seriesCountByMetricName": func(name string, n uint32) {
			f.sources = append(f.sources, &pb.Source{Name: name, SeriesCount: n})
		},
		"labelValueCountByLabelName": func(name string, n uint32) { f.labels[name] = n },
	} {
		for _, item := range status.Get(list).Items {
			n, err := strconv.ParseUint(item.Word("value"), 10, 32)
			if err != nil {
				return fmt.Errorf("line %d: %q is not a count", item.Line, item.Word("value"))
			}
			add(item.Word("name"), uint32(n))
		}
	}
	return nil
}

func (f *facts) override(b *building) {
	stated := byName(f.sources)
	for _, s := range b.Sources {
		if s.GetFixed() {
			continue
		}
		for _, c := range s.GetColumns() {
			c.DistinctValues = cmp.Or(f.labels[c.GetName()], c.GetDistinctValues())
		}
		if over := stated[s.GetName()]; over != nil {
			b.put(overlay(s, over))
		}
	}
}

// noteUnused shows up a misspelt name.
func (f *facts) noteUnused(workloads []Parsed, into *notes) {
	used := map[string]bool{}
	for _, w := range workloads {
		for _, s := range w.GetSources() {
			used[s.GetName()] = true
		}
	}
	for _, s := range f.sources {
		into.addIf(!f.everything && !used[s.GetName()], "no query reads these sources of "+f.path, s.GetName())
	}
}
