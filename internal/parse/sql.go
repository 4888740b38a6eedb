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

// sqlOperators counts the operators or the commas, whichever are more. It leaves out
// those of an IN list or an array: programs write them by the thousand, and no work
// on them is quadratic.
func sqlOperators(text string) int {
	tokens, _ := SQLTokens(text) // the parser reports the same error
	operators, commas := 0, 0
	inList := []bool{false} // for the statement, and each bracket that is open
	for i, t := range tokens {
		switch kind, last := t.GetToken(), len(inList)-1; kind {
		case pg.Token_IDENT, pg.Token_ICONST, pg.Token_FCONST, pg.Token_SCONST:
		case pg.Token_ASCII_40, pg.Token_ASCII_91:
			operators++
			inList = append(inList, kind == pg.Token_ASCII_91 || i > 0 && tokens[i-1].GetToken() == pg.Token_IN_P)
		case pg.Token_ASCII_41, pg.Token_ASCII_93:
			inList = inList[:max(last, 1)]
		case pg.Token_ASCII_44:
			if !inList[last] {
				commas++
			}
		default:
			operators++
			inList[last] = inList[last] && kind != pg.Token_SELECT
		}
	}
	return max(operators, commas)
}

// LastName returns the last part of a dotted name, or "" if that is a star.
func LastName(parts []*pg.Node) string {
	if len(parts) == 0 {
		return ""
	}
	return parts[len(parts)-1].GetString_().GetSval()
}
