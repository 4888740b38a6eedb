package cost

import (
	"cmp"
	"math"

	"github.com/planfuzz/planfuzz/internal/planner/algebra"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Source estimates sizes from the facts about one metric or table.
//
// Values are spread evenly and independently. A list of values keeps its share
// of the rows. Any other condition may keep them all, and is taken to.
type Source struct {
	table         bool
	columns       []*pb.Column
	series        float64
	rowsPerSecond float64
	rowsHeld      float64
	// unlisted is how many combinations the labels with no fact have between them.
	unlisted float64
}

func newSource(facts *pb.Source, table bool) *Source {
	interval := cmp.Or(algebra.Millis(facts.GetSampleIntervalMs()), defaultSampleInterval).Seconds()
	s := &Source{table: table, columns: facts.GetColumns(), unlisted: math.Inf(1)}
	if table {
		s.rowsPerSecond = cmp.Or(float64(facts.GetSeriesCount())/interval, facts.GetRowsPerSecond(), defaultRowsPerSecond)
		s.rowsHeld = cmp.Or(float64(facts.GetRowsHeld()), s.rowsPerSecond*defaultSecondsHeld)
		return s
	}
	s.series = cmp.Or(float64(facts.GetSeriesCount()), facts.GetRowsPerSecond()*interval, defaultSeries)
	s.rowsPerSecond = s.series / interval
	s.unlisted = s.series
	for _, c := range s.columns {
		s.unlisted /= float64(max(1, c.GetDistinctValues()))
	}
	s.unlisted = max(1, s.unlisted)
	return s
}

// values returns how many values a label has, and whether that is a fact.
func (s *Source) values(label string) (n float64, listed bool) {
	for _, c := range s.columns {
		if c.GetName() == label && c.GetDistinctValues() > 0 {
			return float64(c.GetDistinctValues()), true
		}
	}
	if s.table {
		return defaultColumnValues, true
	}
	return min(defaultLabelValues, s.unlisted), false
}

// share is the fraction of rows that sel keeps.
func (s *Source) share(sel algebra.Selection) float64 {
	listed, unlisted := 1.0, 1.0
	for i := range sel {
		if !sel[i].Finite {
			continue
		}
		n, isListed := s.values(sel[i].Label)
		if kept := min(1, float64(len(sel[i].Values))/n); isListed {
			listed *= kept
		} else {
			unlisted *= kept
		}
	}
	return listed * max(unlisted, 1/s.unlisted)
}

// Arrivals is how many rows of sel arrive each second.
func (s *Source) Arrivals(sel algebra.Selection) float64 {
	if s.table {
		return s.rowsPerSecond * s.share(sel)
	}
	return s.rowsPerSecond / s.series * s.Series(sel)
}

// Series is how many series of a metric sel keeps.
func (s *Source) Series(sel algebra.Selection) float64 { return max(1, s.series*s.share(sel)) }

// Rows is how many rows of sel a scan of window reads.
func (s *Source) Rows(sel algebra.Selection, window algebra.Millis) float64 {
	if !s.table {
		return s.Series(sel) * max(1, window.Seconds()*s.rowsPerSecond/s.series)
	}
	rows := s.rowsHeld
	if window > 0 {
		rows = min(rows, s.rowsPerSecond*window.Seconds())
	}
	return max(1, rows*s.share(sel))
}

// Groups is how many groups those rows fall into.
func (s *Source) Groups(sel algebra.Selection, keys algebra.Keys, window algebra.Millis) float64 {
	listed, unlisted := 1.0, 1.0
	count := func(label string) {
		n, isListed := s.values(label)
		if c := sel.On(label); c.Finite {
			n = min(n, float64(max(1, len(c.Values))))
		}
		if isListed {
			listed *= n
		} else {
			unlisted *= n
		}
	}
	if keys.Without {
		unlisted = s.unlisted
		for _, c := range s.columns {
			if keys.Has(c.GetName()) {
				count(c.GetName())
			}
		}
	} else {
		for _, label := range keys.Labels {
			count(label)
		}
	}
	if s.table {
		return min(listed*unlisted, s.Rows(sel, window))
	}
	return min(listed*min(unlisted, s.unlisted), s.Series(sel))
}

// KeyCount is how many labels a hash on keys reads. A metric's labels that have
// no fact count as one between them, as they must for `without`.
func (s *Source) KeyCount(keys algebra.Keys) float64 {
	if s.table {
		return float64(len(keys.Labels))
	}
	listed := 0
	for _, c := range s.columns {
		if c.GetDistinctValues() > 0 && keys.Has(c.GetName()) {
			listed++
		}
	}
	if keys.Without || len(keys.Labels) > listed {
		return float64(listed + 1)
	}
	return float64(listed)
}

// Width is the bytes of a row that carries the given keys and measured columns.
func (s *Source) Width(keys algebra.Keys, columns algebra.Names) float64 {
	if !s.table {
		return sampleBytes
	}
	return float64(numberBytes*(1+len(columns)) + labelBytes*len(keys.Labels))
}
