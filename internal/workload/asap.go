package workload

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/jsonfile"
	"github.com/planfuzz/planfuzz/internal/workload/document"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// An asapFile is ASAPPlanner's workload JSON, bare or wrapped with its tables.
type asapFile struct {
	Workload *asapFile
	Tables   []table

	Queries struct {
		Language  json.RawMessage
		Batch     []json.RawMessage `json:"query_batch"`
		Repeating []asapQuery       `json:"repeating_queries"`
	} `json:"query_workload"`
	Data struct {
		Arrival json.RawMessage
		Sources map[string]asapSource
		asapSigns
	} `json:"data_workload"`
}

type asapQuery struct {
	Query        string
	Demand       json.RawMessage
	Requirements asapRequirements
	Range        *asapRange `json:"range_evaluation"`
}

type asapRequirements struct {
	Accuracy struct {
		MaxError           float64 `json:"max_error"`
		FailureProbability float64 `json:"failure_probability,omitzero"`
	} `json:"accuracy,omitzero"`
	MaxLatency float64 `json:"max_latency_ms,omitzero"`
}

type asapRange struct {
	Step float64 `json:"step_ms"`
	Span float64 `json:"span_ms"`
}

type asapDemand struct {
	Fixed   float64 `json:"fixed_interval"`
	FixedAt struct {
		Interval float64
		Phase    float64 `json:"evaluation_phase"`
	} `json:"fixed_interval_at"`
	Scheduled []float64
	Estimated struct {
		Rate float64 `json:"expected_rate"`
	} `json:"estimated_rate"`
}

type asapSource struct {
	Series         float64            `json:"series_count"`
	SampleInterval float64            `json:"sample_interval"`
	MetricType     string             `json:"metric_type"`
	Distinct       map[string]float64 `json:"distinct_values_per_label"`
	RowsHeld       float64            `json:"rows_held"`
	asapSigns
}

// asapSigns may be given for one source, or for all.
type asapSigns struct {
	NonNegative bool              `json:"values_non_negative,omitzero"`
	Columns     map[string]string `json:"column_signs,omitempty"`
}

func (s asapSigns) apply(source *pb.Source, language pb.Language) {
	source.NonNegative = source.GetNonNegative() || s.NonNegative
	for _, name := range slices.Sorted(maps.Keys(s.Columns)) {
		switch column := Column(source, name); {
		case !strings.EqualFold(s.Columns[name], "non_negative"):
		case language == pb.Language_LANGUAGE_PROMQL:
			source.NonNegative = source.GetNonNegative() || name == "value"
		case column != nil:
			column.NonNegative = true
		default: // its table may still be declared by a flag
			source.Columns = append(source.Columns, &pb.Column{Name: name, NonNegative: true})
		}
	}
}

func isASAP(v document.Value) bool {
	return v.Has("query_workload") || v.Has("workload", "query_workload")
}

func (d *draft) readASAP(root document.Value) error {
	file := &asapFile{}
	if err := jsonfile.Decode(root.JSON(), file); err != nil {
		return err
	}
	tables := file.Tables
	file = cmp.Or(file.Workload, file)
	language, err := asapLanguage(file.Queries.Language)
	if err != nil {
		return err
	}
	d.workload = &pb.Workload{}
	d.noteNotModelled(root, "workload")
	if err := d.addSources(file, language, tables); err != nil {
		return err
	}
	for i, q := range file.Queries.Repeating {
		e := entry{place: fmt.Sprintf("repeating_queries[%d]", i)}
		e.query, e.problem = d.query(q, language)
		d.queries = append(d.queries, e)
	}
	for i := range file.Queries.Batch {
		d.queries = append(d.queries, entry{place: fmt.Sprintf("query_batch[%d]", i), problem: errors.New("the query does not repeat")})
	}
	return checkSources(d.workload.GetSources(), checkSource)
}

func asapLanguage(text json.RawMessage) (pb.Language, error) {
	var name string
	var dialect struct{ SQL *json.RawMessage }
	_, _ = json.Unmarshal(text, &name), json.Unmarshal(text, &dialect) // it is one or the other
	switch name = strings.TrimSpace(name); {
	case strings.EqualFold(name, "promql"):
		return pb.Language_LANGUAGE_PROMQL, nil
	case strings.EqualFold(name, "sql") || dialect.SQL != nil:
		return pb.Language_LANGUAGE_SQL, nil
	}
	return 0, errors.New(`query_workload.language must be "promql" or {"sql": DIALECT}`)
}

func (d *draft) query(q asapQuery, language pb.Language) (*pb.Query, error) {
	interval, phase, err := d.schedule(q.Demand)
	if err != nil {
		return nil, err
	}
	var n counts
	query := &pb.Query{
		Text:         q.Query,
		Language:     language,
		IntervalMs:   n.of("the interval", interval),
		PhaseMs:      n.of("evaluation_phase", phase),
		MaxLatencyMs: n.of("max_latency_ms", q.Requirements.MaxLatency),
	}
	if a := q.Requirements.Accuracy; a.MaxError != 0 {
		query.Accuracy = &pb.Accuracy{MaxError: a.MaxError, FailureProbability: a.FailureProbability}
	}
	if q.Range != nil {
		query.Range = &pb.RangeEvaluation{StepMs: n.of("step_ms", q.Range.Step), SpanMs: uint64(n.within("span_ms", q.Range.Span, maxSpan))}
	}
	return query, n.err
}

func (d *draft) schedule(text json.RawMessage) (interval, phase float64, err error) {
	var demand asapDemand
	if text != nil {
		if err := jsonfile.Decode(text, &demand); err != nil {
			return 0, 0, fmt.Errorf("demand: %w", err)
		}
	}
	switch times := demand.Scheduled; {
	case len(times) > 1:
		d.notes.add("a scheduled demand is taken as a fixed interval: the mean gap between its times", "")
		return (slices.Max(times) - slices.Min(times)) / float64(len(times)-1), 0, nil
	case demand.Estimated.Rate != 0:
		d.notes.add("an estimated rate is taken as a fixed interval, in runs a second", "")
		return 1000 / demand.Estimated.Rate, 0, nil
	}
	return cmp.Or(demand.Fixed, demand.FixedAt.Interval), demand.FixedAt.Phase, nil
}

func (d *draft) addSources(file *asapFile, language pb.Language, tables []table) error {
	for _, name := range slices.Sorted(maps.Keys(file.Data.Sources)) {
		source, err := file.Data.Sources[name].source(name)
		if err != nil {
			return fmt.Errorf("data_workload.sources[%q]: %w", name, err)
		}
		d.workload.Sources = append(d.workload.Sources, source)
	}
	if language == pb.Language_LANGUAGE_SQL {
		beside, err := tablesBeside(d.path)
		if err != nil && tables == nil {
			return err
		}
		wrapped, err := tableSources(tables)
		if err != nil {
			return err
		}
		newBuilding(d.workload).declare(append(beside, wrapped...))
	}
	for _, source := range d.workload.GetSources() {
		file.Data.apply(source, language)
		file.Data.Sources[source.GetName()].apply(source, language)
	}
	return d.readArrival(file.Data.Arrival)
}

func (d *draft) readArrival(text json.RawMessage) error {
	type rate struct {
		RowsPerSecond float64 `json:"rows_per_second"`
	}
	var arrival struct{ Ingesting, Mixed rate }
	if len(text) > 0 && text[0] == '{' { // else "at_rest" or "unknown"
		if err := jsonfile.Decode(text, &arrival); err != nil {
			return fmt.Errorf("data_workload.arrival: %w", err)
		}
	}
	d.rowsPerSecond = cmp.Or(arrival.Ingesting.RowsPerSecond, arrival.Mixed.RowsPerSecond)
	if d.rowsPerSecond < 0 {
		return fmt.Errorf("data_workload.arrival: rows_per_second is %g", d.rowsPerSecond)
	}
	return nil
}

func (s asapSource) source(name string) (*pb.Source, error) {
	var n counts
	source := &pb.Source{
		Name:             name,
		SeriesCount:      n.of("series_count", s.Series),
		SampleIntervalMs: n.of("sample_interval", s.SampleInterval),
		RowsHeld:         uint64(n.within("rows_held", s.RowsHeld, 1e18)),
	}
	for _, label := range slices.Sorted(maps.Keys(s.Distinct)) {
		source.Columns = append(source.Columns, &pb.Column{Name: label, DistinctValues: n.of("the count for "+label, s.Distinct[label])})
	}
	kind, known := pb.MetricType_value["METRIC_TYPE_"+cmp.Or(strings.ToUpper(strings.TrimSpace(s.MetricType)), "UNSPECIFIED")]
	source.MetricType = pb.MetricType(kind)
	if !known {
		return nil, fmt.Errorf("metric_type is %q, and must be gauge or counter", s.MetricType)
	}
	return source, n.err
}

// counts converts JSON numbers, and keeps the first that is out of range.
type counts struct{ err error }

func (c *counts) of(name string, value float64) uint32 {
	return uint32(c.within(name, value, math.MaxUint32))
}

func (c *counts) within(name string, value, most float64) float64 {
	if c.err == nil && (value < 0 || value > most) {
		c.err = fmt.Errorf("%s is %g, and must be from 0 to %.0f", name, value, most)
	}
	return math.Ceil(value)
}

// asapFields has the fields that are read in each part of a file. Any other part is
// taken as a whole.
var asapFields = map[string][]string{
	"workload":          {"workload", "tables", "query_workload", "data_workload"},
	"query_workload":    {"language", "query_batch", "repeating_queries"},
	"repeating_queries": {"query", "demand", "requirements", "predictability", "range_evaluation"},
	"demand":            {"fixed_interval", "fixed_interval_at", "scheduled", "estimated_rate"},
	"fixed_interval_at": {"interval", "evaluation_phase"},
	"estimated_rate":    {"expected_rate"},
	"requirements":      {"accuracy", "max_latency_ms"},
	"accuracy":          {"max_error", "failure_probability"},
	"range_evaluation":  {"step_ms", "span_ms"},
	"data_workload":     {"arrival", "sources", "values_non_negative", "column_signs"},
	"arrival":           {"ingesting", "mixed"},
	"ingesting":         {"rows_per_second"},
	"mixed":             {"rows_per_second"},
	"a source":          {"series_count", "sample_interval", "metric_type", "distinct_values_per_label", "rows_held", "values_non_negative", "column_signs"},
}

// noteNotModelled names each field that has a value and is not read. A field that
// is misspelt, or in the wrong place, shows up here too.
func (d *draft) noteNotModelled(v document.Value, part string) {
	for _, item := range v.Items {
		switch field := strings.ToLower(item.Key); {
		case part == "sources":
			d.noteNotModelled(item, "a source")
		case asapFields[part] == nil || item.Kind == document.Null:
		case v.Kind == document.List:
			d.noteNotModelled(item, part)
		case slices.Contains(asapFields[part], field):
			d.noteNotModelled(item, field)
		default:
			d.notes.add(fmt.Sprintf("the field %q is not modelled", item.Key), "in "+part)
		}
	}
}
