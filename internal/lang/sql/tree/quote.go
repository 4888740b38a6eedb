package tree

import (
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/planfuzz/planfuzz/internal/parse"
)

// identifiers remembers what the scanner said of each name.
var identifiers sync.Map

// Identifier quotes name unless it reads as itself without.
func Identifier(name string) string {
	if known, ok := identifiers.Load(name); ok {
		return known.(string)
	}
	spelled := Quote(name)
	if tokens, _ := parse.SQLTokens(name); len(tokens) == 1 && strings.Trim(name, "_abcdefghijklmnopqrstuvwxyz0123456789") == "" &&
		(tokens[0].GetToken() == pg.Token_IDENT || tokens[0].GetKeywordKind() == pg.KeywordKind_UNRESERVED_KEYWORD) {
		spelled = name
	}
	identifiers.Store(name, spelled)
	return spelled
}

// Quote spells name in double quotes.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Literal spells a value: bare if it is a number and numeric is set, else in quotes.
func Literal(value string, numeric bool) string {
	if numeric && value != "" && strings.Trim(value, "-.0123456789") == "" && !strings.Contains(value[1:], "-") {
		return value
	}
	return "'" + strings.ReplaceAll(value, "'", "''") + "'"
}
