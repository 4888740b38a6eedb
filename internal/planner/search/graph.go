// Package search picks the cheapest plan from an AND-OR graph. It knows nothing
// of queries: a node can be computed in several ways, a way needs all its inputs,
// and a plan pays once for the way that it picks for each node that it needs.
package search

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A NodeID indexes Graph.Nodes.
type NodeID int32

// A WayID indexes Graph.Ways.
type WayID int32

// Unused is the choice for a node that a plan does not need.
const Unused WayID = -1

// A Graph has no cycles.
type Graph struct {
	Nodes []Node
	Ways  []Way
	Goals []Goal
}

// A Node has the ways in Ways[First:End], which may be none.
type Node struct{ First, End WayID }

// A Way computes a node.
type Way struct {
	Cost float64
	// Latency is the time that this way adds to its slowest input.
	Latency float64
	// Serial inputs wait for each other: each is charged as the slowest.
	Serial bool
	Inputs []NodeID
}

// Finish is when the way is done, given when its slowest input is.
func (w *Way) Finish(slowest float64) float64 { return w.Latency + w.fan()*slowest }

// inputDeadline is the inverse of Finish, rounded in the inputs' favour.
func (w *Way) inputDeadline(deadline float64) float64 {
	return (deadline*(1+1e-12) - w.Latency) / w.fan()
}

func (w *Way) fan() float64 {
	if w.Serial {
		return float64(len(w.Inputs))
	}
	return 1
}

// A Goal is a node that the plan must compute, within a deadline.
type Goal struct {
	Node     NodeID
	Deadline float64
}

// A Solution is a plan that meets every goal.
type Solution struct {
	// Choice has an entry for each node.
	Choice []WayID
	Cost   float64
	// Slack is how much cheaper than Cost an exact method could not rule out.
	Slack float64
}

// ErrBudget means that a search could not prove its answer in its steps.
var ErrBudget = errors.New("the search ran out of steps")

// An UnmetError says that no plan meets a goal.
type UnmetError struct {
	Goal int
	// Fastest is the least latency of any plan; +Inf if there is none at all.
	Fastest float64
}

func (e *UnmetError) Error() string { return fmt.Sprintf("no plan meets goal %d", e.Goal) }

// A Method is one search.
type Method struct {
	Name string
	// Exact methods return the cheapest plan, or say how far off they may be.
	Exact bool
	solve func(*Solver) error
}

// The methods.
var (
	Legacy         = &Method{"legacy", false, (*Solver).greedy}
	MemoBruteForce = &Method{"memo-brute-force", true, (*Solver).branchAndBound}
	Exhaustive     = &Method{"exhaustive", true, (*Solver).enumerate}
	MILP           = &Method{"milp", true, (*Solver).programme}
)

var methods = []*Method{Legacy, MemoBruteForce, Exhaustive, MILP}

// Names lists the methods, the default first.
func Names() (names []string) {
	for _, m := range methods {
		names = append(names, m.Name)
	}
	return names
}

// Named returns a method, or the default one for "".
func Named(name string) (*Method, error) {
	if name == "" {
		return methods[0], nil
	}
	if i := slices.IndexFunc(methods, func(m *Method) bool { return m.Name == name }); i >= 0 {
		return methods[i], nil
	}
	return nil, fmt.Errorf("unknown search %q; the searches are %s", name, strings.Join(Names(), ", "))
}
