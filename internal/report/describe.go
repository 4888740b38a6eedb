package report

import (
	"fmt"
	"strings"

	"github.com/planfuzz/planfuzz/internal/render"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// describe spells a workload: its queries, then its facts.
func describe(w *pb.Workload, roles map[int]string) string {
	var b strings.Builder
	for i, q := range w.GetQueries() {
		role := ""
		if roles[i] != "" {
			role = " (" + roles[i] + ")"
		}
		fmt.Fprintf(&b, "query %d%s: %s\n    %s\n", i+1, role, render.Requirements(q), strings.ReplaceAll(q.GetText(), "\n", "\n    "))
	}
	for _, s := range w.GetSources() {
		fmt.Fprintf(&b, "%s: %s\n", s.GetName(), strings.Join(facts(s), ", "))
	}
	for _, index := range w.GetAddedIndexes() {
		fmt.Fprintf(&b, "%s has an added index on (%s).\n", index.GetTable(), strings.Join(index.GetColumns(), ", "))
	}
	if w.GetDiscardsRawData() {
		b.WriteString("Raw data is not retained.\n")
	}
	if w.GetRetainsResults() {
		b.WriteString("Results are retained.\n")
	}
	return b.String()
}

func facts(s *pb.Source) (facts []string) {
	add := func(value float64, format string) {
		if value > 0 {
			facts = append(facts, fmt.Sprintf(format, value))
		}
	}
	add(float64(s.GetSeriesCount()), "%.0f series")
	add(float64(s.GetSampleIntervalMs())/1000, "sampled every %gs")
	add(s.GetRowsPerSecond(), "%g rows a second")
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
			facts = append(facts, count(int(n), "value", "values")+" of "+c.GetName())
		}
	}
	if facts == nil {
		return []string{"size unknown"}
	}
	return facts
}
