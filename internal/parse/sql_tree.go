package parse

import (
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// PrintSQL spells a statement as PostgreSQL would.
func PrintSQL(stmt *pg.SelectStmt) (string, error) {
	return deparseSQL(&pg.ParseResult{Version: treeVersion(), Stmts: []*pg.RawStmt{{Stmt: &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: stmt}}}}})
}

// treeVersion is what the printer wants a tree to be marked with.
var treeVersion = sync.OnceValue(func() int32 {
	empty, _ := parseSQL("") // an error would be the printer's too
	return empty.GetVersion()
})

// VisitSQL calls f for each message in a tree, and goes below those for which it
// returns true.
func VisitSQL(tree proto.Message, f func(proto.Message) bool) {
	if !f(tree) {
		return
	}
	tree.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.Message() == nil:
		case field.IsList():
			for i := range value.List().Len() {
				VisitSQL(value.List().Get(i).Message().Interface(), f)
			}
		default:
			VisitSQL(value.Message().Interface(), f)
		}
		return true
	})
}
