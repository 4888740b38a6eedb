package memo

import (
	"github.com/planfuzz/planfuzz/internal/planner/algebra"
	"github.com/planfuzz/planfuzz/internal/planner/cost"
	"github.com/planfuzz/planfuzz/internal/planner/rule"
	"github.com/planfuzz/planfuzz/internal/planner/search"
)

// An operator names what a way does, as plans show it.
type operator string

const (
	opScan       operator = "scan"
	opIngest     operator = "ingest panes"
	opKeep       operator = "keep panes"
	opLengthen   operator = "keep more panes"
	opMergePanes operator = "merge panes"
	opAggregate  operator = "aggregate"
	opRollUp     operator = "roll up"
	opUnion      operator = "union"
	opFilter     operator = "filter"
	opRead       operator = "read"
	opEstimate   operator = "estimate"
	opTopK       operator = "top-k"
	opCut        operator = "cut"
	opKeepPoints operator = "keep points"
	opStep       operator = "step"
	opGiven      operator = "given"
)

// An action is what a search does not need to know about a way.
type action struct {
	operator operator
	rules    rule.Set
}

func (m *Memo) addWays(n *node) {
	first := search.WayID(len(m.graph.Ways))
	switch {
	case n.given != nil:
		m.add(action{operator: opGiven}, 0, n.given.latency)
	case n.family.layer == resultLayer:
		m.addResultWays(n)
	case n.family.layer == stateLayer:
		m.addStateWays(n)
	case n.lengthens != nil:
		m.addLengthening(n)
	case m.extension != nil && !m.extension.mayAdd(n.family.layer):
	case n.family.layer == panesLayer:
		m.addPanesWays(n)
	default:
		m.addScan(n)
	}
	m.graph.Nodes[n.id] = search.Node{First: first, End: search.WayID(len(m.graph.Ways))}
}

func (m *Memo) add(a action, cost, latency float64, inputs ...*node) *search.Way {
	start := len(m.inputs)
	for _, input := range inputs {
		m.inputs = append(m.inputs, input.id)
	}
	m.actions = append(m.actions, a)
	m.graph.Ways = append(m.graph.Ways, search.Way{Cost: cost, Latency: latency, Inputs: m.inputs[start:]})
	return &m.graph.Ways[len(m.graph.Ways)-1]
}

// addRun adds a way that does work at each point of each of n's evaluations.
func (m *Memo) addRun(n *node, a action, work cost.Work, inputs ...*node) *search.Way {
	millis := work.Millis() * n.family.sweep.Points()
	return m.add(a, millis/n.Schedule.Period.Seconds(), millis, inputs...)
}

func (m *Memo) addResultWays(n *node) {
	e := n.family.expr
	for have, used := range m.servers(n) {
		switch {
		case used == 0 && !have.Owner.Precedes(n.Owner):
		case have.K == n.K:
			m.addRun(n, action{opRead, used}, cost.Work{}, have)
		default:
			m.addRun(n, action{opCut, used}, cost.Copy(m.resultRows(n)), have)
		}
	}
	if n.points != nil {
		kept := float64(n.family.sweep.Span/n.points.Schedule.Period+1) * m.resultRows(n)
		m.add(action{opKeepPoints, rule.KeptPoints.Set()}, cost.Holding(cost.PointBytes(kept)), 0, n.points)
	}
	if n.shortcut != nil {
		for have, used := range m.servers(n.shortcut) {
			m.addRun(n, action{opEstimate, used | rule.CountMin.Set()}, cost.Copy(m.resultRows(n)), have)
		}
	}
	switch e.Op {
	case algebra.OpTopK:
		m.addRun(n, action{operator: opTopK}, cost.TopK(m.Catalog.Rows(e.Inputs[0]), cost.KeyCount(e.Keys), n.K), n.routes[0].from)
	case algebra.OpStep:
		m.addStep(n)
	default:
		m.addEstimates(n)
	}
}

func (m *Memo) addStep(n *node) {
	e, rows := n.family.expr, 0.0
	inputs := make([]*node, 0, 4)
	for i, r := range n.routes {
		points := 1.0
		if i == 0 {
			points = e.Step.Sweep.Points()
		}
		if e.Inputs[i].Reads { // constants are free
			rows += points * m.Catalog.Rows(e.Inputs[i])
		}
		inputs = append(inputs, r.from)
	}
	m.addRun(n, action{operator: opStep}, cost.Copy(rows), inputs...)
}

// addEstimates reads a result from each state that has its groups. The answer is
// ready in the state, so only a filter costs anything.
func (m *Memo) addEstimates(n *node) {
	for _, r := range n.routes {
		for have, used := range m.servers(r.from) {
			if !used.Has(rule.RollUp) {
				m.addPick(n, r.from, have, action{opEstimate, used | r.rules})
			}
		}
	}
}

// addPick gives n the groups of want from have, with no merging.
func (m *Memo) addPick(n, want, have *node, a action) {
	var work cost.Work
	if a.rules.Has(rule.Filter) {
		a.operator, work = opFilter, cost.Copy(m.groups(want, want.Keys))
	}
	m.addRun(n, a, work, have)
}

func (m *Memo) addStateWays(n *node) {
	for have, used := range m.servers(n) {
		switch {
		case used.Has(rule.RollUp):
			m.addRun(n, action{opRollUp, used}, m.merge(n, have, m.groups(n, have.Keys), m.items(n)), have)
		case n.isHalf && (used != 0 || have.Owner.Precedes(n.Owner)):
			// Other readers of n can go straight to have. A union cannot.
			m.addPick(n, n, have, action{opRead, used})
		}
	}
	for _, pair := range n.halves {
		a, b := pair[0], pair[1]
		work := m.merge(n, a, m.groups(a, a.Keys), m.items(a)).Plus(m.merge(n, b, m.groups(b, b.Keys), m.items(b)))
		// Serial, or splitting a selection would be a way to halve its latency.
		m.addRun(n, action{opUnion, rule.Union.Set()}, work, a, b).Serial = true
	}
	for _, r := range n.routes {
		switch r.from.family.layer {
		case resultLayer:
			m.addRun(n, action{operator: opAggregate}, m.summarize(n, m.items(n)), r.from)
		case panesLayer:
			for have, used := range m.servers(r.from) {
				m.addRun(n, action{opMergePanes, used}, m.mergePanes(n, have), have)
			}
		default:
			work := m.summarize(n, m.items(n))
			for have, used := range m.servers(r.from) {
				m.addRun(n, action{opAggregate, used | r.rules}, work, have)
			}
		}
	}
}

func (m *Memo) addScan(n *node) {
	source := n.family.source
	work := cost.Scan(source.Rows(n.Selection, n.Window), source.Width(n.Keys, n.Columns), n.Window > 0)
	m.addRun(n, action{operator: opScan}, work)
}

func (m *Memo) addPanesWays(n *node) {
	f := n.family
	arrivals := f.source.Arrivals(n.Selection)
	perSecond := m.summarize(n, arrivals)
	if !m.Off.Has(rule.IngestPanes) {
		m.add(action{opIngest, rule.IngestPanes.Set()}, perSecond.Millis()+cost.Holding(ingestedBytes(n)), 0)
	}
	if m.RetainsRaw && m.RetainsResults && f.expr.Raw().Scan.Window > 0 && !m.Off.Has(rule.KeptPanes) {
		millis := perSecond.Plus(cost.Scan(arrivals, f.source.Width(n.Keys, n.Columns), true)).Millis()
		m.add(action{opKeep, rule.KeptPanes.Set()}, millis+cost.Holding(keptBytes(n)), millis*n.Pane.Seconds())
	}
}
