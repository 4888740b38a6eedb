package memo

import (
	"errors"

	"github.com/planfuzz/planfuzz/internal/planner/algebra"
	"github.com/planfuzz/planfuzz/internal/planner/cost"
	"github.com/planfuzz/planfuzz/internal/planner/rule"
	"github.com/planfuzz/planfuzz/internal/planner/search"
)

// A Query is a lowered query and its requirements.
type Query struct {
	Expr     *algebra.Expr
	Schedule algebra.Schedule
	Sweep    algebra.Sweep
	Target   algebra.Accuracy
	// Deadline is in milliseconds.
	Deadline float64
}

// A Setting is what a memo is built under.
type Setting struct {
	Catalog        *cost.Catalog
	RetainsRaw     bool
	RetainsResults bool
	Off            rule.Set
	// Complete asks for every cover. Otherwise only the likeliest are added.
	Complete bool
}

// ErrTooLarge means that a complete memo would pass MaxFamily.
var ErrTooLarge = errors.New("the memo has too many covering nodes")

// A layer is a kind of node.
type layer uint8

const (
	rowsLayer layer = iota
	panesLayer
	stateLayer
	resultLayer
)

// A grain is what a state or a pane summarizes.
type grain uint8

const (
	// ofRaw is each series' samples, or a table's rows.
	ofRaw grain = iota
	// ofValues is the values of an aggregate's input.
	ofValues
	// ofPool is the samples of all a group's series together.
	ofPool
	// ofTotals is the rows behind a top-k's input, all in one sketch.
	ofTotals
)

type familyKey struct {
	of algebra.ID
	// window is that of a state. Rows and panes have theirs in the view.
	window  algebra.Millis
	sweep   algebra.Sweep
	apart   rule.Apart
	layer   layer
	grain   grain
	summary cost.Summary
}

type family struct {
	familyKey
	// expr is one of the expressions that the family is for. Whatever a view can
	// vary must be taken from the view.
	expr  *algebra.Expr
	nodes []*node
	// source is nil unless expr has a Raw.
	source *cost.Source
	// index is set once the family is too large to search from end to end.
	index *index
	// top is the cover of all the demands, in a partial memo that has one.
	top *node
}

type node struct {
	rule.View
	id     search.NodeID
	family *family
	// routes lists what the node asked of the layers below, for each of the
	// ways to compute it.
	routes []route
	// shortcut is a result's route that reads none of its inputs: to a sketch of
	// its top-k. points is the instant result whose values it could keep.
	shortcut, points *node
	// halves lists the pairs of nodes whose union this is. isHalf is set on those.
	halves [][2]*node
	isHalf bool
	// given is set on a node that another plan already pays for.
	given *Step
	// lengthens is set on panes that are those of such a plan, kept for longer.
	lengthens *Step
}

// A Memo can be built again and again, and keeps its memory in between.
type Memo struct {
	Setting
	graph search.Graph
	// actions has an entry for each way of the graph.
	actions []action
	inputs  []search.NodeID

	byKey    map[familyKey]*family
	byTurn   [][]*family
	families slab[family]
	nodes    slab[node]
	// constraints holds what each source's labels are restricted to anywhere.
	constraints map[column][]algebra.Constraint
	extension   *extension
	solver      search.Solver
	scratch     rule.View
}

type column struct{ source, label string }

// New returns an empty memo.
func New() *Memo {
	return &Memo{byKey: map[familyKey]*family{}, constraints: map[column][]algebra.Constraint{}}
}

// Solve lays out the plans for queries and picks one, which is valid until the
// memo is used again. Besides ErrTooLarge, it returns the errors of a search.
func (m *Memo) Solve(setting Setting, queries []Query, method *search.Method) (Solution, error) {
	m.reset(setting)
	return m.solve(queries, method)
}

func (m *Memo) reset(setting Setting) {
	m.Setting, m.extension = setting, nil
	m.graph = search.Graph{Nodes: m.graph.Nodes[:0], Ways: m.graph.Ways[:0], Goals: m.graph.Goals[:0]}
	m.actions, m.inputs = m.actions[:0], m.inputs[:0]
	m.families.reset()
	m.nodes.reset()
	clear(m.byKey)
	clear(m.constraints)
	for i := range m.byTurn {
		m.byTurn[i] = m.byTurn[i][:0]
	}
}

func (m *Memo) solve(queries []Query, method *search.Method) (Solution, error) {
	for i, q := range queries {
		m.noteConstraints(q.Expr)
		key := familyKey{sweep: q.Sweep, apart: rule.Separate(m.Off, rule.Purpose{Target: q.Target})}
		root := m.wantResult(q.Expr, key, &rule.View{Schedule: q.Schedule, Owner: rule.OwnerOf(m.Off, i, q.Target)}, q.Target)
		m.graph.Goals = append(m.graph.Goals, search.Goal{Node: root.id, Deadline: q.Deadline})
	}
	for turn := len(m.byTurn) - 1; turn >= 0; turn-- {
		for _, f := range m.byTurn[turn] {
			if err := m.close(f); err != nil {
				return Solution{}, err
			}
			m.askBelow(f)
		}
	}
	m.graph.Nodes = append(m.graph.Nodes, make([]search.Node, m.nodes.len)...)
	for i := range m.nodes.len {
		m.addWays(m.nodes.at(i))
	}
	solution, err := m.solver.Solve(&m.graph, method)
	return Solution{solution, m}, err
}

// familyOf returns the family with key, adding it if it is new.
func (m *Memo) familyOf(key familyKey, expr *algebra.Expr) *family {
	f := m.byKey[key]
	if f != nil {
		return f
	}
	f = m.families.add()
	*f = family{familyKey: key, expr: expr, nodes: f.nodes[:0]}
	if raw := expr.Raw(); raw != nil {
		f.source = m.Catalog.Source(raw)
	}
	turn := key.turn(expr.Height)
	for len(m.byTurn) <= turn {
		m.byTurn = append(m.byTurn, nil)
	}
	m.byKey[key], m.byTurn[turn] = f, append(m.byTurn[turn], f)
	return f
}

// turn orders families so that each comes after all that could read it.
func (k *familyKey) turn(height int) int {
	switch {
	case k.layer < stateLayer:
		return 0
	case k.layer == stateLayer:
		return 3*height + 1
	case k.sweep.Step == 0:
		return 3*height + 2
	default:
		return 3*height + 3
	}
}

// intern returns the node of f with view, adding it if it is new.
func (m *Memo) intern(f *family, view *rule.View) *node {
	n := f.find(view)
	if n == nil {
		n = m.nodes.add()
		*n = node{View: *view, id: search.NodeID(m.nodes.len - 1), family: f, routes: n.routes[:0]}
		f.add(n)
	}
	return n
}
