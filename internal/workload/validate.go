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
func usable(q *pb.Query, sources map[string]*pb.Source) (lang.Query, error) {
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
	switch {
	case err != nil:
		return nil, err
	case q.GetLanguage() == pb.Language_LANGUAGE_SQL:
		return tree, checkTables(tree.Reads(), sources)
	default:
		return tree, checkMetrics(tree.Reads(), sources)
	}
}

func checkMetrics(reads []lang.Read, sources map[string]*pb.Source) error {
	for _, read := range reads {
		if isTable(sources[read.Source]) {
			return fmt.Errorf("%q is declared as a table, and is no metric", read.Source)
		}
	}
	return nil
}

func isFraction(x float64) bool { return x >= 0 && x < 1 }

func checkTables(reads []lang.Read, sources map[string]*pb.Source) error {
	var columns []*pb.Column
	for _, read := range reads {
		table := sources[read.Source]
		if !isTable(table) {
			return fmt.Errorf("table %q is not declared; give it with --table, in a tables.json, or by CREATE TABLE in a .sql file", read.Source)
		}
		columns = append(columns, table.GetColumns()...)
	}
	for _, read := range reads {
		for _, m := range read.Labels {
			if lang.Named(columns, m.Label) == nil {
				return fmt.Errorf("table %q has no column %q", read.Source, m.Label)
			}
		}
	}
	return nil
}

func checkSources(sources []*pb.Source, check func(*pb.Source) error) error {
	seen := map[string]bool{}
	for i, s := range sources {
		if s.GetName() == "" {
			return fmt.Errorf("source %d has no name", i+1)
		}
		if err := check(s); err != nil {
			return fmt.Errorf("source %q: %w", s.GetName(), err)
		}
		if seen[s.GetName()] {
			return fmt.Errorf("source %q is declared twice", s.GetName())
		}
		seen[s.GetName()] = true
	}
	return nil
}

func checkRate(s *pb.Source) error {
	if rate := s.GetRowsPerSecond(); !(rate >= 0 && rate <= math.MaxInt64) {
		return fmt.Errorf("rows_per_second is %g", rate)
	}
	return nil
}

func checkSource(s *pb.Source) error {
	names := namesOf(s.GetColumns())
	slices.Sort(names)
	for i, name := range names {
		if name == "" || i > 0 && name == names[i-1] {
			return fmt.Errorf("column %q has no name, or is declared twice", name)
		}
	}
	if time := s.GetTimeColumn(); time != "" && Column(s, time) == nil {
		return fmt.Errorf("the time column %q is not one of its columns", time)
	}
	for _, key := range s.GetKeys() {
		if !hasColumns(s, key.GetColumns()) {
			return fmt.Errorf("the key %q is not of its columns", key.GetColumns())
		}
	}
	for _, key := range s.GetForeignKeys() {
		if !hasColumns(s, key.GetColumns()) || len(key.GetColumns()) != len(key.GetReferencedColumns()) {
			return fmt.Errorf("the foreign key %q is not of its columns, or refers to another number of them", key.GetColumns())
		}
	}
	return checkRate(s)
}

func hasColumns(s *pb.Source, names []string) bool {
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return Column(s, name) == nil })
}
