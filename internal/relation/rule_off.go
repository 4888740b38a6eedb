package relation

import pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"

// base:    sum(x) and sum(x), with every rule
// related: the same, without the rule that shares equal nodes
//
// A rule only adds plans to choose from.
var ruleOff = &Relation{
	Name:     "rule-off",
	Change:   "one of the planner's rules is switched off",
	Applies:  "any workload",
	Miss:     "Switching a rule off makes the plan cheaper",
	Expect:   DoesNotFall,
	PerCase:  true,
	supports: func(planner *pb.Description) bool { return len(planner.GetRules()) > 0 },
	change: func(t target) *Check {
		name := pick(t, t.planner.GetRules()...).GetName()
		return t.replanned(&pb.Options{DisabledRules: []string{name}}, name)
	},
}
