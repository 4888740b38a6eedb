package memo

import (
	"github.com/planfuzz/planfuzz/internal/planner/algebra"
	"github.com/planfuzz/planfuzz/internal/planner/cost"
)

// resultRows is how many rows a result has.
func (m *Memo) resultRows(n *node) float64 {
	if e := n.family.expr; e.Op == algebra.OpTopK {
		return min(m.Catalog.Rows(e.Inputs[0]), float64(n.K)*m.Catalog.Heaps(e))
	}
	return m.Catalog.Rows(n.family.expr)
}

// items is how many values a state takes in.
func (m *Memo) items(n *node) float64 {
	switch f := n.family; {
	case f.source == nil:
		return m.Catalog.Rows(f.expr.Inputs[0])
	case f.grain == ofValues:
		return f.source.Series(n.Selection)
	default:
		return f.source.Rows(n.Selection, f.window)
	}
}

// groups is how many groups those values fall into under keys.
func (m *Memo) groups(n *node, keys algebra.Keys) float64 {
	f := n.family
	if f.source == nil {
		return m.Catalog.Groups(f.expr.Inputs[0], keys)
	}
	return f.groups(n.Selection, keys, f.window)
}

// groups is how many summaries a state or a pane of a source holds.
func (f *family) groups(sel algebra.Selection, keys algebra.Keys, window algebra.Millis) float64 {
	if f.grain == ofTotals {
		return 1
	}
	return f.source.Groups(sel, keys, window)
}

func (n *node) keyCount() float64 {
	switch f := n.family; {
	case perSeries(f.expr):
		return 1
	case f.source == nil:
		return cost.KeyCount(n.Keys)
	default:
		return f.source.KeyCount(n.Keys)
	}
}

// measures is how many cells each row updates.
func (n *node) measures() float64 {
	if n.family.grain == ofTotals {
		_, depth := cost.CountMinSize(n.Accuracy)
		return depth
	}
	return float64(max(1, len(n.Columns)))
}

// size is the size of n's sketch, or else its number of accumulators.
func (n *node) size() float64 {
	switch f := n.family; {
	case f.grain == ofTotals: // each key on the heap is looked up in every row
		width, depth := cost.CountMinSize(n.Accuracy)
		return (width + float64(n.K)) * depth
	case f.summary.IsSketch():
		return n.Size
	}
	return n.measures()
}

// summarize is the work of adding rows to the groups of a state or of panes.
func (m *Memo) summarize(n *node, rows float64) cost.Work {
	keys := n.keyCount()
	work := cost.Summarize(rows, keys, n.measures(), n.family.summary)
	if n.family.expr.Op == algebra.OpAggregate { // it groups a metric's series by their labels
		return work.Plus(cost.ReadLabels(rows, keys))
	}
	return work
}

// merge is the work of folding groups of have, which saw items, into those of n.
func (m *Memo) merge(n, have *node, groups, items float64) cost.Work {
	size := have.size()
	if !n.family.summary.IsSketch() {
		size = n.measures() // the other columns are not touched
	}
	return cost.Merge(groups, n.keyCount(), n.family.summary.Entries(groups, items, size))
}

// mergePanes counts every group of the window in every pane. Were it to count
// fewer in a narrow pane, narrower panes than any query needs could pay.
func (m *Memo) mergePanes(n, chain *node) cost.Work {
	panes := 1.0
	if n.family.window > 0 {
		panes = float64(n.family.window / chain.Pane)
	}
	return m.merge(n, chain, panes*m.groups(n, chain.Keys), m.items(n))
}

// ingestedBytes is the memory of N closed panes, and one open pane that has
// room for the whole window.
func ingestedBytes(chain *node) float64 {
	f := chain.family
	open := paneBytes(chain, f.source.Rows(chain.Selection, chain.Window))
	if chain.Pane == 0 {
		return open
	}
	return open + float64((chain.Window+f.expr.Raw().Scan.Offset)/chain.Pane)*closedPaneBytes(chain)
}

// keptBytes is the memory of N − 1 panes: the oldest is of no more use.
func keptBytes(chain *node) float64 {
	return float64(chain.Window/chain.Pane-1) * closedPaneBytes(chain)
}

func closedPaneBytes(chain *node) float64 {
	return paneBytes(chain, chain.family.source.Arrivals(chain.Selection)*chain.Pane.Seconds())
}

func paneBytes(chain *node, rows float64) float64 {
	f := chain.family
	return f.summary.Bytes(f.groups(chain.Selection, chain.Keys, chain.Window), rows, chain.size())
}
