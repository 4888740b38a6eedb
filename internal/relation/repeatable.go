package relation

import pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"

// base:    a workload
// related: the same again
//
// A planner whose answers vary can break any other relation by chance.
var repeatable = &Relation{
	Name:    "repeatable",
	Change:  "the same workload is planned again, past the cache",
	Applies: "any workload",
	Miss:    "The same workload gets different costs",
	Expect:  StaysEqual,
	PerCase: true,
	change:  func(t target) *Check { return t.replanned(&pb.Options{BypassCache: true}, "") },
}
