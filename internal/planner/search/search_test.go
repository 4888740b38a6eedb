package search

import (
	"errors"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/planfuzz/planfuzz/internal/testenv"
)

// graphs draws small graphs in which sharing, ties and deadlines all matter.
var graphs = rapid.Custom(func(t *rapid.T) *Graph {
	g := &Graph{}
	small := rapid.Map(rapid.IntRange(0, 9), func(n int) float64 { return float64(n) })
	for node := range rapid.IntRange(1, 12).Draw(t, "nodes") {
		first := WayID(len(g.Ways))
		for range rapid.IntRange(min(node, 1), 3).Draw(t, "ways") {
			way := Way{Cost: small.Draw(t, "cost"), Latency: small.Draw(t, "latency")}
			for range rapid.IntRange(0, min(node, 2)).Draw(t, "inputs") {
				way.Inputs = append(way.Inputs, NodeID(rapid.IntRange(0, node-1).Draw(t, "input")))
			}
			way.Serial = len(way.Inputs) > 1 && rapid.Bool().Draw(t, "serial")
			g.Ways = append(g.Ways, way)
		}
		g.Nodes = append(g.Nodes, Node{first, WayID(len(g.Ways))})
	}
	for range rapid.IntRange(1, 5).Draw(t, "goals") {
		node := NodeID(len(g.Nodes) - 1 - rapid.IntRange(0, len(g.Nodes)-1).Draw(t, "goal"))
		g.Goals = append(g.Goals, Goal{node, rapid.SampledFrom([]float64{1000, 1000, 20, 10}).Draw(t, "deadline")})
	}
	return g
})

// latency is +Inf if the choice leaves out a node that is needed.
func latency(g *Graph, choice []WayID, node NodeID) float64 {
	w := choice[node]
	if w < g.Nodes[node].First || w >= g.Nodes[node].End {
		return math.Inf(1)
	}
	slowest := 0.0
	for _, input := range g.Ways[w].Inputs {
		slowest = max(slowest, latency(g, choice, input))
	}
	return g.Ways[w].Finish(slowest)
}

func TestPureGoSearchesAgreeWithExhaustive(t *testing.T) {
	checkAgainstExhaustive(t, Legacy, MemoBruteForce)
}

func TestMILPAgreesWithExhaustive(t *testing.T) {
	if _, err := new(Solver).Solve(&Graph{}, MILP); err != nil {
		testenv.HiGHS(t, err.Error())
		t.Fatal(err)
	}
	checkAgainstExhaustive(t, MILP)
}

func checkAgainstExhaustive(t *testing.T, methods ...*Method) {
	solver := &Solver{} // one for all, as in the planner
	rapid.Check(t, func(t *rapid.T) {
		g := graphs.Draw(t, "graph")
		best, bestErr := solver.Solve(g, Exhaustive)
		if errors.Is(bestErr, ErrBudget) {
			t.Skip("too many plans")
		}
		for _, method := range methods {
			got, err := solver.Solve(g, method)
			if (err == nil) != (bestErr == nil) || got.Cost < best.Cost || method.Exact && got.Cost > best.Cost {
				t.Fatalf("%s gives %g, %v; exhaustive gives %g, %v", method.Name, got.Cost, err, best.Cost, bestErr)
			}
			for i, goal := range g.Goals {
				if err == nil && latency(g, got.Choice, goal.Node) > goal.Deadline {
					t.Fatalf("%s misses goal %d", method.Name, i)
				}
			}
		}
	})
}

func TestExhaustiveGivesUpPastItsLimit(t *testing.T) {
	g := &Graph{}
	for node := range NodeID(14) { // 2¹⁴ plans
		g.Nodes = append(g.Nodes, Node{WayID(2 * node), WayID(2*node + 2)})
		g.Ways, g.Goals = append(g.Ways, Way{Cost: 2}, Way{Cost: 1}), append(g.Goals, Goal{node, 1})
	}
	if _, err := new(Solver).Solve(g, Exhaustive); !errors.Is(err, ErrBudget) {
		t.Errorf("got %v", err)
	}
	if got, err := new(Solver).Solve(g, MemoBruteForce); err != nil || got.Cost != 14 {
		t.Errorf("got %g, %v", got.Cost, err)
	}
}

// Each of three readers can use two of three dear nodes, which the bound underrates.
// Above them are 2⁴⁰ cheap choices that have no bearing on that.
func TestDearNodesAreSettledFirst(t *testing.T) {
	g := &Graph{}
	add := func(ways ...Way) NodeID {
		g.Nodes, g.Ways = append(g.Nodes, Node{WayID(len(g.Ways)), WayID(len(g.Ways) + len(ways))}), append(g.Ways, ways...)
		return NodeID(len(g.Nodes) - 1)
	}
	reading := func(cost float64, input NodeID) Way { return Way{Cost: cost, Inputs: []NodeID{input}} }
	dear, last := []NodeID{add(Way{Cost: 1000}), add(Way{Cost: 1000}), add(Way{Cost: 1000})}, NodeID(0)
	for i := range dear {
		last = add(reading(0, dear[i]), reading(0, dear[(i+1)%3]))
		g.Goals = append(g.Goals, Goal{last, 1})
	}
	for range 40 {
		g.Goals = append(g.Goals, Goal{add(reading(1, last), reading(2, last)), 1})
	}
	if got, err := new(Solver).Solve(g, MemoBruteForce); err != nil || got.Cost != 2040 {
		t.Errorf("got %g, %v", got.Cost, err)
	}
}
