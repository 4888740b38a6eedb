package webpage

import (
	"cmp"
	"slices"

	"github.com/planfuzz/planfuzz/internal/render"
	"github.com/planfuzz/planfuzz/internal/report/diff"
	"github.com/planfuzz/planfuzz/internal/report/view"
)

// A workload is a side's queries and facts, with what differs marked.
type workload struct {
	Name    string
	Queries []query
	Facts   [][]diff.Piece
}

type query struct {
	Role               view.Role
	Text, Requirements []diff.Piece
}

// Workloads returns each workload of the finding once. The last two are marked
// against each other, and in any other q′ is marked against q.
func (e entry) Workloads() (list []workload) {
	var sides []view.Side
	for i, side := range e.Sides {
		if !slices.ContainsFunc(e.Sides[i+1:], func(later view.Side) bool { return shows(later, side) }) {
			side.Name = cmp.Or(side.Workload, side.Name)
			sides = append(sides, side)
		}
	}
	if n := len(sides); n == 1 {
		sides[0].Name = ""
	} else if n > 1 {
		list, sides = sideBySide(sides[n-2], sides[n-1]), sides[:n-2]
	}
	for _, side := range sides {
		list = append(list, byRole(side))
	}
	return list
}

// shows is whether a's workload is b's, or b's with a query that it calls added.
func shows(a, b view.Side) bool {
	n := len(b.Queries)
	return slices.Equal(a.Queries, b.Queries) && slices.Equal(a.Facts, b.Facts) || len(a.Queries) == n+1 && a.Queries[n].Role == view.Added
}

// Examples returns the finding's other shapes.
func (e entry) Examples() (list []workload) {
	for _, side := range e.Others {
		list = append(list, byRole(side))
	}
	return list
}

func uniform(text string, changed bool) []diff.Piece {
	return []diff.Piece{{Text: render.Lines(text), Changed: changed}}
}

func words(a, b string) (inA, inB []diff.Piece) { return diff.Words(render.Lines(a), render.Lines(b)) }

// newWorkload marks all of a side, or none of it.
func newWorkload(side view.Side, changed bool) workload {
	w := workload{Name: side.Name}
	for _, q := range side.Queries {
		w.Queries = append(w.Queries, query{q.Role, uniform(q.Text, changed), uniform(q.Requirements, false)})
	}
	for _, fact := range side.Facts {
		w.Facts = append(w.Facts, uniform(fact, changed))
	}
	return w
}

func (q *query) markAgainst(other *query, own, others view.Query) {
	q.Text, other.Text = words(own.Text, others.Text)
	q.Requirements, other.Requirements = words(own.Requirements, others.Requirements)
}

func byRole(side view.Side) workload {
	w := newWorkload(side, false)
	added := slices.IndexFunc(side.Queries, func(q view.Query) bool { return q.Role == view.Added })
	for i, q := range slices.Backward(side.Queries) { // the first input has the last word
		if added >= 0 && q.Role == view.Input {
			w.Queries[i].markAgainst(&w.Queries[added], q, side.Queries[added])
		}
	}
	return w
}

func sideBySide(a, b view.Side) []workload {
	left, right := newWorkload(a, true), newWorkload(b, true)
	for i, j := range counterparts(a.Queries, b.Queries) {
		left.Queries[i].markAgainst(&right.Queries[j], a.Queries[i], b.Queries[j])
	}
	for i, j := range counterparts(a.Facts, b.Facts) {
		left.Facts[i], right.Facts[j] = words(a.Facts[i], b.Facts[j])
	}
	return []workload{left, right}
}

// counterparts maps indexes of a to indexes of b: equal items first, wherever they
// stand, and then the rest in their order.
func counterparts[T comparable](a, b []T) map[int]int {
	pairs, taken := map[int]int{}, make([]bool, len(b))
	for _, onlyEqual := range []bool{true, false} {
		for i := range a {
			for j := range b {
				if _, paired := pairs[i]; !paired && !taken[j] && (a[i] == b[j] || !onlyEqual) {
					pairs[i], taken[j] = j, true
				}
			}
		}
	}
	return pairs
}
