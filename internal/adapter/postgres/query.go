package postgres

import (
	"errors"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/parse"
)

// onlySelect returns an error unless text is one SELECT that neither writes nor locks,
// or something that the server is sure to refuse.
func onlySelect(text string) error {
	if plainlySelect(text) {
		return nil
	}
	statement, err := parse.SQL(text)
	if err != nil {
		return errors.New("the query is not one SELECT statement")
	}
	parse.VisitSQL(statement, func(node proto.Message) bool {
		switch node.(type) {
		case *pg.IntoClause, *pg.LockingClause, *pg.InsertStmt, *pg.UpdateStmt, *pg.DeleteStmt, *pg.MergeStmt:
			err = errors.New("the query writes or locks rows")
		}
		return err == nil
	})
	return err
}

// plainlySelect spares nearly every query the parser, which takes as long as planning.
// No second statement can be written without a semicolon, and no write or lock without
// one of these words.
func plainlySelect(text string) bool {
	text = strings.ToLower(text)
	start := strings.TrimLeft(text, "( \n")
	return (strings.HasPrefix(start, "select") || strings.HasPrefix(start, "with")) &&
		!holdsAny(text, ";", "\x00", "into", "update", "delete", "share") && plainlyClosed(text)
}

// plainlyClosed reports whether text is sure to leave no quote or comment open, which
// would swallow the next statement of its message.
func plainlyClosed(text string) bool {
	if holdsAny(text, `\`, "$", "--", "/*") {
		return false
	}
	var open byte
	for _, c := range []byte(text) {
		if c == open {
			open = 0
		} else if open == 0 && (c == '\'' || c == '"') {
			open = c
		}
	}
	return open == 0
}

func holdsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// forPsql spells a query as one statement that psql passes on untouched, or returns
// false. Outside quotes and comments, psql takes a backslash for a command, a colon
// before a name for a variable, and an open parenthesis for more to come.
func forPsql(text string) (string, bool) {
	if _, err := parse.SQL(text); err != nil {
		return "", false
	}
	tokens, _ := parse.SQLTokens(text) // it parses
	for _, token := range slices.Backward(tokens) {
		switch at := token.GetStart(); token.GetToken() {
		case pg.Token_ASCII_58:
			text = text[:at] + ": " + text[at+1:]
		case pg.Token_ASCII_59:
			text = text[:at] + " " + text[at+1:]
		default:
		}
	}
	if text = strings.TrimSpace(text); strings.Contains(text, "--") { // it may end in a comment
		text += "\n"
	}
	return text + ";\n", true
}
