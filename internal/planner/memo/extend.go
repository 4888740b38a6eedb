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

// Extend returns the cheapest way to answer q from the given steps of a plan and
// those under them, with every sharing rule on. If fromPanes is set it reads only
// their panes, keeps more of them if it must, and adds panes only if none will do. Otherwise it reads
// only their results and states. The cost is that of what it adds.
func (m *Memo) Extend(setting Setting, from []*Step, fromPanes bool, q Query) (Solution, error) {
	solution, err := m.extend(setting, from, fromPanes, extension{}, q)
	if _, unmet := errors.AsType[*search.UnmetError](err); unmet && fromPanes {
		return m.extend(setting, from, fromPanes, extension{addsPanes: true}, q)
	}
	return solution, err
}

func (m *Memo) extend(setting Setting, from []*Step, fromPanes bool, e extension, q Query) (Solution, error) {
	setting.Off, setting.Complete = setting.Off.WithoutSharing(), true
	if len(from) > 1 { // a union: rolling up a cover of its inputs would be another derivation
		setting.Off |= rule.RollUp.Set()
	}
	m.reset(setting)
	m.extension = &e
	for _, s := range from {
		m.noteConstraints(s.expr)
	}
	walk(from, func(s *Step) {
		if fromPanes && s.key.layer == panesLayer || !fromPanes && s.key.layer >= stateLayer {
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
