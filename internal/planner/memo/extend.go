package memo

import (
	"errors"

	"github.com/planfuzz/planfuzz/internal/planner/rule"
	"github.com/planfuzz/planfuzz/internal/planner/search"
)

// An extension is a memo for one more query on top of a chosen plan.
type extension struct {
	// addsPanes lets it add a chain of panes. It never scans raw data again.
	addsPanes bool
}

func (e *extension) mayAdd(l layer) bool { return l == panesLayer && e.addsPanes }

// A Basis is the part of a chosen plan that another query is to be answered from.
type Basis struct {
	// Steps can be read, with those under them.
	Steps []*Step
	// Panes is set to read only their panes. More of them are kept if need be, and
	// panes are added only if none will do. Otherwise only results and states are read.
	Panes bool
	// Union is set if the steps are to be merged. Rolling up a cover of them would be
	// another derivation.
	Union bool
}

// Extend returns the cheapest way to answer q from a basis, with every sharing rule
// on. The cost is that of what it adds.
func (m *Memo) Extend(setting Setting, from Basis, q Query) (Solution, error) {
	solution, err := m.extend(setting, from, extension{}, q)
	if _, unmet := errors.AsType[*search.UnmetError](err); unmet && from.Panes {
		return m.extend(setting, from, extension{addsPanes: true}, q)
	}
	return solution, err
}

func (m *Memo) extend(setting Setting, from Basis, e extension, q Query) (Solution, error) {
	setting.Off, setting.Complete = setting.Off.WithoutSharing(), true
	if from.Union {
		setting.Off |= rule.RollUp.Set()
	}
	m.reset(setting)
	m.extension = &e
	for _, s := range from.Steps {
		m.noteConstraints(s.expr)
	}
	walk(from.Steps, func(s *Step) {
		if from.Panes && s.key.layer == panesLayer || !from.Panes && s.key.layer >= stateLayer {
			m.give(s)
		}
	})
	return m.solve([]Query{q}, search.MemoBruteForce)
}

// addLonger adds each given chain again, kept as long as each demand of f needs.
func (m *Memo) addLonger(f *family) {
	for _, chain := range f.nodes {
		for _, demand := range f.nodes {
			if view := chain.View; chain.given != nil && demand.given == nil && demand.Window > view.Window {
				view.Window = demand.Window
				m.intern(f, &view).lengthens = chain.given
			}
		}
	}
}

// addLengthening gives n the way that its shorter chain has, at what it costs more.
func (m *Memo) addLengthening(n *node) {
	first := len(m.graph.Ways)
	m.addPanesWays(n)
	for w := first; w < len(m.graph.Ways); w++ {
		if m.actions[w].operator == n.lengthens.operator {
			m.actions[first], m.graph.Ways[first] = action{opLengthen, m.actions[w].rules}, m.graph.Ways[w]
			m.graph.Ways[first].Cost = max(0, m.graph.Ways[w].Cost-n.lengthens.cost)
		}
	}
	m.actions, m.graph.Ways = m.actions[:first+1], m.graph.Ways[:first+1]
}

func (m *Memo) give(s *Step) {
	// The step takes the place that it would have had with every sharing rule on.
	key, view, e := s.key, s.view, s.expr
	key.apart, view.Owner = rule.Apart{}, rule.Owner{}
	if key.layer == stateLayer && e.Unscaled != nil {
		e, key.of = e.Unscaled, e.Unscaled.StateID
	}
	if n := m.intern(m.familyOf(key, e), &view); n.given == nil || s.latency < n.given.latency {
		n.given = s
	}
}
