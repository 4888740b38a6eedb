package workload

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/jsonfile"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// ASAP is a workload in ASAPPlanner's format.
type ASAP struct {
	// Workload is the file, without its tables.
	Workload json.RawMessage `json:"workload"`
	// Tables are each on one line, as --table takes them.
	Tables []json.RawMessage `json:"tables"`
	// Lost has a line for each kind of fact that the format cannot hold.
	Lost []string `json:"-"`
}

// File returns one file that holds everything: the wrapper, if there are tables.
func (a *ASAP) File() ([]byte, error) {
	if len(a.Tables) == 0 {
		return a.Workload, nil
	}
	return jsonfile.Encode(a)
}

// MarshalASAP writes w, whose queries must all be in one language. It writes no
// field that ASAPPlanner would reject.
func MarshalASAP(w *pb.Workload) (*ASAP, error) {
	var file asapOutput
	language := pb.Language_LANGUAGE_PROMQL
	for i, q := range w.GetQueries() {
		if i > 0 && q.GetLanguage() != language {
			return nil, errors.New("an ASAP file holds one language, and the workload has both PromQL and SQL")
		}
		language = q.GetLanguage()
		file.Queries.Repeating = append(file.Queries.Repeating, asapQueryOf(q))
	}
	file.Queries.Language = json.RawMessage(`"promql"`)
	if language == pb.Language_LANGUAGE_SQL {
		file.Queries.Language = json.RawMessage(`{"sql": "datafusion_sql"}`)
	}
	out, lost := &ASAP{}, &notes{}
	file.Data.Arrival, file.Data.Sources = asapArrivalOf(w.GetSources(), lost), map[string]asapSourceOutput{}
	for _, s := range w.GetSources() {
		file.Data.Sources[s.GetName()] = asapSourceOf(s, lost)
		if isTable(s) {
			declaration, err := json.Marshal(tableOf(s, lost))
			if err != nil {
				return nil, err
			}
			out.Tables = append(out.Tables, declaration)
		}
	}
	lost.addIf(w.GetDiscardsRawData(), "that raw data is discarded", "")
	lost.addIf(w.GetRetainsResults(), "that results are retained", "")
	lost.addIf(len(w.GetAddedIndexes()) > 0, "added indexes", "")
	for _, line := range lost.lines() {
		out.Lost = append(out.Lost, "ASAP JSON cannot hold "+line)
	}
	var err error
	out.Workload, err = jsonfile.Encode(file)
	return out, err
}

// The types that are read take any number in any place. These are exact.
type (
	asapOutput struct {
		Queries struct {
			Language  json.RawMessage   `json:"language"`
			Batch     []struct{}        `json:"query_batch"`
			Repeating []asapQueryOutput `json:"repeating_queries"`
		} `json:"query_workload"`
		Data struct {
			Arrival json.RawMessage             `json:"arrival"`
			Sources map[string]asapSourceOutput `json:"sources"`
		} `json:"data_workload"`
	}
	asapQueryOutput struct {
		Query          string           `json:"query"`
		Demand         json.RawMessage  `json:"demand"`
		Requirements   asapRequirements `json:"requirements"`
		Predictability json.RawMessage  `json:"predictability"`
		Range          *asapRange       `json:"range_evaluation,omitempty"`
	}
	asapSourceOutput struct {
		Series         uint32            `json:"series_count,omitzero"`
		SampleInterval uint32            `json:"sample_interval,omitzero"`
		MetricType     string            `json:"metric_type,omitzero"`
		Distinct       map[string]uint32 `json:"distinct_values_per_label,omitempty"`
		RowsHeld       uint64            `json:"rows_held,omitzero"`
		asapSigns
	}
)

func asapQueryOf(q *pb.Query) asapQueryOutput {
	out := asapQueryOutput{
		Query:          q.GetText(),
		Demand:         fmt.Appendf(nil, `{"fixed_interval": %d}`, q.GetIntervalMs()),
		Predictability: json.RawMessage(`{"predictable": {"known_at": null}}`),
	}
	if q.GetPhaseMs() != 0 {
		out.Demand = fmt.Appendf(nil, `{"fixed_interval_at": {"interval": %d, "evaluation_phase": %d}}`, q.GetIntervalMs(), q.GetPhaseMs())
	}
	out.Requirements.MaxLatency = float64(q.GetMaxLatencyMs())
	if a := q.GetAccuracy(); !IsExact(a) {
		out.Requirements.Accuracy.MaxError, out.Requirements.Accuracy.FailureProbability = a.GetMaxError(), a.GetFailureProbability()
	}
	if r := q.GetRange(); r != nil {
		out.Range = &asapRange{Step: float64(r.GetStepMs()), Span: float64(r.GetSpanMs())}
	}
	return out
}

// asapArrivalOf gives the one rate that the format has, which counts for each
// source with no series count. If all have one, it is their total.
func asapArrivalOf(sources []*pb.Source, lost *notes) json.RawMessage {
	var rate, total float64
	for _, s := range sources {
		if s.GetSeriesCount() == 0 || s.GetSampleIntervalMs() == 0 {
			rate = max(rate, s.GetRowsPerSecond())
		} else {
			total += float64(s.GetSeriesCount()) * 1000 / float64(s.GetSampleIntervalMs())
		}
	}
	unsized := slices.DeleteFunc(slices.Clone(sources), func(s *pb.Source) bool { return s.GetSeriesCount() != 0 })
	for _, s := range unsized {
		lost.addIf(s.GetRowsPerSecond() != rate, "a rate of rows other than the highest", s.GetName())
	}
	if len(unsized) == 0 {
		rate = total
	}
	switch {
	case rate > 0:
		return fmt.Appendf(nil, `{"ingesting": {"rows_per_second": %g}}`, rate)
	case total == 0 && slices.ContainsFunc(sources, func(s *pb.Source) bool { return s.GetRowsHeld() > 0 }):
		return json.RawMessage(`"at_rest"`)
	}
	return json.RawMessage(`"unknown"`)
}

func asapSourceOf(s *pb.Source, lost *notes) asapSourceOutput {
	out := asapSourceOutput{
		Series: s.GetSeriesCount(), SampleInterval: s.GetSampleIntervalMs(), RowsHeld: s.GetRowsHeld(),
		Distinct: map[string]uint32{}, asapSigns: asapSigns{s.GetNonNegative(), map[string]string{}},
	}
	if kind := s.GetMetricType(); kind != pb.MetricType_METRIC_TYPE_UNSPECIFIED {
		out.MetricType = strings.ToLower(strings.TrimPrefix(kind.String(), "METRIC_TYPE_"))
	}
	for _, c := range s.GetColumns() {
		if c.GetDistinctValues() > 0 {
			out.Distinct[c.GetName()] = c.GetDistinctValues()
		}
		if c.GetNonNegative() {
			out.Columns[c.GetName()] = "non_negative"
		}
		lost.addIf(len(c.GetValues()) > 0, "the values of columns", s.GetName())
	}
	lost.addIf(len(s.GetKeys())+len(s.GetForeignKeys()) > 0, "keys", s.GetName())
	lost.addIf(len(s.GetIndexes())+len(s.GetSpareIndexes()) > 0, "indexes", s.GetName())
	return out
}

func isTable(s *pb.Source) bool { return Language(pb.Language_LANGUAGE_SQL).CanQuery(s) }
