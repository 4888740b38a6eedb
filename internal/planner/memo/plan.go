package memo

import (
	"github.com/planfuzz/planfuzz/internal/planner/algebra"
	"github.com/planfuzz/planfuzz/internal/planner/rule"
	"github.com/planfuzz/planfuzz/internal/planner/search"
)

// A Solution is a search's choice from a memo.
type Solution struct {
	search.Solution
	memo *Memo
}

// A Step is one node of a chosen plan. Unlike a solution, it outlasts the memo.
type Step struct {
	action
	key    familyKey
	view   rule.View
	expr   *algebra.Expr
	inputs []*Step
	cost   float64
	// latency includes that of the inputs.
	latency float64
}

// Steps returns the step that answers each query.
func (s Solution) Steps() []*Step {
	steps := make([]*Step, len(s.Choice))
	var roots []*Step
	for _, goal := range s.memo.graph.Goals {
		roots = append(roots, s.step(goal.Node, steps))
	}
	return roots
}

func (s Solution) step(id search.NodeID, steps []*Step) *Step {
	n := s.memo.nodes.at(int(id))
	if n.given != nil {
		return n.given
	}
	if steps[id] == nil {
		way := &s.memo.graph.Ways[s.Choice[id]]
		step := &Step{action: s.memo.actions[s.Choice[id]], key: n.family.familyKey, view: n.View, expr: n.family.expr, cost: way.Cost}
		slowest := 0.0
		for _, input := range way.Inputs {
			below := s.step(input, steps)
			step.inputs, slowest = append(step.inputs, below), max(slowest, below.latency)
		}
		step.latency, steps[id] = way.Finish(slowest), step
	}
	return steps[id]
}

// walk calls visit once for each step under and including the roots, inputs first.
func walk(roots []*Step, visit func(*Step)) {
	seen := map[*Step]bool{}
	var descend func(*Step)
	descend = func(s *Step) {
		if seen[s] {
			return
		}
		seen[s] = true
		for _, input := range s.inputs {
			descend(input)
		}
		visit(s)
	}
	for _, root := range roots {
		descend(root)
	}
}

// Rules returns the rules that a plan relies on, with those that need no step.
func Rules(roots []*Step) (used rule.Set) {
	firstReader := map[*Step]*Step{}
	read := func(input, reader *Step) {
		first, again := firstReader[input]
		switch {
		case !again:
			firstReader[input] = reader
		case input.key.layer == stateLayer && reader.key.layer == resultLayer && first.key.layer == resultLayer:
			used |= rule.Meeting(first.expr.Stat, reader.expr.Stat)
		case reader.rules == 0 || reader == input:
			used |= rule.ShareEqual.Set()
		}
	}
	for _, root := range roots {
		read(root, root)
	}
	walk(roots, func(s *Step) {
		used |= s.rules
		for _, input := range s.inputs {
			read(input, s)
		}
	})
	return used
}

// Find returns the step under or at s whose result is e, or nil.
func (s *Step) Find(e *algebra.Expr) *Step {
	if s.key.layer < stateLayer || s.expr.Height < e.Height {
		return nil
	}
	if s.key.layer == resultLayer && s.key.of == e.ResultID && s.view.K == e.K {
		return s
	}
	for _, input := range s.inputs {
		if input.key.sweep != s.key.sweep && s.operator != opKeepPoints {
			continue // a subquery is evaluated at other times
		}
		if found := input.Find(e); found != nil {
			return found
		}
	}
	return nil
}
