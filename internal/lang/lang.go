// Package lang is how the fuzzer sees a query in any language: as aggregation
// sites that can be edited and spelled again.
//
//	histogram_quantile(0.9, sum by (le, job) (rate(x{env="prod"}[5m]))) > 1
//	└─ a site ───────────── └─ a site ────────────────────────────────┘┘
//	                        source x, filter env, keys le and job, window 5m, sum
//
// Relations, mutation and shrinking are written once against this package. Its
// subpackages find the sites in real parse trees.
package lang

import (
	"math/rand/v2"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Language reads and writes queries.
type Language interface {
	Parse(text string) (Query, error)
	// NewSource invents the nth source of a case.
	NewSource(r *rand.Rand, n int, features Features) *pb.Source
	// Generate writes a query over some of the sources, which all pass CanQuery.
	Generate(r *rand.Rand, sources []*pb.Source, features Features) string
	CanQuery(*pb.Source) bool
	// Trivial writes the simplest aggregate of a source.
	Trivial(*pb.Source) string
}

// A Query is a parsed query. It is never changed, and is safe to share.
type Query interface {
	// Sites lists the parts that could stand as queries of their own, with the
	// same answers that they give in place. Outer sites come first.
	Sites() []Site
	// Reads lists each use of a named source.
	Reads() []Read
	// Rename spells the query with other names. It fails if the query reads a
	// source that it does not name, or if the result would mean something else.
	Rename(Renaming) (string, bool)
	// Wrap spells an operator around the whole query, if the language has one. k is
	// that of a top-k, the factor of arithmetic, or the bound of a comparison.
	Wrap(operator pb.Operator, k int) (string, bool)
	// Respellings lists other ways to write the same query, besides those that
	// reorder a site's filters and keys.
	Respellings() []Rewrite
	// Rewrites lists differently built queries with the same answer.
	Rewrites() []Rewrite
	// Simpler lists smaller queries, big cuts first, other than those that an
	// edit of a site gives. Not all need parse.
	Simpler() []string
	// HasOneAnswer reports whether every right plan gives the same answer on the same
	// data at the same time: no tie is broken, and no function is volatile or approximate.
	HasOneAnswer() bool
	// Skeleton is the query's structure, without names or constants.
	Skeleton() string
}

// A Relational query is one whose language has joins, keys and named subqueries.
type Relational interface {
	// Identities applies, once each, every identity that the tables' facts allow, or
	// just the named one. choice picks among the places where one fits. base is the
	// query as they spell it, so that each differs from it by its identity alone.
	Identities(tables []*pb.Source, only string, choice uint64) (base string, equivalents []Equivalent)
	// ShareSites spells one statement that answers all of some edits of one site: as
	// it would plainly be written, and with their common work done once.
	ShareSites(sites []Site) (Sharing, bool)
	// ShareResult is like ShareSites, for the query and the operator around it that
	// Wrap spells. With no operator, it is for the query twice.
	ShareResult(operator pb.Operator) (Sharing, bool)
}

// A Rewrite is a whole query after one change of a named kind.
type Rewrite struct{ Name, Text string }

// An Equivalent is a query after one identity has been applied to it.
type Equivalent struct {
	Rewrite
	Identity
}

// An Identity describes two forms that have the same answer.
type Identity struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Cause names the rule that a planner lacks if the forms cost differently. Several
	// identities can have the same; it is then the name of the most typical.
	Cause string `json:"cause"`
	// Given is its preconditions, if it has any.
	Given string `json:"given,omitempty"`
}

// A Sharing is two statements with the same answer.
type Sharing struct{ Plain, Shared string }

// A Read is what one use of a source shows about it.
type Read struct {
	Source  string
	Counter bool
	Labels  []Mention
}

// A Mention is one use of a label or column.
type Mention struct {
	Label string
	// Values is set if the query selects just these.
	Values []string
}

// A Renaming maps old names to new ones. Names that it lacks stay.
type Renaming struct{ Sources, Labels map[string]string }
