package search

import "math"

type boundState struct {
	// residual is the part of each way's cost that the last bound did not count.
	residual []float64
	// height is the residual cost of the dearest path under each node, and
	// support the input of each way that is on that path, or -1.
	height  []float64
	support []NodeID
	latest  []float64
	inZone  []bool
	cut     []WayID
}

// lowerBound bounds the cost of computing the nodes that have a deadline in due.
// It may stop once it reaches enough.
//
// This is the landmark-cut bound of Helmert and Domshlak (2009). Each round finds
// a set of ways of which any plan must use one, counts the cheapest, and takes
// that much off them all. So a plan costs at least the bound plus the residual
// costs of its ways.
func (s *Solver) lowerBound(p *part, due []float64, enough float64) (bound float64) {
	s.resetResiduals(p, due)
	s.height, s.support = filled(s.height, len(due), 0), filled(s.support, len(s.residual), -1)
	for from := 0; cheaper(bound, enough); {
		s.measureHeights(p, from)
		highest := -1
		for node, deadline := range due {
			if deadline != unneeded && s.height[node] > 0 && (highest < 0 || s.height[node] > s.height[highest]) {
				highest = node
			}
		}
		if highest < 0 {
			break
		}
		var least float64
		if least, from = s.findCut(p, highest); math.IsInf(least, 1) {
			return least
		}
		for _, w := range s.cut {
			s.residual[w] -= least
		}
		bound += least
	}
	return bound
}

// resetResiduals starts from the ways' costs. A way that is too slow for every
// reader, or that has none, costs +Inf.
func (s *Solver) resetResiduals(p *part, due []float64) {
	s.residual = filled(s.residual, int(p.nodes[len(due)-1].End), math.Inf(1))
	s.latest = filled(s.latest, len(due), unvisited)
	for node := len(due) - 1; node >= 0; node-- {
		if due[node] != unneeded {
			s.latest[node] = due[node]
		}
		for w := p.nodes[node].First; w < p.nodes[node].End; w++ {
			if p.finish[w] > s.latest[node] {
				continue
			}
			s.residual[w] = p.ways[w].Cost
			for _, input := range p.ways[w].Inputs {
				s.latest[input] = max(s.latest[input], p.ways[w].inputDeadline(s.latest[node]))
			}
		}
	}
}

func (s *Solver) measureHeights(p *part, from int) {
	for node := from; node < len(s.height); node++ {
		if s.latest[node] == unvisited {
			continue
		}
		least := math.Inf(1)
		for w := p.nodes[node].First; w < p.nodes[node].End; w++ {
			support, below := NodeID(-1), 0.0
			for _, input := range p.ways[w].Inputs {
				if support < 0 || s.height[input] > below {
					support, below = input, s.height[input]
				}
			}
			if s.support[w] = support; s.residual[w]+below < least {
				least = s.residual[w] + below
			}
		}
		s.height[node] = least
		s.steps += int(p.nodes[node].End - p.nodes[node].First)
	}
}

// findCut finds the zone from which top can be had for nothing, and leaves in
// s.cut the ways into it. It returns their least cost and the zone's lowest node.
func (s *Solver) findCut(p *part, top int) (least float64, lowest int) {
	s.inZone, s.cut = filled(s.inZone, top+1, false), s.cut[:0]
	s.inZone[top] = true
	for node := top; node >= 0; node-- {
		if !s.inZone[node] {
			continue
		}
		lowest = node
		for w := p.nodes[node].First; w < p.nodes[node].End; w++ {
			if s.residual[w] == 0 { // it has an input, or top's height would be zero
				s.inZone[s.support[w]] = true
			}
		}
	}
	least = math.Inf(1)
	for node := lowest; node <= top; node++ {
		for w := p.nodes[node].First; s.inZone[node] && w < p.nodes[node].End; w++ {
			if s.support[w] < 0 || !s.inZone[s.support[w]] {
				s.cut, least = append(s.cut, w), min(least, s.residual[w])
			}
		}
	}
	return least, lowest
}
