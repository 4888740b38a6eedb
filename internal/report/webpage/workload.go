package webpage

import (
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

// Workloads returns the pair's two workloads marked against each other, or the
// one that they share with q′ marked against q.
func (e entry) Workloads() []workload {
	switch pair, _ := e.Pair(); {
	case len(pair) == 0:
		return nil
	case len(pair) == 1 || slices.Equal(pair[0].Queries, pair[1].Queries) && slices.Equal(pair[0].Facts, pair[1].Facts):
		w := byRole(pair[len(pair)-1])
		w.Name = ""
		return []workload{w}
	default:
		return sideBySide(pair[0], pair[1])
	}
}

// Context returns the workloads before the pair, unless the pair shows all of them.
func (e entry) Context() (list []workload) {
	pair, context := e.Pair()
	for _, side := range context {
		shown := func(s view.Side) bool {
			n := len(side.Queries)
			return slices.Equal(s.Queries, side.Queries) || len(s.Queries) == n+1 && s.Queries[n].Role == view.Added
		}
		if !slices.ContainsFunc(pair, shown) {
			list = append(list, byRole(side))
		}
	}
	return list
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
