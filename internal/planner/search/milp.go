package search

import (
	"math"
	"slices"

	"github.com/planfuzz/planfuzz/internal/planner/highs"
)

// The milp search gives each way a 0/1 variable. A required node has one way, any
// other at most one, and a way needs one for each of its inputs.
//
// Deadlines are left out at first, because they seldom bind and their usual big-M
// rows are poor to compute with. When a plan comes back late, a row forbids its late
// paths, and the programme is solved again.

const (
	// maxNodes and maxRounds are the budget for one part: HiGHS's nodes in each
	// solve, and how often late paths are forbidden.
	maxNodes  = 200
	maxRounds = 200
	// From denseWays on, a part is mostly covers of one another, whose relaxation is
	// weak. Branch and bound is then tried first, and is often done in milliseconds.
	denseWays = 400
	// scaledCost is what the starting plan is made to cost. Real costs are as small
	// as the solver's tolerances.
	scaledCost = 1e7
)

func (s *Solver) programme() (err error) {
	if s.highs == nil {
		if s.highs, err = highs.New(maxNodes); err != nil {
			s.highs = nil
			return err
		}
	}
	return s.eachPart(func(p *part) ([]WayID, error) {
		known := s.improve(p)
		if known == 0 || len(p.ways) == len(p.nodes) || len(p.ways) >= denseWays && s.branch(p, known, 5*StepBudget) {
			return s.best, nil
		}
		return s.best, s.solvePart(p)
	})
}

// solvePart improves on s.best.
func (s *Solver) solvePart(p *part) error {
	start, known := make([]bool, len(p.ways)), 0.0
	for _, w := range s.best {
		if w != Unused {
			start[w], known = true, known+p.ways[w].Cost
		}
	}
	scale := scaledCost / known
	// Most ways are in no plan that could match the known one, and the bound shows which.
	programme, bound := formulate(p), s.lowerBound(p, p.deadlines, known)
	for w := range p.ways {
		if start[w] || bound+s.residual[w] <= known {
			programme.Costs[w], programme.Allowed[w] = p.ways[w].Cost*scale, 1
		}
	}
	for round := 1; ; round++ {
		solution, err := s.highs.Solve(programme, start)
		if err != nil {
			return err
		}
		choice, cost := p.choiceOf(solution.Picked)
		inTime := !p.forbidLatePaths(programme, choice)
		if inTime && cheaper(cost, known) {
			copy(s.best, choice)
			known = cost
		}
		switch {
		case inTime && solution.Optimal:
			return nil
		case !solution.Optimal || round == maxRounds:
			s.slack += known - min(known, max(bound, solution.Bound/scale))
			return nil
		}
	}
}

// formulate returns the rows for p, with no way allowed yet.
func formulate(p *part) *highs.Programme {
	programme := &highs.Programme{Costs: make([]float64, len(p.ways)), Allowed: make([]float64, len(p.ways))}
	addWays := func(node Node, coefficient float64, wanted func(*Way) bool) {
		for w := node.First; w < node.End; w++ {
			if wanted == nil || wanted(&p.ways[w]) {
				programme.Term(int(w), coefficient)
			}
		}
	}
	for n, node := range p.nodes {
		least := 1.0
		if p.deadlines[n] == unneeded {
			least = 0
		}
		programme.Row(least, 1)
		addWays(node, 1, nil)
		// One row for all of a node's ways that read an input is tighter than one each.
		for _, input := range p.inputsOf(node) {
			if p.deadlines[input] == unneeded {
				programme.Row(math.Inf(-1), 0)
				addWays(node, 1, func(way *Way) bool { return slices.Contains(way.Inputs, input) })
				addWays(p.nodes[input], -1, nil)
			}
		}
	}
	return programme
}

func (p *part) inputsOf(node Node) (inputs []NodeID) {
	for w := node.First; w < node.End; w++ {
		inputs = append(inputs, p.ways[w].Inputs...)
	}
	slices.Sort(inputs)
	return slices.Compact(inputs)
}

// choiceOf leaves out picked ways that nothing reads, which cost nothing.
func (p *part) choiceOf(picked []bool) (choice []WayID, cost float64) {
	choice, needed := filled(choice, len(p.nodes), Unused), make([]bool, len(p.nodes))
	for n, node := range slices.Backward(p.nodes) {
		if needed[n] || p.deadlines[n] != unneeded {
			choice[n] = node.First + WayID(slices.Index(picked[node.First:node.End], true))
			cost += p.ways[choice[n]].Cost
			for _, input := range p.ways[choice[n]].Inputs {
				needed[input] = true
			}
		}
	}
	return choice, cost
}

// forbidLatePaths reports whether any required node is late. For each that is, it
// forbids the ways from it down its slowest path, as far as the first that leaves
// no choice of inputs in time.
func (p *part) forbidLatePaths(programme *highs.Programme, choice []WayID) (late bool) {
	latency, slowest := make([]float64, len(choice)), make([]NodeID, len(choice))
	for n, w := range choice {
		if w == Unused {
			continue
		}
		below := 0.0
		for _, input := range p.ways[w].Inputs {
			if latency[input] >= below {
				slowest[n], below = input, latency[input]
			}
		}
		if latency[n] = p.ways[w].Finish(below); latency[n] <= p.deadlines[n] {
			continue
		}
		path := []WayID{w}
		for at, due := NodeID(n), p.deadlines[n]; p.finish[choice[at]] <= due && len(p.ways[choice[at]].Inputs) > 0; {
			at, due = slowest[at], p.ways[choice[at]].inputDeadline(due)
			path = append(path, choice[at])
		}
		programme.Row(0, float64(len(path)-1))
		for _, w := range path {
			programme.Term(int(w), 1)
		}
		late = true
	}
	return late
}
