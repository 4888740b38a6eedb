package memo

import (
	"hash/maphash"
	"iter"
	"slices"

	"github.com/planfuzz/planfuzz/internal/planner/algebra"
	"github.com/planfuzz/planfuzz/internal/planner/rule"
)

const (
	// indexAbove is the size of family from which an index pays.
	indexAbove = 32
	// maxCrowd is how many nodes a partial memo compares a node with. Past that the
	// node is offered only the cover of its whole family, and planning stays linear.
	maxCrowd = 300
	// maxPins is the most pinned labels for which trying every subset pays.
	maxPins = 6
)

// An index finds nodes in a large family.
type index struct {
	seed   maphash.Seed
	byView map[uint64][]*node
	// byPins is keyed by the sum of a hash for each pinned label and its value. A
	// node can serve only those that pin all that it does.
	byPins map[uint64][]*node
}

func (f *family) add(n *node) {
	f.nodes = append(f.nodes, n)
	switch {
	case f.index != nil:
		f.index.add(n)
	case len(f.nodes) > indexAbove:
		f.index = &index{maphash.MakeSeed(), map[uint64][]*node{}, map[uint64][]*node{}}
		for _, n := range f.nodes {
			f.index.add(n)
		}
	}
}

func (f *family) find(view *rule.View) *node {
	candidates := f.nodes
	if f.index != nil {
		candidates = f.index.byView[f.index.hash(view)]
	}
	for _, n := range candidates {
		if n.Equal(view) {
			return n
		}
	}
	return nil
}

func (x *index) add(n *node) {
	var pins uint64
	for _, pin := range x.pins(n.Selection) {
		pins += pin
	}
	view := x.hash(&n.View)
	x.byView[view], x.byPins[pins] = append(x.byView[view], n), append(x.byPins[pins], n)
}

func (x *index) pins(sel algebra.Selection) (pins []uint64) {
	for _, c := range sel {
		if c.Pinned() {
			pins = append(pins, maphash.Comparable(x.seed, [2]string{c.Label, c.Values[0]}))
		}
	}
	return pins
}

func (x *index) hash(v *rule.View) uint64 {
	sum := maphash.Comparable(x.seed, [...]float64{
		float64(v.Schedule.Period), float64(v.Schedule.Phase), v.Accuracy.Epsilon, v.Accuracy.Delta, v.Size,
		float64(v.Window), float64(v.Pane), float64(v.K), float64(v.Owner.Query),
	})
	mix := func(names ...string) {
		for _, name := range names {
			sum = sum*31 + maphash.String(x.seed, name)
		}
	}
	mix(v.Keys.Labels...)
	mix(v.Columns...)
	for _, c := range v.Selection {
		mix(c.Label)
		mix(c.Values...)
		for _, test := range c.Tests {
			mix(test.Text)
		}
	}
	return sum
}

// candidates returns the nodes that might serve want.
func (m *Memo) candidates(want *node) []*node {
	f := want.family
	if f.index == nil {
		return f.nodes
	}
	lists, count := [][]*node{f.nodes}, len(f.nodes)
	if pins := f.index.pins(want.Selection); len(pins) <= maxPins && !slices.ContainsFunc(want.Selection, algebra.Constraint.Empty) {
		sums := []uint64{0}
		for _, pin := range pins {
			for _, sum := range sums {
				sums = append(sums, sum+pin)
			}
		}
		lists, count = lists[:0], 0
		for _, sum := range sums {
			lists, count = append(lists, f.index.byPins[sum]), count+len(f.index.byPins[sum])
		}
	}
	switch {
	case m.Complete || count <= maxCrowd:
		return slices.Concat(lists...)
	case want == f.top:
		return []*node{want}
	default:
		return []*node{want, f.top}
	}
}

// servers yields each node that can stand in for want, which is one of them.
func (m *Memo) servers(want *node) iter.Seq2[*node, rule.Set] {
	return func(yield func(*node, rule.Set) bool) {
		for _, have := range m.candidates(want) {
			if used, ok := rule.Serves(&have.View, &want.View, m.Off); ok && !yield(have, used) {
				return
			}
		}
	}
}
