// Package parse reads PromQL with Prometheus's parser and SQL with PostgreSQL's.
// It is all that the fuzzer and the reference planner have in common.
package parse

import "fmt"

// Both parsers take quadratic time on deep trees, so the size of a query is
// checked before they see it.
const (
	MaxQueryBytes = 256 << 10
	// MaxOperators counts operators, keywords, opening brackets and PromQL's commas.
	// SQL may have as many commas besides.
	MaxOperators = 2000
)

// checkSize calls countOperators only if text is long enough to hold too many.
func checkSize(text string, countOperators func() int) error {
	switch {
	case len(text) > MaxQueryBytes:
		return fmt.Errorf("the query is longer than the limit of %d bytes", MaxQueryBytes)
	case len(text) > MaxOperators && countOperators() > MaxOperators:
		return fmt.Errorf("the query has more than the limit of %d operators, brackets or commas", MaxOperators)
	}
	return nil
}
