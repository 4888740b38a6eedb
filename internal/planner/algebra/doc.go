// Package algebra is what both query languages are lowered into.
//
//	Step        arithmetic, joins, functions: opaque work on planned inputs
//	  TopK      the k largest or smallest, for each group
//	    Aggregate    one statistic of an input's values, for each group
//	      Summarize  scan, filter, window and one statistic of raw data
//
// An expression is never changed once built. Its ID depends on its meaning and
// not on its spelling, so equal subexpressions of different queries meet.
package algebra
