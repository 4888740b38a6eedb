package memo

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/planner/algebra"
	"github.com/planfuzz/planfuzz/internal/planner/rule"
)

const (
	// MaxFamily bounds a family in a complete memo, where n demands can have
	// 2ⁿ covers.
	MaxFamily = 600
	// maxPaired is the most demands for which a partial memo covers each pair.
	maxPaired = 8
)

// close adds to f the halves and the covers of its demands.
func (m *Memo) close(f *family) error {
	splits := f.layer == stateLayer && f.source != nil && f.grain != ofTotals && !m.Off.Has(rule.Union)
	if splits && m.Complete {
		m.addHalves(f)
	}
	switch {
	case m.extension != nil && f.layer == panesLayer:
		m.addLonger(f)
	case len(f.nodes) < 2 || m.extension != nil:
	case m.Complete:
		m.addAllCovers(f)
	default:
		m.addLikelyCovers(f)
	}
	if m.Complete && len(f.nodes) > MaxFamily {
		return ErrTooLarge
	}
	if splits && len(f.nodes) > 2 {
		m.linkHalves(f)
	}
	return nil
}

func (m *Memo) addAllCovers(f *family) {
	// After each demand's turn, every subset of the demands so far has its cover.
	demands := len(f.nodes)
	for i := 1; i < demands && len(f.nodes) <= MaxFamily; i++ {
		covers := f.nodes[demands:]
		for _, n := range f.nodes[:i] {
			m.addCover(f, n, f.nodes[i])
		}
		for _, n := range covers {
			m.addCover(f, n, f.nodes[i])
		}
	}
}

// addLikelyCovers covers all the demands together and, if they are few, each pair.
func (m *Memo) addLikelyCovers(f *family) {
	demands := f.nodes
	if len(demands) > 2 {
		coverAll(&m.scratch, demands)
		f.top = m.intern(f, &m.scratch)
	}
	if len(demands) > maxPaired {
		return
	}
	for i, a := range demands {
		for _, b := range demands[:i] {
			m.addCover(f, a, b)
		}
	}
}

// coverAll works by halves, as a list of values that grew by one would be copied each time.
func coverAll(cover *rule.View, nodes []*node) {
	if *cover = nodes[0].View; len(nodes) <= maxPaired {
		for _, n := range nodes[1:] {
			rule.Cover(cover, cover, &n.View)
		}
		return
	}
	other := new(rule.View)
	coverAll(cover, nodes[:len(nodes)/2])
	coverAll(other, nodes[len(nodes)/2:])
	rule.Cover(cover, cover, other)
}

func (m *Memo) addCover(f *family, a, b *node) {
	rule.Cover(&m.scratch, &a.View, &b.View)
	m.intern(f, &m.scratch)
}

// noteConstraints records how e restricts the labels of its sources. A union is
// worth trying only along a line that some query draws.
func (m *Memo) noteConstraints(e *algebra.Expr) {
	for _, input := range e.Inputs {
		m.noteConstraints(input)
	}
	for _, c := range e.Scan.Selection {
		key := column{e.Scan.Source, c.Label}
		if known := m.constraints[key]; !m.tooMany(known) && !slices.ContainsFunc(known, c.Equal) {
			m.constraints[key] = append(known, c)
		}
	}
}

// tooMany reports whether a partial memo leaves out the unions along a label.
func (m *Memo) tooMany(constraints []algebra.Constraint) bool {
	return !m.Complete && len(constraints) > maxCrowd
}

func (m *Memo) constraintsOn(f *family) func(string) []algebra.Constraint {
	return func(label string) []algebra.Constraint {
		if known := m.constraints[column{f.expr.Raw().Scan.Source, label}]; !m.tooMany(known) {
			return known
		}
		return nil
	}
}

// addHalves adds the remainders that no query asks for. Without them, adding
// the query for one would lower the optimum.
func (m *Memo) addHalves(f *family) {
	for i := 0; i < len(f.nodes) && len(f.nodes) <= MaxFamily; i++ {
		if f.nodes[i].given != nil {
			continue
		}
		for a, b := range rule.Splits(&f.nodes[i].View, m.constraintsOn(f)) {
			for _, half := range []*rule.View{&a, &b} {
				if f.findAnyOwners(half) == nil {
					m.intern(f, half)
				}
			}
		}
	}
}

func (m *Memo) linkHalves(f *family) {
	for _, n := range f.nodes {
		for viewA, viewB := range rule.Splits(&n.View, m.constraintsOn(f)) {
			a, b := f.findAnyOwners(&viewA), f.findAnyOwners(&viewB)
			if a == nil || b == nil || slices.Contains(n.halves, [2]*node{a, b}) || slices.Contains(n.halves, [2]*node{b, a}) {
				continue
			}
			n.halves, a.isHalf, b.isHalf = append(n.halves, [2]*node{a, b}), true, true
		}
	}
}

// findAnyOwners returns the first node with a view, whichever query it belongs to.
func (f *family) findAnyOwners(view *rule.View) *node {
	if view.Owner == (rule.Owner{}) {
		return f.find(view)
	}
	owned := *view
	for _, n := range f.nodes {
		if owned.Owner = n.Owner; n.Equal(&owned) {
			return n
		}
	}
	return nil
}
