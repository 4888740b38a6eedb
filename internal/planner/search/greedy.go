package search

import (
	"math"
	"slices"
)

// The legacy search tries two heuristics, and keeps the cheaper plan.
//
// The first starts from each required node's own cheapest plan. Then, while that
// saves anything, it makes one more node free for all to read: the one that saves
// most. Last, it lets each node choose again among all that the plan holds.
//
// The second splits each node's price among its readers, and plans again with the
// readers that the node really got, until that settles.
//
// Neither looks at the order of goals or nodes, and each passes over a part a
// bounded number of times.

const (
	maxTrials = 2000
	maxSplits = 6
)

// shared is the weight of a node that earlier rounds made free. It is above zero
// so that readers move to the newest free node, which may then replace it.
const shared = 1e-6

type greedyState struct {
	// weight is how much of a node's price its readers count.
	weight []float64
	// price is the cost of each node and of each way, with weighted inputs.
	price, wayPrice []float64
	due             []float64
	// readers counts the ways that read each node, and sharers those that were picked.
	readers, sharers []int
	candidates       []int
	trial, best      []WayID
}

func (s *Solver) greedy() error {
	return s.eachPart(func(p *part) ([]WayID, error) {
		s.improve(p)
		return s.best, nil
	})
}

// improve leaves a good plan for p in s.best, and returns its cost.
func (s *Solver) improve(p *part) float64 {
	n := len(p.nodes)
	s.weight, s.price, s.wayPrice = filled(s.weight, n, 1), filled(s.price, n, 0), filled(s.wayPrice, len(p.ways), 0)
	s.trial, s.best, s.readers = filled(s.trial, n, Unused), filled(s.best, n, Unused), filled(s.readers, n, 0)
	for node, deadline := range p.deadlines {
		if deadline != unneeded {
			s.weight[node] = 0
		}
	}
	for i := range p.ways {
		for _, input := range p.ways[i].Inputs {
			s.readers[input]++
		}
	}
	total := s.evaluate(p, 0)
	s.trial, s.best = s.best, s.trial
	if !slices.ContainsFunc(s.readers, func(n int) bool { return n > 1 }) {
		return total
	}
	return s.splitPrices(p, s.chooseAgain(p, s.freeNodes(p, total)))
}

func (s *Solver) freeNodes(p *part, total float64) float64 {
	s.candidates = s.candidates[:0]
	for node := len(p.nodes) - 1; node >= 0; node-- {
		if s.weight[node] == 1 && s.readers[node] > 1 && s.price[node] > 0 && s.price[node] < total {
			s.candidates = append(s.candidates, node)
		}
	}
	for trials := maxTrials - len(s.candidates); trials >= 0; trials -= len(s.candidates) {
		node, cost := s.mostSaving(p, total)
		if node < 0 {
			break
		}
		total, s.weight[node] = cost, shared
		for other, w := range s.best {
			if w == Unused {
				s.weight[other] = 1
			}
		}
		s.reprice(p, 0)
	}
	return total
}

func (s *Solver) splitPrices(p *part, total float64) float64 {
	s.sharers = append(s.sharers[:0], s.readers...)
	for round, last := 0, -1.0; round < maxSplits; round++ {
		for node, n := range s.sharers {
			if p.deadlines[node] == unneeded {
				s.weight[node] = 1 / float64(max(1, n))
			}
		}
		cost := s.evaluate(p, 0)
		clear(s.sharers)
		for _, w := range s.trial {
			for i := 0; w != Unused && i < len(p.ways[w].Inputs); i++ {
				s.sharers[p.ways[w].Inputs[i]]++
			}
		}
		if cheaper(cost, total) {
			s.trial, s.best, total = s.best, s.trial, cost
		}
		if !cheaper(cost, last) && !cheaper(last, cost) {
			break
		}
		last = cost
	}
	return total
}

// chooseAgain finds the savings that take several nodes at once, such as a union's.
func (s *Solver) chooseAgain(p *part, total float64) float64 {
	for node, w := range s.best {
		if w != Unused {
			s.weight[node] = min(s.weight[node], shared)
		}
	}
	if again := s.evaluate(p, 0); cheaper(again, total) {
		s.trial, s.best, total = s.best, s.trial, again
	}
	return total
}

// mostSaving returns the candidate whose being free gives the cheapest plan, and
// leaves that plan in s.best. It returns -1 if none is cheaper than total. One that
// saves nothing now seldom will later, and is a candidate no more.
func (s *Solver) mostSaving(p *part, total float64) (best int, cost float64) {
	best, cost = -1, total
	bestPrice := 0.0
	// Candidates go downwards, so a trial changes no price that a later one takes as given.
	s.candidates = slices.DeleteFunc(s.candidates, func(node int) bool {
		price, weight := s.price[node], s.weight[node]
		s.weight[node] = 0
		trial := s.evaluate(p, node+1)
		s.weight[node] = weight
		if cheaper(trial, cost) || best >= 0 && !cheaper(cost, trial) && cheaper(bestPrice, price) {
			best, cost, bestPrice = node, trial, price
			s.trial, s.best = s.best, s.trial
		}
		return !cheaper(trial, total)
	})
	s.candidates = slices.DeleteFunc(s.candidates, func(node int) bool { return node == best })
	return best, cost
}

// reprice works out the prices of the nodes from the given one up.
func (s *Solver) reprice(p *part, from int) {
	for node := from; node < len(p.nodes); node++ {
		least := math.Inf(1)
		for w := p.nodes[node].First; w < p.nodes[node].End; w++ {
			price := p.ways[w].Cost
			for _, input := range p.ways[w].Inputs {
				price += s.weight[input] * s.price[input]
			}
			if s.wayPrice[w] = price; price < least {
				least = price
			}
		}
		s.price[node] = least
	}
}

// evaluate gives each needed node its lowest-priced way that can be in time. It
// leaves that plan in s.trial, and returns what it really costs.
func (s *Solver) evaluate(p *part, changedFrom int) (total float64) {
	s.reprice(p, changedFrom)
	s.due = append(s.due[:0], p.deadlines...)
	for node := len(p.nodes) - 1; node >= 0; node-- {
		pick := Unused
		if due := s.due[node]; due != unneeded {
			for w := p.nodes[node].First; w < p.nodes[node].End; w++ {
				if p.finish[w] <= due && (pick == Unused || s.prefer(p, w, pick)) {
					pick = w
				}
			}
			total += p.ways[pick].Cost
			tighten(s.due, &p.ways[pick], due)
		}
		s.trial[node] = pick
	}
	return total
}

// prefer breaks a tie in price by what does not depend on names or order: the
// way that does less itself, and then the input that more nodes could share.
func (s *Solver) prefer(p *part, a, b WayID) bool {
	switch wayA, wayB := &p.ways[a], &p.ways[b]; {
	case cheaper(s.wayPrice[b], s.wayPrice[a]):
		return false
	case cheaper(s.wayPrice[a], s.wayPrice[b]) || cheaper(wayA.Cost, wayB.Cost):
		return true
	default:
		return !cheaper(wayB.Cost, wayA.Cost) && s.audience(wayA) > s.audience(wayB)
	}
}

func (s *Solver) audience(way *Way) (readers int) {
	for _, input := range way.Inputs {
		readers += s.readers[input]
	}
	return readers
}
