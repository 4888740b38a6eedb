package workload

import (
	"regexp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/planfuzz/planfuzz/internal/parse"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

var sqlScript = script{
	// A string stops at a line that ends a statement, so that an open quote spoils only its own.
	token: regexp.MustCompile(`;|--.*|/\*|\n[ \t]*\\.*|\A\\.*|(?i:\bCOPY\b.*\bFROM stdin;)|\$(?:[A-Za-z_]\w*)?\$|\w+\$[\w$]*|` +
		`(?is:\bBEGIN\s+ATOMIC\b.*?;\s*END\b)|` +
		`\b[eE]'(?:[^'\\\n]|\\.|'')*'|'(?:[^';]|;+[^';\n])*;*'|"[^"\n]*"`),
	extent: sqlExtent,
	parses: func(text string) bool { _, err := parse.SQLStatement(text); return err == nil },
}

// sqlExtent takes for comments psql's own commands, and the data of a dump.
func sqlExtent(token, rest string) (more int, comment bool) {
	through := func(end string) int {
		before, _, found := strings.Cut(rest, end)
		if found {
			return len(before) + len(end)
		}
		return len(rest)
	}
	switch token[0] {
	case '/':
		return commentLength(rest), true
	case '$':
		return through(token), false
	case 'C', 'c':
		if strings.HasSuffix(token, ";") {
			return through("\n\\."), true
		}
	case '-', '\n', '\\':
		return 0, true
	}
	return 0, false
}

// commentLength allows for comments that nest.
func commentLength(rest string) int {
	for at, open := 0, 1; at+1 < len(rest); at++ {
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
		d.schema = append(d.schema, func(s *schema) error { s.put(table); return nil })
	}
	for _, s := range sqlScript.split(text) {
		tree, err := parse.SQLStatement(s.text)
		if declare := declarationOf(tree); declare != nil {
			d.schema = append(d.schema, d.placed(declare, s.line))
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
