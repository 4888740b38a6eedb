package search

import (
	"math"
	"slices"

	"github.com/planfuzz/planfuzz/internal/planner/highs"
)

// A Solver runs searches, and keeps its memory from one to the next. The zero
// value is ready to use.
type Solver struct {
	*Graph
	// order lists the nodes that the goals can reach, inputs first.
	order []NodeID
	// fastest is the least latency of each node, and finish that of each way.
	fastest, finish []float64
	choice          []WayID
	steps           int
	slack           float64

	splitter
	greedyState
	boundState
	// highs is loaded by the first search that needs it.
	highs *highs.Solver
}

const (
	unvisited = -1.0
	// unneeded is the deadline of a node that nothing reads.
	unneeded = math.MaxFloat64
)

// Solve returns a plan for g, which is valid until the next call.
func (s *Solver) Solve(g *Graph, method *Method) (Solution, error) {
	s.Graph, s.order, s.steps, s.slack = g, s.order[:0], 0, 0
	s.fastest = filled(s.fastest, len(g.Nodes), unvisited)
	s.finish = filled(s.finish, len(g.Ways), 0)
	s.choice = filled(s.choice, len(g.Nodes), Unused)
	for i, goal := range g.Goals {
		if fastest := s.visit(goal.Node); fastest > goal.Deadline {
			return Solution{}, &UnmetError{Goal: i, Fastest: fastest}
		}
	}
	if err := method.solve(s); err != nil {
		return Solution{}, err
	}
	solution := Solution{Choice: s.choice, Slack: s.slack}
	for _, w := range s.choice {
		if w != Unused {
			solution.Cost += g.Ways[w].Cost
		}
	}
	return solution, nil
}

func (s *Solver) visit(n NodeID) float64 {
	if s.fastest[n] != unvisited {
		return s.fastest[n]
	}
	fastest := math.Inf(1)
	for w := s.Nodes[n].First; w < s.Nodes[n].End; w++ {
		slowest := 0.0
		for _, input := range s.Ways[w].Inputs {
			slowest = max(slowest, s.visit(input))
		}
		s.finish[w] = s.Ways[w].Finish(slowest)
		fastest = min(fastest, s.finish[w])
	}
	s.fastest[n], s.order = fastest, append(s.order, n)
	return fastest
}

// tighten makes the inputs of way needed, in time for it to meet deadline.
func tighten(deadlines []float64, way *Way, deadline float64) {
	due := way.inputDeadline(deadline)
	for _, input := range way.Inputs {
		if due < deadlines[input] {
			deadlines[input] = due
		}
	}
}

// cheaper is the one comparison of costs. It ignores rounding, which varies with
// the order of queries and labels.
func cheaper(a, b float64) bool { return a < b*(1-1e-13) }

// filled returns buf with n elements, each set to value.
func filled[T any](buf []T, n int, value T) []T {
	buf = slices.Grow(buf[:0], n)[:n]
	for i := range buf {
		buf[i] = value
	}
	return buf
}
