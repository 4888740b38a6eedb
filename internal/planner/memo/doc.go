// Package memo lays out every plan for a workload as one graph for a search.
//
// Nodes come in four layers, and each reads the layers below it:
//
//	result   the values of an expression       ← a result, or a state
//	state    a summary of each group           ← finer states, two halves, its input, rows or panes
//	panes    that state for each slice of time ← ingestion, or earlier evaluations
//	rows     raw data                          ← a scan
//
// A family is the nodes that can be derived from one another; a [rule.View] tells
// them apart. Families are expanded from the top. By the time that one's turn
// comes, all that could read it has asked for what it needs, so it can add the
// covers of those demands and then give each node its ways.
//
// With every cover there, adding a query cannot lower the optimum: a node that
// only the new query brought can be swapped for the least cover of its other
// readers, which costs no more to compute or to read.
package memo
