package workload

import (
	"regexp"
	"strings"
	"unicode"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/planfuzz/planfuzz/internal/parse"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

var sqlScript = script{
	token: sqlToken,
	goesOn: regexp.MustCompile(`^\s*(?:[-+*/<>=!|,)]|(?i:from|where|group|having|window|order|limit|offset|fetch|for|union|intersect|except|` +
		`join|left|right|full|inner|cross|natural|on|using|and|or|as)\b)`),
	parses: func(text string) bool {
		_, err := parse.SQLStatement(text)
		return err == nil && !strings.EqualFold(strings.TrimSpace(text), "select") // which is valid, but not meant
	},
}

var (
	// A string stops at a line that ends a statement, so that an open quote spoils only its own.
	sqlString = regexp.MustCompile(`^(?:[eE]'(?:[^'\\\n]|\\.|'')*'|'(?:[^';]|;+[^';\n])*;*'|"[^"\n]*"|.)`)
	dollarTag = regexp.MustCompile(`^\$(?:[A-Za-z_]\w*)?\$`)
	// The body of a function has semicolons of its own.
	functionBody = regexp.MustCompile(`^(?is)BEGIN\s+ATOMIC\b.*?(?:;\s*END\b|$)`)
)

const fromStdin = " FROM stdin"

// sqlToken takes psql's own commands for comments, and a dump's data for part of
// the semicolon before it.
func sqlToken(before, rest string) (tokenKind, int) {
	switch c := rest[0]; {
	case c == ';' && strings.EqualFold(before[max(0, len(before)-len(fromStdin)):], fromStdin):
		return semicolon, through(rest, 0, "\n\\.")
	case c == ';':
		return semicolon, 1
	case c == '\\' || strings.HasPrefix(rest, "--"):
		return comment, restOfLine(rest)
	case strings.HasPrefix(rest, "/*"):
		return comment, commentLength(rest)
	case c == '$' && dollarTag.MatchString(rest):
		tag := dollarTag.FindString(rest)
		return quoted, through(rest, len(tag), tag)
	case c == '\'' || c == '"' || strings.HasPrefix(rest, "E'") || strings.HasPrefix(rest, "e'"):
		return quoted, len(sqlString.FindString(rest))
	}
	n := max(1, len(rest)-len(strings.TrimLeftFunc(rest, isWordChar)))
	if strings.EqualFold(rest[:n], "begin") {
		n = max(n, len(functionBody.FindString(rest)))
	}
	return plain, n
}

func isWordChar(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

// through is the length of text up to and with the next end after from, or else all of it.
func through(text string, from int, end string) int {
	_, after, _ := strings.Cut(text[from:], end)
	return len(text) - len(after)
}

// commentLength allows for comments that nest.
func commentLength(rest string) int {
	for at, open := 0, 0; at+1 < len(rest); at++ {
		switch rest[at : at+2] {
		case "/*":
			at, open = at+1, open+1
		case "*/":
			if at, open = at+1, open-1; open == 0 {
				return at + 1
			}
		}
	}
	return len(rest)
}

func (d *draft) readSQL(text string) error {
	beside, err := tablesBeside(d.path)
	if err != nil {
		return err
	}
	for _, table := range beside {
		d.schema = append(d.schema, declaration{apply: func(s *schema) error { s.addOnce(table); return nil }})
	}
	for _, s := range sqlScript.split(text) {
		tree, err := parse.SQLStatement(s.text)
		if change := changeOf(tree); change != nil {
			d.schema = append(d.schema, declaration{lineOf(s.line), change})
		} else if err != nil || isQuery(tree) {
			d.addStatement(pb.Language_LANGUAGE_SQL, s, err)
		} else {
			d.notes.add("statements that are no queries and declare no table are passed over", d.path)
		}
	}
	return nil
}

// isQuery is true of all that has a plan, but for what a dump uses to fill a database.
func isQuery(tree *pg.Node) bool {
	if query := tree.GetSelectStmt(); len(query.GetTargetList()) == 1 && len(query.GetFromClause()) == 0 {
		function := parse.LastName(query.GetTargetList()[0].GetResTarget().GetVal().GetFuncCall().GetFuncname())
		return function != "set_config" && function != "setval"
	}
	switch tree.GetNode().(type) {
	case *pg.Node_SelectStmt, *pg.Node_UpdateStmt, *pg.Node_DeleteStmt, *pg.Node_MergeStmt, *pg.Node_ExplainStmt:
		return true
	}
	return len(tree.GetInsertStmt().GetSelectStmt().GetSelectStmt().GetFromClause()) > 0
}
