package cost

import (
	"math"
	"slices"

	"github.com/planfuzz/planfuzz/internal/planner/algebra"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Catalog estimates sizes for one workload.
type Catalog struct {
	facts   map[string]*pb.Source
	sources map[algebra.ID]*Source
	rows    map[algebra.ID]float64
}

// NewCatalog returns a catalog that knows no source yet.
func NewCatalog() *Catalog {
	return &Catalog{map[string]*pb.Source{}, map[algebra.ID]*Source{}, map[algebra.ID]float64{}}
}

// Reset makes the catalog describe the given sources, and no others.
func (c *Catalog) Reset(sources []*pb.Source) {
	clear(c.facts)
	clear(c.sources)
	clear(c.rows)
	for _, s := range sources {
		c.facts[s.GetName()] = s
	}
}

// Facts returns what the workload says about a source, or nil.
func (c *Catalog) Facts(name string) *pb.Source { return c.facts[name] }

// Source returns the source that an OpSummarize reads.
func (c *Catalog) Source(raw *algebra.Expr) *Source {
	s, ok := c.sources[raw.RowsID]
	if !ok {
		s = newSource(c.facts[raw.Scan.Source], raw.Scan.Table)
		c.sources[raw.RowsID] = s
	}
	return s
}

// Rows is how many rows e returns.
func (c *Catalog) Rows(e *algebra.Expr) float64 {
	rows, ok := c.rows[e.ID]
	if !ok {
		rows = c.Groups(e, algebra.AllKeys())
		c.rows[e.ID] = rows
	}
	return rows
}

// Groups is how many groups e's rows fall into under keys.
func (c *Catalog) Groups(e *algebra.Expr, keys algebra.Keys) float64 {
	switch e.Op {
	case algebra.OpSummarize:
		return c.Source(e).Groups(e.Scan.Selection, keys.Intersect(e.Keys), e.Scan.Window)
	case algebra.OpAggregate:
		return c.Groups(e.Inputs[0], keys.Intersect(e.Keys))
	case algebra.OpTopK:
		return min(c.Groups(e.Inputs[0], keys), float64(e.K)*c.Heaps(e))
	default:
		return c.stepGroups(e, keys)
	}
}

func (c *Catalog) stepGroups(e *algebra.Expr, keys algebra.Keys) float64 {
	if e.Step.Shape == algebra.OneRow || len(e.Inputs) == 0 {
		return 1
	}
	keys = keys.Minus(algebra.Keys{Labels: e.Step.Drops})
	if e.Step.Shape == algebra.AsFirstInput {
		return c.Groups(e.Inputs[0], keys)
	}
	smallest, all := math.Inf(1), 0.0
	for _, input := range e.Inputs {
		groups := c.Groups(input, keys)
		smallest, all = min(smallest, groups), all+groups
	}
	if e.Step.Shape == algebra.AsAllInputs {
		return all
	}
	return smallest
}

// Heaps is how many groups a top-k ranks separately.
func (c *Catalog) Heaps(topK *algebra.Expr) float64 {
	// Kept under the ID that leaves out k, or nested top-ks take exponential time.
	heaps, ok := c.rows[topK.ResultID]
	if !ok {
		heaps = c.Groups(topK.Inputs[0], topK.Keys)
		c.rows[topK.ResultID] = heaps
	}
	return heaps
}

// KeyCount is how many labels a hash on keys reads from an operator's result,
// where labels may have been added and no facts list them.
func KeyCount(keys algebra.Keys) float64 {
	const mostKeys = 4
	if keys.Without {
		return mostKeys
	}
	return float64(min(mostKeys, len(keys.Labels)))
}

// NeverNegative reports whether the facts show that each row adds zero or more to
// the totals of an OpSummarize, and that none is NULL.
func (c *Catalog) NeverNegative(raw *algebra.Expr) bool {
	facts := c.facts[raw.Scan.Source]
	if raw.Stat.Name == algebra.Count {
		return true
	}
	if !raw.Scan.Table {
		return facts.GetNonNegative() || facts.GetMetricType() == pb.MetricType_METRIC_TYPE_COUNTER
	}
	return slices.ContainsFunc(facts.GetColumns(), func(column *pb.Column) bool {
		return column.GetName() == raw.Stat.Column && column.GetNotNull() && (column.GetNonNegative() || facts.GetNonNegative())
	})
}
