package parse

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// SQL parses one SELECT statement.
func SQL(text string) (*pg.SelectStmt, error) {
	stmt, err := SQLStatement(text)
	if err == nil && stmt.GetSelectStmt() == nil {
		return nil, errors.New("the statement is not a SELECT")
	}
	return stmt.GetSelectStmt(), err
}

// SQLStatement parses one statement of any kind.
func SQLStatement(text string) (*pg.Node, error) {
	if strings.ContainsRune(text, 0) {
		return nil, errors.New("the query holds a NUL byte") // C would stop reading there
	}
	if err := checkSize(text, func() int { return sqlOperators(text) }); err != nil {
		return nil, err
	}
	tree, err := parseSQL(text)
	if err != nil {
		return nil, err
	}
	if n := len(tree.GetStmts()); n != 1 {
		return nil, fmt.Errorf("a query is one statement, and this is %d", n)
	}
	return tree.GetStmts()[0].GetStmt(), nil
}

// SQLTokens splits text into tokens, leaving out comments.
func SQLTokens(text string) ([]*pg.ScanToken, error) {
	scan, err := scanSQL(text)
	return slices.DeleteFunc(scan.GetTokens(), func(t *pg.ScanToken) bool {
		return t.GetToken() == pg.Token_SQL_COMMENT || t.GetToken() == pg.Token_C_COMMENT
	}), err
}

func sqlOperators(text string) (n int) {
	tokens, _ := SQLTokens(text) // the parser reports the same error
	for _, t := range tokens {
		switch t.GetToken() {
		case pg.Token_IDENT, pg.Token_ICONST, pg.Token_FCONST, pg.Token_SCONST, pg.Token_ASCII_44, pg.Token_ASCII_41:
		default:
			n++
		}
	}
	return n
}

// LastName returns the last part of a dotted name, or "" if that is a star.
func LastName(parts []*pg.Node) string {
	if len(parts) == 0 {
		return ""
	}
	return parts[len(parts)-1].GetString_().GetSval()
}
