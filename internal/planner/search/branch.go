package search

import (
	"cmp"
	"math"
	"slices"
)

// StepBudget is how many times memo-brute-force may look at a way while it
// bounds one part. Steps are counted, not time, so that its answers repeat.
const StepBudget = 20_000_000

// A branching is one branch-and-bound search of a part. It first settles which of the
// dear nodes are in the plan: most are scans, at the bottom, and the bound is weak until
// then. After that it decides readers before their inputs, so what is left is always
// the nodes below one index.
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
	b.admit()
	return s.steps <= budget
}

const (
	// dearShare is how much of the gap between the bounds a dear node costs.
	dearShare = 0.02
	// whenever is the deadline of a node that is in the plan, but has no reader yet.
	whenever = math.MaxFloat32
)

// admit tries the plans without the dearest open node, and then those with it. Of
// the second, any in which nothing reads it loses to one of the first.
func (b *branching) admit() {
	p := b.part
	bound := b.lowerBound(p, b.due, b.cheapest)
	if !cheaper(bound, b.cheapest) || b.steps > b.budget {
		return
	}
	// A way is ruled out by making it never finish.
	defer copy(p.finish, slices.Clone(p.finish))
	for w, residual := range b.residual {
		if !cheaper(bound+residual, b.cheapest) {
			p.finish[w] = math.Inf(1)
		}
	}
	node := b.dearest(dearShare * (b.cheapest - bound))
	if node < 0 {
		b.decide(len(p.nodes)-1, 0)
		return
	}
	own := p.finish[p.nodes[node].First:p.nodes[node].End]
	allowed := slices.Clone(own)
	filled(own, len(own), math.Inf(1))
	b.admit()
	copy(own, allowed)
	b.due[node] = whenever
	b.admit()
	b.due[node] = unneeded
}

// dearest returns the open node whose ways all cost the most, of those that the last
// bound has paid for in full. It returns -1 if none costs more than floor.
func (b *branching) dearest(floor float64) int {
	p, dearest := b.part, -1
	for n, node := range p.nodes {
		least, paid := math.Inf(1), false
		for w := node.First; w < node.End && b.due[n] == unneeded; w++ {
			if !math.IsInf(p.finish[w], 1) {
				least, paid = min(least, p.ways[w].Cost), paid || b.residual[w] == 0
			}
		}
		if paid && least > floor {
			dearest, floor = n, least
		}
	}
	return dearest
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
