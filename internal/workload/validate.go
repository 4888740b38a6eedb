package workload

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/lang"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// maxSpan is the longest range evaluation, in milliseconds: a century.
const maxSpan = 100 * 365 * 24 * 60 * 60 * 1000

// usable parses q, or says why no planner could be asked for it.
func usable(q *pb.Query, w *pb.Workload) (lang.Query, error) {
	a, r := q.GetAccuracy(), q.GetRange()
	switch {
	case strings.TrimSpace(q.GetText()) == "":
		return nil, errors.New("the query is empty")
	case q.GetIntervalMs() == 0:
		return nil, errors.New("the query has no interval")
	case !isFraction(a.GetMaxError()):
		return nil, fmt.Errorf("max_error is %g, and must be at least 0 and less than 1", a.GetMaxError())
	case !isFraction(a.GetFailureProbability()):
		return nil, fmt.Errorf("failure_probability is %g, and must be at least 0 and less than 1", a.GetFailureProbability())
	case r != nil && (r.GetStepMs() == 0 || r.GetSpanMs() > maxSpan):
		return nil, errors.New("a range evaluation needs a step, and a span of at most a century")
	}
	tree, err := ParseQuery(q)
	if err == nil && q.GetLanguage() == pb.Language_LANGUAGE_SQL {
		err = checkTables(tree.Reads(), w)
	}
	return tree, err
}

func isFraction(x float64) bool { return x >= 0 && x < 1 }

func checkTables(reads []lang.Read, w *pb.Workload) error {
	var columns []*pb.Column
	for _, read := range reads {
		table := Source(w, read.Source)
		if !isTable(table) {
			return fmt.Errorf("table %q is not declared; give it with --table or in a tables.json", read.Source)
		}
		columns = append(columns, table.GetColumns()...)
	}
	for _, read := range reads {
		for _, m := range read.Labels {
			if named(columns, m.Label) == nil {
				return fmt.Errorf("table %q has no column %q", read.Source, m.Label)
			}
		}
	}
	return nil
}

func checkSources(sources []*pb.Source) error {
	seen := map[string]bool{}
	for i, s := range sources {
		if s.GetName() == "" {
			return fmt.Errorf("source %d has no name", i+1)
		}
		if err := checkSource(s); err != nil {
			return fmt.Errorf("source %q: %w", s.GetName(), err)
		}
		if seen[s.GetName()] {
			return fmt.Errorf("source %q is declared twice", s.GetName())
		}
		seen[s.GetName()] = true
	}
	return nil
}

func checkSource(s *pb.Source) error {
	if rate := s.GetRowsPerSecond(); !(rate >= 0 && rate <= math.MaxInt64) {
		return fmt.Errorf("rows_per_second is %g", rate)
	}
	var names []string
	for _, c := range s.GetColumns() {
		names = append(names, c.GetName())
	}
	slices.Sort(names)
	for i, name := range names {
		if name == "" || i > 0 && name == names[i-1] {
			return fmt.Errorf("column %q has no name, or is declared twice", name)
		}
	}
	if time := s.GetTimeColumn(); time != "" && Column(s, time) == nil {
		return fmt.Errorf("the time column %q is not one of its columns", time)
	}
	return nil
}
