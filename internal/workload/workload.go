// Package workload reads, checks and edits workloads. A workload is never changed
// once built: an edit returns a new one, which shares what it can with the old.
package workload

import (
	"cmp"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/lang/promql"
	"github.com/planfuzz/planfuzz/internal/lang/sql"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Language returns the reader and writer of a language, or nil.
func Language(language pb.Language) lang.Language {
	switch language {
	case pb.Language_LANGUAGE_PROMQL:
		return promql.Language{}
	case pb.Language_LANGUAGE_SQL:
		return sql.Language{}
	default:
		return nil
	}
}

// Parsed is a workload with a parse tree for each query.
type Parsed struct {
	*pb.Workload
	Trees []lang.Query
}

// ParseQuery parses q's text in q's language.
func ParseQuery(q *pb.Query) (lang.Query, error) {
	language := Language(q.GetLanguage())
	if language == nil {
		return nil, fmt.Errorf("unknown language %s", q.GetLanguage())
	}
	return language.Parse(q.GetText())
}

// Parse parses every query of w.
func Parse(w *pb.Workload) (p Parsed, err error) {
	p = Parsed{w, make([]lang.Query, len(w.GetQueries()))}
	for i, q := range w.GetQueries() {
		if p.Trees[i], err = ParseQuery(q); err != nil {
			return Parsed{}, fmt.Errorf("query %d: %w", i+1, err)
		}
	}
	return p, nil
}

// Copy returns a workload whose own fields can be set without changing w.
func Copy(w *pb.Workload) *pb.Workload {
	return &pb.Workload{
		Queries:         w.GetQueries(),
		Sources:         w.GetSources(),
		DiscardsRawData: w.GetDiscardsRawData(),
		RetainsResults:  w.GetRetainsResults(),
		AddedIndexes:    w.GetAddedIndexes(),
	}
}

// CopyQuery returns a query whose own fields can be set without changing q.
func CopyQuery(q *pb.Query) *pb.Query { return Respell(q, q.GetText()) }

// Respell returns a query with q's requirements and the given text.
func Respell(q *pb.Query, text string) *pb.Query {
	return &pb.Query{
		Text:         text,
		Language:     q.GetLanguage(),
		IntervalMs:   q.GetIntervalMs(),
		PhaseMs:      q.GetPhaseMs(),
		Accuracy:     q.GetAccuracy(),
		MaxLatencyMs: q.GetMaxLatencyMs(),
		Range:        q.GetRange(),
	}
}

// WithQueries returns w with other queries.
func WithQueries(w *pb.Workload, queries ...*pb.Query) *pb.Workload {
	w = Copy(w)
	w.Queries = queries
	return w
}

// Add returns w with q after its other queries.
func Add(w *pb.Workload, q *pb.Query) *pb.Workload {
	return WithQueries(w, append(slices.Clip(w.GetQueries()), q)...)
}

// Replace returns w with q in place of its ith query.
func Replace(w *pb.Workload, i int, q *pb.Query) *pb.Workload {
	queries := slices.Clone(w.GetQueries())
	queries[i] = q
	return WithQueries(w, queries...)
}

// Only returns p with just the numbered queries, in that order, and just the
// sources that they read.
func (p Parsed) Only(numbers ...int) Parsed {
	only := Parsed{Workload: WithQueries(p.Workload)}
	read := map[string]bool{}
	for _, i := range numbers {
		only.Queries, only.Trees = append(only.Queries, p.Queries[i]), append(only.Trees, p.Trees[i])
		for _, r := range p.Trees[i].Reads() {
			read[r.Source] = true
		}
	}
	only.Sources = slices.DeleteFunc(slices.Clone(p.Sources), func(s *pb.Source) bool { return !read[s.GetName()] })
	return only
}

// Sorted returns w with its sources, and the labels of its metrics, in the order of
// their names. It then prints the same whichever format it came through.
func Sorted(w *pb.Workload) *pb.Workload {
	w = proto.CloneOf(w)
	slices.SortFunc(w.Sources, compareNames)
	for _, s := range w.GetSources() {
		if !isTable(s) {
			slices.SortFunc(s.Columns, compareNames)
		}
	}
	return w
}

func compareNames[T interface{ GetName() string }](a, b T) int {
	return cmp.Compare(a.GetName(), b.GetName())
}

// Source returns the facts about the named source, or nil.
func Source(w *pb.Workload, name string) *pb.Source { return lang.Named(w.GetSources(), name) }

// Column returns the facts about the named column or label, or nil.
func Column(s *pb.Source, name string) *pb.Column { return lang.Named(s.GetColumns(), name) }
