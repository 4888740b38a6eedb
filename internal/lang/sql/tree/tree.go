// Package tree holds a SELECT in a form that is quick to take apart and to print.
//
//	PostgreSQL's tree ─Read→ Query ─Bind→ Query ─Edit→ Query ─String→ text
//
// Read takes any statement, and keeps as text what it has no node for. Bind takes
// only those whose meaning it knows in full. No node is changed once built.
package tree

import (
	"slices"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Query is one SELECT or, if Op is set, a set operation.
type Query struct {
	CTEs      []*CTE
	Recursive bool

	Op          SetOp
	Left, Right *Query

	Distinct   bool
	DistinctOn []*Expr
	Targets    []*Expr
	From       []*Item
	// Where and Having are conjunctions.
	Where, Group, Having []*Expr
	// Windows is the WINDOW clause, as text.
	Windows string

	Order         []*Expr
	Limit, Offset *Expr
	// Locking is a clause such as FOR UPDATE, as text.
	Locking string

	// Verbatim, if set, is all of a query that has no other form here, such as VALUES.
	Verbatim string
}

// A SetOp is spelled as in SQL.
type SetOp string

// The set operations that code refers to. The others also have ALL.
const (
	Union     SetOp = "UNION"
	UnionAll  SetOp = "UNION ALL"
	Intersect SetOp = "INTERSECT"
	Except    SetOp = "EXCEPT"
)

// A CTE is one query of a WITH.
type CTE struct {
	Name    string
	Columns []string
	// Hint is MATERIALIZED, NOT MATERIALIZED or empty.
	Hint  string
	Query *Query
}

// An Item is one thing in a FROM, and how it joins all that come before it. Exactly
// one of Table, Query, Nested and Verbatim is set.
type Item struct {
	Join  Join
	On    []*Expr
	Using []string

	Schema, Table string
	Query         *Query
	Lateral       bool
	Nested        []*Item
	Verbatim      string

	Alias   string
	Columns []string

	// Source is set by Bind, unless Table names a CTE.
	Source *pb.Source
}

// A Join is spelled as in SQL. That of a first item is not spelled.
type Join string

// The joins that Bind takes. It turns a Comma into a Cross.
const (
	Comma Join = ","
	Cross Join = "CROSS JOIN"
	Inner Join = "JOIN"
	Left  Join = "LEFT JOIN"
)

// An Expr is an expression. Which fields it has depends on its Kind.
type Expr struct {
	Kind          Kind
	Name          string
	Schema, Table string
	Args          []*Expr
	Query         *Query
	// Parts is the text of a Template, around its Args.
	Parts []string

	// These belong to a Call. Order also belongs to a Window.
	Distinct, WithinGroup bool
	Order                 []*Expr
	Filter, Over          *Expr

	// Bind sets these on a Column. Source is nil unless it is a table's own. Origin is
	// the table's column that all of its values come from, if there is one.
	Type    pb.ColumnType
	NotNull bool
	Source  *pb.Source
	Origin  *pb.Column
}

// A Kind is a kind of expression.
type Kind uint8

// The kinds, each with its spelling.
const (
	Column       Kind = iota // Schema.Table.Name
	Star                     // Schema.Table.*
	Constant                 // Name
	Infix                    // Args[0] Name Args[1]
	Postfix                  // Args[0] Name
	And                      // Args[0] AND Args[1] …
	Or                       // Args[0] OR Args[1] …
	Not                      // NOT Args[0]
	InList                   // Args[0] IN (Args[1], …)
	Between                  // Args[0] BETWEEN Args[1] AND Args[2]
	Call                     // Name(Args)
	Exists                   // EXISTS (Query)
	Quantified               // Args[0] Name (Query), where Name is IN, or like > ANY
	Scalar                   // Name(Query), where Name is ARRAY or empty
	Template                 // Parts[0] Args[0] Parts[1] …
	As                       // Args[0] AS Name
	Sort                     // Args[0] Name, where Name is like DESC NULLS LAST
	Window                   // (PARTITION BY Args ORDER BY Order Name)
	GroupingSets             // Name (Args), where Name is ROLLUP, CUBE, GROUPING SETS or empty
)

// Names of expressions that code refers to.
const (
	In          = "IN"
	IsNull      = "IS NULL"
	IsNotNull   = "IS NOT NULL"
	NotDistinct = "IS NOT DISTINCT FROM"
	Array       = "ARRAY"
)

// New returns an expression with arguments.
func New(kind Kind, name string, args ...*Expr) *Expr {
	return &Expr{Kind: kind, Name: name, Args: args}
}

// Sub returns an expression with a subquery.
func Sub(kind Kind, name string, q *Query, args ...*Expr) *Expr {
	return &Expr{Kind: kind, Name: name, Args: args, Query: q}
}

// Ref returns a column of the item with that alias.
func Ref(table, name string) *Expr { return &Expr{Kind: Column, Table: table, Name: name} }

// Const returns the constant with that spelling.
func Const(text string) *Expr { return &Expr{Kind: Constant, Name: text} }

// CountAll returns count(*).
func CountAll() *Expr { return New(Call, "count", &Expr{Kind: Star}) }

// Joined returns the And or Or of terms, or the term itself if there is one.
func Joined(kind Kind, terms ...*Expr) *Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	return New(kind, "", terms...)
}

// Is reports whether e, which may be nil, has that kind and name.
func (e *Expr) Is(kind Kind, name string) bool { return e != nil && e.Kind == kind && e.Name == name }

// Value is e without its alias or its direction.
func (e *Expr) Value() *Expr {
	if e.Kind == As || e.Kind == Sort {
		return e.Args[0]
	}
	return e
}

// Equal reports whether e and other are spelled alike.
func (e *Expr) Equal(other *Expr) bool {
	if e == nil || other == nil || e == other {
		return e == other
	}
	return e.Kind == other.Kind && e.Name == other.Name && e.Table == other.Table && e.Schema == other.Schema &&
		e.Distinct == other.Distinct && e.WithinGroup == other.WithinGroup && slices.Equal(e.Parts, other.Parts) &&
		slices.EqualFunc(e.Args, other.Args, (*Expr).Equal) && slices.EqualFunc(e.Order, other.Order, (*Expr).Equal) &&
		e.Filter.Equal(other.Filter) && e.Over.Equal(other.Over) && (e.Query == other.Query || e.Query.String() == other.Query.String())
}

// With returns a copy of e with the changes that change makes.
func (e *Expr) With(change func(*Expr)) *Expr { return changed(e, change) }

// With returns a copy of q with the changes that change makes.
func (q *Query) With(change func(*Query)) *Query { return changed(q, change) }

// With returns a copy of i with the changes that change makes.
func (i *Item) With(change func(*Item)) *Item { return changed(i, change) }

func changed[T any](node *T, change func(*T)) *T {
	copied := *node
	change(&copied)
	return &copied
}
