package main

import (
	"fmt"
	"slices"

	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/util/annotations"
	"github.com/thanos-io/promql-engine/logicalplan"
	"github.com/thanos-io/promql-engine/query"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A rule is one of the engine's logical optimizers.
type rule struct {
	name string
	kind pb.RuleKind
	logicalplan.Optimizer
}

// allRules is logicalplan.AllOptimizers. All but the last are the engine's defaults.
func allRules() []rule {
	const sharing, implementation = pb.RuleKind_RULE_KIND_SHARING, pb.RuleKind_RULE_KIND_IMPLEMENTATION
	return []rule{
		{"sort-matchers", sharing, logicalplan.SortMatchers{}},
		{"merge-selects", sharing, logicalplan.MergeSelectsOptimizer{}},
		{"detect-histogram-stats", implementation, logicalplan.DetectHistogramStatsOptimizer{}},
		{"propagate-matchers", implementation, logicalplan.PropagateMatchersOptimizer{}},
	}
}

func rulesWithout(disabled []string) ([]rule, error) {
	rules := allRules()
	for _, name := range disabled {
		if !slices.ContainsFunc(rules, func(r rule) bool { return r.name == name }) {
			return nil, fmt.Errorf("unknown rule %q", name)
		}
	}
	return slices.DeleteFunc(rules, func(r rule) bool { return slices.Contains(disabled, r.name) }), nil
}

// An optimizer applies rules in turn, and notes what they do. Being one optimizer, it
// also keeps the engine from taking an empty list for its defaults.
type optimizer struct {
	rules []rule
	// changed holds the rules that changed each selector. They change nothing else.
	// If it is nil, that is not noted.
	changed map[*parser.VectorSelector][]string
	// root is the last plan that it returned.
	root logicalplan.Node
}

func (o *optimizer) Optimize(root logicalplan.Node, opts *query.Options) (logicalplan.Node, annotations.Annotations) {
	var selectors []*logicalplan.VectorSelector
	logicalplan.Traverse(&root, func(node *logicalplan.Node) {
		if s, ok := (*node).(*logicalplan.VectorSelector); ok && o.changed != nil {
			selectors = append(selectors, s)
		}
	})
	before := make([]*logicalplan.VectorSelector, len(selectors))
	for _, r := range o.rules {
		for i, s := range selectors {
			before[i] = s.Clone().(*logicalplan.VectorSelector)
		}
		root, _ = r.Optimize(root, opts)
		for i, s := range selectors {
			if !sameSelection(before[i], s) {
				o.changed[s.VectorSelector] = append(o.changed[s.VectorSelector], r.name)
			}
		}
	}
	o.root = root
	return root, nil
}

func sameSelection(a, b *logicalplan.VectorSelector) bool {
	return slices.Equal(a.LabelMatchers, b.LabelMatchers) && slices.Equal(a.Filters, b.Filters) &&
		a.DecodeNativeHistogramStats == b.DecodeNativeHistogramStats
}

// used lists the rules that changed any selector.
func (o *optimizer) used() (names []string) {
	for _, rules := range o.changed {
		names = append(names, rules...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
