package sql

import (
	"maps"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
	"github.com/planfuzz/planfuzz/internal/parse"
)

// maxIdentifier is where PostgreSQL cuts a name short.
const maxIdentifier = 63

// names is every use and definition of a name in a statement.
type names struct {
	tables  []*pg.RangeVar
	columns []*pg.ColumnRef
	ctes    []string
	// defined holds aliases, and the columns of USING.
	defined     []string
	hasSubquery bool
}

func namesIn(node proto.Message) (n names) {
	define := func(names ...*pg.Node) {
		for _, name := range names {
			n.defined = append(n.defined, name.GetString_().GetSval())
		}
	}
	parse.VisitSQL(node, func(m proto.Message) bool {
		switch m := m.(type) {
		case *pg.ColumnRef:
			n.columns = append(n.columns, m)
			return false
		case *pg.A_Const, *pg.TypeName, *pg.String:
			return false
		case *pg.RangeVar:
			n.tables = append(n.tables, m)
		case *pg.SubLink:
			n.hasSubquery = true
		case *pg.ResTarget:
			n.defined = append(n.defined, m.GetName())
		case *pg.Alias:
			n.defined = append(n.defined, m.GetAliasname())
			define(m.GetColnames()...)
		case *pg.JoinExpr:
			define(m.GetUsingClause()...)
		case *pg.CommonTableExpr:
			n.ctes, n.defined = append(n.ctes, m.GetCtename()), append(n.defined, m.GetCtename())
			define(m.GetAliascolnames()...)
		}
		return true
	})
	return n
}

// Reads credits every table with every column, for lack of name resolution.
func (q *query) Reads() (reads []lang.Read) {
	var mentions []lang.Mention
	for _, ref := range q.names.columns {
		if name := parse.LastName(ref.GetFields()); name != "" && !slices.Contains(q.names.defined, name) {
			mentions = append(mentions, lang.Mention{Label: name})
		}
	}
	for _, table := range q.names.tables {
		if !slices.Contains(q.names.ctes, table.GetRelname()) {
			reads = append(reads, lang.Read{Source: table.GetRelname(), Labels: mentions})
		}
	}
	return reads
}

func (q *query) Rename(to lang.Renaming) (string, bool) {
	if len(q.names.tables) == 0 || slices.ContainsFunc(q.names.defined, func(name string) bool { return to.Sources[name]+to.Labels[name] != "" }) {
		return "", false
	}
	changed := map[int]string{}
	for _, table := range q.names.tables {
		at := q.tokenAt(table.GetLocation())
		for q.kind(at+1) == pg.Token_ASCII_46 {
			at += 2
		}
		changed[at] = to.Sources[table.GetRelname()]
	}
	for _, ref := range q.names.columns {
		fields := ref.GetFields()
		last := q.tokenAt(ref.GetLocation()) + 2*(len(fields)-1)
		if changed[last] = to.Labels[parse.LastName(fields)]; len(fields) > 1 {
			changed[last-2] = to.Sources[parse.LastName(fields[:len(fields)-1])]
		}
	}
	var b strings.Builder
	var done int32
	for _, at := range slices.Sorted(maps.Keys(changed)) {
		name, start := changed[at], q.tokens[at].GetStart()
		switch {
		case len(name) > maxIdentifier:
			return "", false
		case name == "":
			continue
		case q.text[q.tokens[at].GetEnd()-1] == '"': // quotes may be all that parts it from its neighbours
			name = tree.Quote(name)
		default:
			name = tree.Identifier(name)
		}
		b.WriteString(q.text[done:start] + name)
		done = q.tokens[at].GetEnd()
	}
	return b.String() + q.text[done:], true
}
