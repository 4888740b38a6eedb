package relation

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang"
)

// base:    sum by (a, b) (rate(x{c="1", d="2"}[5m]))
// related: SUM by (b, a) (rate(x{d="2", c="1"}[300s]))
//
// It is the same query.
var respelled = &Relation{
	Name:     "respelled",
	Change:   "a query is spelled differently: the order of filters, keys or operands, units, case or parentheses",
	Applies:  "any query",
	Miss:     "The plan's cost depends on how a query is spelled",
	Expect:   StaysEqual,
	respells: true,
	change: func(t target) *Check {
		respellings := t.Trees[t.index].Respellings()
		for _, site := range t.Trees[t.index].Sites() {
			if other := site; len(site.Filters) > 1 {
				other.Filters = reversed(site.Filters)
				respellings = append(respellings, lang.Rewrite{Name: "filters reordered", Text: other.InPlace()})
			}
			if other := site; len(site.Keys) > 1 {
				other.Keys = reversed(site.Keys)
				respellings = append(respellings, lang.Rewrite{Name: "keys reordered", Text: other.InPlace()})
			}
		}
		return t.rewritten(respellings)
	},
}

func reversed[T any](list []T) []T {
	list = slices.Clone(list)
	slices.Reverse(list)
	return list
}
