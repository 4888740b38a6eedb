package memo

import (
	"github.com/planfuzz/planfuzz/internal/planner/algebra"
	"github.com/planfuzz/planfuzz/internal/planner/cost"
	"github.com/planfuzz/planfuzz/internal/planner/rule"
)

// A route is the least node of a lower layer from which a node can be computed.
// Any node that serves it will do as well.
type route struct {
	from *node
	// rules are the implementation rules that the route relies on.
	rules rule.Set
}

// askBelow adds the nodes that those of f could be computed from.
func (m *Memo) askBelow(f *family) {
	if f.layer < stateLayer {
		return
	}
	for _, n := range f.nodes {
		switch e := f.expr; {
		case n.given != nil:
		case f.layer == resultLayer:
			m.askForResult(n)
		case f.grain != ofValues:
			m.wantRows(n)
			m.wantPanes(n)
		case e.Raw() != nil:
			m.wantStates(n, e.Raw(), n.Selection, n.Accuracy)
		default:
			m.wantInputs(n, n.Accuracy)
		}
	}
}

func (m *Memo) askForResult(n *node) {
	switch e := n.family.expr; e.Op {
	case algebra.OpTopK, algebra.OpStep:
		m.wantInputs(n, n.Accuracy.Share(e))
		m.wantTotals(n)
	default:
		m.wantStates(n, e, selectionOf(e), n.Accuracy)
		m.wantPool(n)
	}
	m.wantPoints(n)
}

func selectionOf(e *algebra.Expr) algebra.Selection {
	if raw := e.Raw(); raw != nil {
		return raw.Scan.Selection
	}
	return nil
}

// below starts the key of a family that n reads.
func (n *node) below() familyKey {
	return familyKey{sweep: n.family.sweep, apart: rule.Apart{Target: n.family.apart.Target}}
}

func (m *Memo) wantResult(e *algebra.Expr, key familyKey, reader *rule.View, target algebra.Accuracy) *node {
	key.layer, key.of = resultLayer, e.ResultID
	return m.intern(m.familyOf(key, e), &rule.View{Schedule: reader.Schedule, Owner: reader.Owner, Accuracy: target.For(e), K: e.K})
}

// wantInputs asks for the results of all the inputs of n's expression.
func (m *Memo) wantInputs(n *node, target algebra.Accuracy) {
	e := n.family.expr
	for i, input := range e.Inputs {
		key := n.below()
		if i == 0 {
			key.sweep = key.sweep.Nest(e.Step.Sweep)
		}
		n.routes = append(n.routes, route{from: m.wantResult(input, key, &n.View, target)})
	}
}

// wantStates asks for each state from which n could read e over sel.
func (m *Memo) wantStates(n *node, e *algebra.Expr, sel algebra.Selection, target algebra.Accuracy) {
	var rules rule.Set
	key, view := m.stateOf(n, e, sel)
	if e.Unscaled != nil && !m.Off.Has(rule.Scale) {
		e, key.of, rules = e.Unscaled, e.Unscaled.StateID, rule.Scale.Set()
	}
	share := target.Share(e)
	if e.Op == algebra.OpAggregate {
		key.grain, view.Accuracy = ofValues, share.For(e.Inputs[0])
	}
	for storage := range rule.Storages(e.Stat.State, share, m.Off) {
		key.summary, view.Size = storage.Summary, storage.Size
		n.routes = append(n.routes, route{m.intern(m.familyOf(key, e), &view), rules | storage.Rule})
	}
}

func (m *Memo) wantPool(n *node) {
	if e := n.family.expr; e.Pools() && !m.Off.Has(rule.PooledPanes) {
		key, view := m.stateOf(n, e, selectionOf(e))
		key.of, key.grain, key.summary = e.Raw().StateID, ofPool, cost.Accumulator
		n.routes = append(n.routes, route{m.intern(m.familyOf(key, e), &view), rule.PooledPanes.Set()})
	}
}

func (m *Memo) wantTotals(n *node) {
	e := n.family.expr
	if n.Accuracy.Exact() || !e.RanksTotals() || m.Off.Has(rule.CountMin) || !m.Catalog.NeverNegative(e.Inputs[0].Raw()) {
		return
	}
	key, view := m.stateOf(n, e.Inputs[0], selectionOf(e.Inputs[0]))
	key.of, key.grain, key.summary = e.StateID, ofTotals, cost.CountMin
	view.Accuracy, view.K = n.Accuracy, n.K
	n.shortcut = m.intern(m.familyOf(key, e.Inputs[0]), &view)
}

func (m *Memo) wantPoints(n *node) {
	f := n.family
	if f.sweep.Step == 0 || !m.RetainsResults || m.Off.Has(rule.KeptPoints) || f.expr.Anchored || !f.expr.Reads {
		return
	}
	key, view := f.familyKey, n.View
	key.sweep, view.Schedule = algebra.Sweep{}, f.sweep.Times(n.Schedule)
	n.points = m.intern(m.familyOf(key, f.expr), &view)
}

func (m *Memo) stateOf(reader *node, e *algebra.Expr, sel algebra.Selection) (familyKey, rule.View) {
	key := reader.below()
	key.layer, key.of = stateLayer, e.StateID
	key.apart = rule.Separate(m.Off, rule.Purpose{Target: key.apart.Target, Stat: e.Stat})
	view := rule.View{Schedule: reader.Schedule, Owner: reader.Owner.Reading(e), Selection: sel, Keys: e.Keys}
	if !perSeries(e) {
		view.Keys = sel.Unpinned(e.Keys)
	}
	if e.Stat.Column != "" {
		view.Columns = algebra.Names{e.Stat.Column}
	}
	if raw := e.Raw(); raw != nil {
		key.window = raw.Scan.Window
	}
	return key, view
}

// perSeries reports whether e has a group for each series of a metric. A series
// is one key, and keeps all its labels.
func perSeries(e *algebra.Expr) bool { return e.Op == algebra.OpSummarize && !e.Scan.Table }

func (m *Memo) wantRows(n *node) {
	f := n.family
	if !m.RetainsRaw || f.grain != ofRaw { // the others pay only as panes
		return
	}
	key := familyKey{layer: rowsLayer, of: f.expr.RowsID, apart: n.below().apart}
	view := rule.View{Schedule: n.Schedule, Owner: n.Owner, Window: f.reach(), Columns: n.Columns, Selection: n.Selection, Keys: n.Keys}
	n.routes = append(n.routes, route{from: m.intern(m.familyOf(key, f.expr), &view)})
}

// reach is how far back the evaluations of one run of a state look.
func (f *family) reach() algebra.Millis {
	if f.window == 0 && f.expr.Raw().Scan.Table {
		return 0 // the whole table
	}
	return f.window + f.sweep.Span
}

func (m *Memo) wantPanes(n *node) {
	f, scan := n.family, &n.family.expr.Raw().Scan
	if !f.summary.Bounded() || scan.Anchored || scan.Offset < 0 || f.reach() < f.sweep.Span { // a running total has no past
		return
	}
	key := f.familyKey
	key.layer, key.window, key.sweep = panesLayer, 0, algebra.Sweep{}
	view := n.View
	view.Schedule, view.Window = algebra.Schedule{}, f.reach()
	if view.Window > 0 || scan.Offset > 0 { // else one running summary is enough
		view.Pane = algebra.GCD(f.window, scan.Offset, f.sweep.Step, f.sweep.Span, f.sweep.Phase, n.Schedule.Period, n.Schedule.Phase)
	}
	n.routes = append(n.routes, route{from: m.intern(m.familyOf(key, f.expr), &view)})
}
