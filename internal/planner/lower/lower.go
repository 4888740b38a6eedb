// Package lower turns PromQL and SQL text into the planner's algebra.
package lower

import (
	"errors"

	"github.com/planfuzz/planfuzz/internal/planner/algebra"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Query is the meaning of one query's text. It does not depend on any facts.
type Query struct {
	Expr *algebra.Expr
	// A SQL query needs this table, with these columns. Its window, if it has
	// one, must be on the table's time column.
	Table      string
	Columns    algebra.Names
	TimeColumn string
	// Textual lists the columns that it compares with a number in another spelling,
	// such as '01'. That is right only for a column of text.
	Textual algebra.Names
}

// Lower parses text and lowers it. The error names the construct that the
// algebra lacks, or says why the text does not parse.
func Lower(language pb.Language, text string) (*Query, error) {
	switch language {
	case pb.Language_LANGUAGE_PROMQL:
		return lowerPromQL(text)
	case pb.Language_LANGUAGE_SQL:
		return lowerSQL(text)
	default:
		return nil, errors.New("a query with no language")
	}
}
