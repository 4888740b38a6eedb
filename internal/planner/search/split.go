package search

import (
	"cmp"
	"slices"
)

// A part is a piece of the graph whose choices affect no other piece. Its nodes
// are numbered from zero, inputs first, and it has only ways that can be in time.
type part struct {
	nodes []Node
	ways  []Way
	// finish is the least latency of each way.
	finish []float64
	// deadlines is `unneeded` for the nodes that a plan may do without.
	deadlines []float64

	wholeNode []NodeID
	wholeWay  []WayID
	inputs    []NodeID
}

type splitter struct {
	part part
	// required is the deadline of each node that every plan needs. loosest is
	// the latest that any possible reader could want a node, or unvisited.
	required, loosest []float64
	leader, local     []NodeID
	open              []NodeID
}

// eachPart settles the choices that are forced, and then calls solve for each
// independent part of the rest. solve returns a choice for each of its nodes.
func (s *Solver) eachPart(solve func(*part) ([]WayID, error)) error {
	s.split()
	for rest := s.open; len(rest) > 0; {
		size := 1
		for size < len(rest) && s.leader[rest[size]] == s.leader[rest[0]] {
			size++
		}
		p := s.extract(rest[:size])
		choice, err := solve(p)
		if err != nil {
			return err
		}
		for n, w := range choice {
			if w != Unused {
				s.choice[p.wholeNode[n]] = p.wholeWay[w]
			}
		}
		rest = rest[size:]
	}
	return nil
}

// split leaves in s.open the undecided nodes, grouped by leader, inputs first.
func (s *Solver) split() {
	n := len(s.Nodes)
	s.required, s.loosest = filled(s.required, n, unneeded), filled(s.loosest, n, unvisited)
	s.leader, s.local, s.open = filled(s.leader, n, 0), filled(s.local, n, 0), s.open[:0]
	for i := range s.leader {
		s.leader[i] = NodeID(i)
	}
	for _, goal := range s.Goals {
		s.required[goal.Node] = min(s.required[goal.Node], goal.Deadline)
	}
	for _, node := range slices.Backward(s.order) {
		if s.required[node] == unneeded && s.loosest[node] == unvisited {
			continue
		}
		if w := s.forced(node); w != Unused {
			s.choice[node] = w
			tighten(s.required, &s.Ways[w], s.required[node])
		} else {
			s.join(node)
		}
	}
	for _, node := range s.open {
		s.leader[node] = s.find(node)
	}
	slices.Reverse(s.open)
	slices.SortStableFunc(s.open, func(a, b NodeID) int { return cmp.Compare(s.leader[a], s.leader[b]) })
}

// limit is the latest that a node could finish and still be of use.
func (s *Solver) limit(node NodeID) float64 {
	if s.required[node] != unneeded {
		return s.required[node]
	}
	return s.loosest[node]
}

// forced returns the only way of a node that no undecided node can read.
func (s *Solver) forced(node NodeID) WayID {
	only := Unused
	if s.loosest[node] != unvisited {
		return Unused
	}
	for w := s.Nodes[node].First; w < s.Nodes[node].End; w++ {
		if s.finish[w] <= s.limit(node) {
			if only != Unused {
				return Unused
			}
			only = w
		}
	}
	return only
}

// join puts an undecided node in one part with all that it might read.
func (s *Solver) join(node NodeID) {
	s.open = append(s.open, node)
	limit := s.limit(node)
	for w := s.Nodes[node].First; w < s.Nodes[node].End; w++ {
		if s.finish[w] > limit {
			continue
		}
		for _, input := range s.Ways[w].Inputs {
			s.loosest[input] = max(s.loosest[input], s.Ways[w].inputDeadline(limit))
			s.leader[s.find(input)] = s.find(node)
		}
	}
}

func (s *Solver) find(node NodeID) NodeID {
	for s.leader[node] != node {
		s.leader[node] = s.leader[s.leader[node]]
		node = s.leader[node]
	}
	return node
}

func (s *Solver) extract(nodes []NodeID) *part {
	p := &s.part
	*p = part{p.nodes[:0], p.ways[:0], p.finish[:0], p.deadlines[:0], nodes, p.wholeWay[:0], p.inputs[:0]}
	for i, node := range nodes {
		s.local[node] = NodeID(i)
		first, limit := WayID(len(p.ways)), s.limit(node)
		for w := s.Nodes[node].First; w < s.Nodes[node].End; w++ {
			if s.finish[w] > limit {
				continue
			}
			way, start := s.Ways[w], len(p.inputs)
			for _, input := range way.Inputs {
				p.inputs = append(p.inputs, s.local[input])
			}
			way.Inputs = p.inputs[start:]
			p.ways, p.finish, p.wholeWay = append(p.ways, way), append(p.finish, s.finish[w]), append(p.wholeWay, w)
		}
		p.nodes = append(p.nodes, Node{first, WayID(len(p.ways))})
		p.deadlines = append(p.deadlines, s.required[node])
	}
	return p
}
