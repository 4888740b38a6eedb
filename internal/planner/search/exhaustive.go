package search

import (
	"math"
	"slices"
)

// MaxCombinations is how many plans the exhaustive search will look at.
const MaxCombinations = 10_000

// An enumeration builds every plan, and only then asks what it costs and whether
// it is in time. It shares no reasoning with the other searches, which it checks.
type enumeration struct {
	*Solver
	readers  []int
	path     []WayID
	latency  []float64
	cheapest float64
}

func (s *Solver) enumerate() error {
	n := len(s.Nodes)
	e := enumeration{s, make([]int, n), slices.Clone(s.choice), make([]float64, n), math.Inf(1)}
	for _, goal := range s.Goals {
		e.readers[goal.Node]++
	}
	if e.extend(len(s.order) - 1); s.steps > MaxCombinations {
		return ErrBudget
	}
	return nil
}

func (e *enumeration) extend(i int) {
	for i >= 0 && e.readers[e.order[i]] == 0 {
		i--
	}
	if i < 0 {
		e.consider()
		return
	}
	node := e.order[i]
	for w := e.Nodes[node].First; w < e.Nodes[node].End && e.steps <= MaxCombinations; w++ {
		if math.IsInf(e.finish[w], 1) {
			continue // no plan has this way: an input cannot be computed at all
		}
		e.path[node] = w
		e.read(w, +1)
		e.extend(i - 1)
		e.read(w, -1)
	}
	e.path[node] = Unused
}

func (e *enumeration) read(w WayID, change int) {
	for _, input := range e.Ways[w].Inputs {
		e.readers[input] += change
	}
}

func (e *enumeration) consider() {
	e.steps++
	total := 0.0
	for _, node := range e.order {
		if e.path[node] == Unused {
			continue
		}
		way, slowest := &e.Ways[e.path[node]], 0.0
		for _, input := range way.Inputs {
			slowest = max(slowest, e.latency[input])
		}
		e.latency[node], total = way.Finish(slowest), total+way.Cost
	}
	late := slices.ContainsFunc(e.Goals, func(g Goal) bool { return e.latency[g.Node] > g.Deadline })
	if !late && total < e.cheapest {
		e.cheapest = total
		copy(e.choice, e.path)
	}
}
