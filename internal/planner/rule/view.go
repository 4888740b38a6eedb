package rule

import (
	"iter"
	"slices"

	"github.com/planfuzz/planfuzz/internal/planner/algebra"
	"github.com/planfuzz/planfuzz/internal/planner/cost"
)

// A View is what sets a node apart from the others of its family. Dimensions
// that mean nothing in a family are zero throughout it.
type View struct {
	Schedule algebra.Schedule
	// Accuracy is what the node's inputs are held to, and Size that of its own sketch.
	Accuracy algebra.Accuracy
	Size     float64
	// Window is the time that rows or panes reach back, and Pane a pane's width.
	Window, Pane algebra.Millis
	K            int
	// Owner is zero unless share-equal is off.
	Owner     Owner
	Columns   algebra.Names
	Selection algebra.Selection
	// Keys leaves out the labels that Selection pins to one value.
	Keys algebra.Keys
}

// Equal reports whether the views are the same in every dimension.
func (v *View) Equal(other *View) bool {
	return v.Schedule == other.Schedule && v.Accuracy == other.Accuracy && v.Size == other.Size &&
		v.Window == other.Window && v.Pane == other.Pane && v.K == other.K && v.Owner == other.Owner &&
		v.Keys.Equal(other.Keys) && slices.Equal(v.Columns, other.Columns) && v.Selection.Equal(other.Selection)
}

// Serves reports whether want can be derived from have with no rule that is in
// off, and by which rules.
func Serves(have, want *View, off Set) (used Set, ok bool) {
	if have == want {
		return 0, true
	}
	for _, r := range dimensions {
		switch r.compare(have, want) {
		case unfit:
			return 0, false
		case derivable:
			used |= r.bit
		case same:
		}
	}
	if used == 0 && have.Owner.duplicates(want.Owner) {
		used = ShareEqual.bit
	}
	return used, used&off == 0
}

// Cover sets cover to the least view that serves both a and b.
func Cover(cover, a, b *View) {
	*cover = *a
	cover.Owner = a.Owner.cover(b.Owner)
	for _, r := range dimensions {
		r.widen(cover, b)
	}
}

// A Purpose is what a node is wanted for: a query's target, or the statistic
// that will be read from a state.
type Purpose struct {
	Target algebra.Accuracy
	Stat   algebra.Measure
}

// Apart puts nodes in different families. It is zero when all rules are on.
type Apart struct {
	Target    algebra.Accuracy
	Statistic string
	Rank      float64
	Increase  bool
}

// Separate returns the mark that the rules in off put on nodes wanted for purpose.
func Separate(off Set, purpose Purpose) Apart {
	if off == 0 {
		return Apart{}
	}
	apart := new(Apart)
	for _, r := range all {
		if off.Has(r) && r.separate != nil {
			r.separate(apart, purpose)
		}
	}
	return *apart
}

// Meeting returns the rules that let one state be read for two statistics.
func Meeting(a, b algebra.Measure) (used Set) {
	for _, r := range all {
		if r.separate != nil && Separate(r.bit, Purpose{Stat: a}) != Separate(r.bit, Purpose{Stat: b}) {
			used |= r.bit
		}
	}
	return used
}

// A Storage is one way to hold a state.
type Storage struct {
	Summary cost.Summary
	Size    float64
	Rule    Set
}

// Storages yields the exact summary of a state, then each sketch that meets
// target and whose rule is not in off.
func Storages(state algebra.State, target algebra.Accuracy, off Set) iter.Seq[Storage] {
	return func(yield func(Storage) bool) {
		if !yield(Storage{Summary: cost.ExactSummary(state)}) || target.Exact() {
			return
		}
		for _, r := range all {
			if r.sketch == nil || off.Has(r) {
				continue
			}
			if size := r.sketch(state, target); size > 0 && !yield(Storage{r.summary, size, r.bit}) {
				return
			}
		}
	}
}
