package relation

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/workload"
)

// base:    avg(x)
// related: sum(x) / count(x)
//
// Both have the same answer, so the cheaper plan would do for either. It is only
// likely, because a sound planner may estimate the two differently.
var equivalentRewrite = &Relation{
	Name:     "equivalent-rewrite",
	Change:   "a query is replaced by a differently built one with the same answer",
	Applies:  "a query that one of the language's identities fits",
	Miss:     "Two queries with the same answer cost differently",
	Expect:   StaysEqual,
	likely:   true,
	respells: true,
	change:   func(t target) *Check { return t.rewritten(t.Trees[t.index].Rewrites()) },
	each:     identities,
}

func identities(t target, only string) (checks []*Check) {
	tree, ok := t.Trees[t.index].(lang.Relational)
	if !ok {
		return nil
	}
	text, equivalents := tree.Identities(t.Sources, only, t.choice)
	base := t.Workload
	if text != t.query.GetText() {
		base = workload.Replace(base, t.index, workload.Respell(t.query, text))
	}
	for _, e := range equivalents {
		check := t.changed(workload.Respell(t.query, e.Text))
		check.Base, check.Variant, check.Identity = base, e.Name, e.Identity
		checks = append(checks, check)
	}
	return checks
}

// rewritten picks a kind of rewrite first, which shrinking then keeps to.
func (t target) rewritten(rewrites []lang.Rewrite) *Check {
	var names []string
	for _, r := range rewrites {
		if r.Text != t.query.GetText() {
			names = append(names, r.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	name := t.shuffled(names)[0]
	rewrites = slices.DeleteFunc(rewrites, func(r lang.Rewrite) bool { return r.Name != name || r.Text == t.query.GetText() })
	check := t.changed(workload.Respell(t.query, pick(t, rewrites...).Text))
	check.Variant = name
	return check
}
