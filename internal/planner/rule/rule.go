// Package rule holds the parts of the reference planner that can be switched
// off, one to a file.
//
// A sharing rule owns one dimension of a [View]. It says when a node can stand
// in for one that differs in that dimension, and how to widen the dimension to
// cover both. Rules compose: a node serves another if every rule agrees.
package rule

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/planner/algebra"
	"github.com/planfuzz/planfuzz/internal/planner/cost"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Rule is a way to derive or to compute a node.
type Rule struct {
	Name string
	Kind pb.RuleKind
	Does string

	// compare and widen are the two halves of a rule that owns a dimension.
	compare func(have, want *View) fit
	widen   func(cover, other *View)
	// separate is for sharing that needs no step, because equal nodes meet in
	// the memo. With the rule off, it marks them so that they do not.
	separate func(*Apart, Purpose)
	// sketch sizes the summary that the rule offers for a state, or returns 0.
	sketch  func(algebra.State, algebra.Accuracy) float64
	summary cost.Summary

	bit Set
}

type fit uint8

const (
	same fit = iota
	derivable
	unfit
)

func fitOf(equal, derives bool) fit {
	switch {
	case equal:
		return same
	case derives:
		return derivable
	}
	return unfit
}

const (
	sharing        = pb.RuleKind_RULE_KIND_SHARING
	implementation = pb.RuleKind_RULE_KIND_IMPLEMENTATION
)

// The cheapest comparisons come first.
var all = number(
	ShareEqual,
	slowerRepeat,
	looserAccuracy,
	otherWindow,
	smallerTopK,
	otherRank,
	otherStatistic,
	Filter,
	RollUp,
	Union,
	Scale,
	kll,
	hyperLogLog,
	CountMin,
	IngestPanes,
	KeptPanes,
	PooledPanes,
	KeptPoints,
)

var dimensions = slices.DeleteFunc(All(), func(r *Rule) bool { return r.compare == nil })

func number(rules ...*Rule) []*Rule {
	for i, r := range rules {
		r.bit = 1 << i
	}
	return rules
}

// All returns every rule.
func All() []*Rule { return slices.Clone(all) }

// A Set is some of the rules.
type Set uint32

// Named returns the set of the rules with the given names.
func Named(names ...string) (set Set, err error) {
	for _, name := range names {
		i := slices.IndexFunc(all, func(r *Rule) bool { return r.Name == name })
		if i < 0 {
			return 0, fmt.Errorf("unknown rule %q; the rules are %s", name, strings.Join((^Set(0)).Names(), ", "))
		}
		set |= all[i].bit
	}
	return set, nil
}

// Set returns the set that holds just r.
func (r *Rule) Set() Set { return r.bit }

// Has reports whether r is in the set.
func (s Set) Has(r *Rule) bool { return s&r.bit != 0 }

// Names lists the rules in the set.
func (s Set) Names() (names []string) {
	for _, r := range all {
		if s.Has(r) {
			names = append(names, r.Name)
		}
	}
	return names
}

// WithoutSharing returns the set less its sharing rules.
func (s Set) WithoutSharing() Set {
	for _, r := range all {
		if r.Kind == sharing {
			s &^= r.bit
		}
	}
	return s
}
