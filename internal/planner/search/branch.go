package search

import (
	"cmp"
	"slices"
)

// StepBudget is how many times memo-brute-force may look at a way while it
// bounds one part. Steps are counted, not time, so that its answers repeat.
const StepBudget = 20_000_000

// A branching is one branch-and-bound search of a part. It decides readers before
// their inputs, so what is left is always the nodes below one index.
type branching struct {
	*Solver
	part     *part
	path     []WayID
	cheapest float64
	budget   int
}

type option struct {
	way WayID
	// atLeast bounds the total cost of any plan that picks the way.
	atLeast float64
}

func (s *Solver) branchAndBound() error {
	return s.eachPart(func(p *part) ([]WayID, error) {
		if !s.branch(p, s.improve(p), StepBudget) {
			return nil, ErrBudget
		}
		return s.best, nil
	})
}

// branch improves on s.best, which costs known, and reports whether it proved the
// result optimal within budget.
func (s *Solver) branch(p *part, known float64, budget int) bool {
	b := branching{Solver: s, part: p, cheapest: known, budget: budget, path: filled(s.trial, len(p.nodes), Unused)}
	s.steps = 0
	copy(s.due, p.deadlines)
	b.decide(len(p.nodes)-1, 0)
	return s.steps <= budget
}

// decide tries each way to finish a plan that has cost spent above node.
func (b *branching) decide(node int, spent float64) {
	for node >= 0 && b.due[node] == unneeded {
		node--
	}
	if node < 0 {
		if cheaper(spent, b.cheapest) {
			b.cheapest = spent
			copy(b.best, b.path)
		}
		return
	}
	for _, o := range b.options(node, spent) {
		if !cheaper(o.atLeast, b.cheapest) || b.steps > b.budget {
			break
		}
		way := &b.part.ways[o.way]
		before := make([]float64, 0, 4)
		for _, input := range way.Inputs {
			before = append(before, b.due[input])
		}
		b.path[node] = o.way
		tighten(b.due, way, b.due[node])
		b.decide(node-1, spent+way.Cost)
		for i, input := range way.Inputs {
			b.due[input] = before[i]
		}
	}
	b.path[node] = Unused
}

// options returns the ways of node that are in time, the most promising first.
func (b *branching) options(node int, spent float64) (options []option) {
	p := b.part
	for w := p.nodes[node].First; w < p.nodes[node].End; w++ {
		if p.finish[w] <= b.due[node] {
			options = append(options, option{w, spent + p.ways[w].Cost})
		}
	}
	if len(options) == 1 {
		return options
	}
	bound := spent + b.lowerBound(p, b.due[:node+1], b.cheapest-spent)
	if !cheaper(bound, b.cheapest) {
		return nil
	}
	for i := range options {
		options[i].atLeast = bound + b.residual[options[i].way]
	}
	slices.SortStableFunc(options, func(x, y option) int { return cmp.Compare(x.atLeast, y.atLeast) })
	return options
}
