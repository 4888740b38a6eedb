package relation

// q:  sum(rate(x[5m]))
// q′: sum(rate(x[5m]))
//
// The same query at the same times has the same answer.
var exactDuplicate = &Relation{
	Name:       "f-exact-duplicate",
	Change:     "q",
	Derivation: "read q",
	Applies:    "any query",
	Miss:       "A duplicate query is computed twice",
	reuse:      func(t target) *reuse { return read(t.query) },
}
