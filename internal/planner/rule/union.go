package rule

import (
	"iter"

	"github.com/planfuzz/planfuzz/internal/planner/algebra"
)

// Union merges disjoint selections.
//
//	before: sum(x{zone="a"}), sum(x{zone="b"}) and sum(x{zone=~"a|b"}) each read x
//	after:  the third merges the states of the other two
//
// The label must be one that the node aggregates away. Where it is a key, the
// parts are filters of the whole, and a rule for both would make a cycle.
var Union = &Rule{
	Name: "union",
	Kind: sharing,
	Does: "Merges the states of two nodes that select different values of one label.",
}

// Splits yields the pairs of views whose union is whole, and of which the first
// is the part that meets one of the given constraints. A pair may repeat.
func Splits(whole *View, along func(label string) []algebra.Constraint) iter.Seq2[View, View] {
	return func(yield func(View, View) bool) {
		for _, c := range whole.Selection {
			if len(c.Values) < 2 || whole.Keys.Has(c.Label) {
				continue
			}
			for _, other := range along(c.Label) {
				in := c.Values.Where(func(v string) bool { return c.Only(algebra.Names{v}).Within(other) })
				if len(in) == 0 || len(in) == len(c.Values) {
					continue
				}
				a, b := *whole, *whole
				a.Selection = whole.Selection.Replace(c.Only(in))
				b.Selection = whole.Selection.Replace(c.Only(c.Values.Minus(in)))
				if !yield(a, b) {
					return
				}
			}
		}
	}
}
