package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/render"
	"github.com/planfuzz/planfuzz/internal/report/view"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// workloadSide describes a workload: its queries, and its facts.
func (r *Report) workloadSide(name string, w *pb.Workload) view.Side {
	side := view.Side{Name: name, Workload: name}
	// Requirements are noise about a planner that models none.
	required := slices.ContainsFunc(r.planner().GetModels(), func(fact pb.Fact) bool {
		return fact == pb.Fact_FACT_INTERVALS || fact == pb.Fact_FACT_ACCURACY || fact == pb.Fact_FACT_LATENCY
	})
	for _, q := range w.GetQueries() {
		query := view.Query{Text: q.GetText()}
		if required || q.GetRange() != nil || !r.planner().GetPlansApart() {
			query.Requirements = render.Requirements(q)
		}
		side.Queries = append(side.Queries, query)
	}
	for _, s := range w.GetSources() {
		side.Facts = append(side.Facts, s.GetName()+": "+strings.Join(facts(s), ", "))
	}
	for _, index := range w.GetAddedIndexes() {
		side.Facts = append(side.Facts, fmt.Sprintf("%s has an added index on (%s).", index.GetTable(), strings.Join(index.GetColumns(), ", ")))
	}
	if w.GetDiscardsRawData() {
		side.Facts = append(side.Facts, "Raw data is not retained.")
	}
	if w.GetRetainsResults() {
		side.Facts = append(side.Facts, "Results are retained.")
	}
	return side
}

func facts(s *pb.Source) (facts []string) {
	add := func(value float64, format string) {
		if value > 0 {
			facts = append(facts, fmt.Sprintf(format, value))
		}
	}
	add(float64(s.GetSeriesCount()), "%.0f series")
	add(float64(s.GetSampleIntervalMs())/1000, "sampled every %gs")
	add(s.GetRowsPerSecond(), "%.6g rows a second")
	add(float64(s.GetRowsHeld()), "%.0f rows held")
	if s.GetNonNegative() {
		facts = append(facts, "never negative")
	}
	for _, c := range s.GetColumns() {
		if s.GetFixed() && s.GetSeriesCount() == 0 {
			break // a real table has too many columns to list
		}
		if c.GetNonNegative() {
			facts = append(facts, c.GetName()+" never negative")
		}
		if n := c.GetDistinctValues(); n > 0 {
			facts = append(facts, view.Count(int(n), "value", "values")+" of "+c.GetName())
		}
	}
	if facts == nil {
		return []string{"size unknown"}
	}
	return facts
}
