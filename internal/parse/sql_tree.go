package parse

import (
	"reflect"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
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
func VisitSQL(tree proto.Message, f func(proto.Message) bool) { visit(reflect.ValueOf(tree), f) }

// visit walks the generated structs, which is quicker than protoreflect's Range, and
// in a fixed order.
func visit(v reflect.Value, f func(proto.Message) bool) {
	switch v.Kind() {
	case reflect.Interface: // a oneof
		visit(v.Elem(), f)
	case reflect.Slice:
		for i := range v.Len() {
			visit(v.Index(i), f)
		}
	case reflect.Pointer:
		if v.IsNil() {
			return
		}
		if m, ok := v.Interface().(proto.Message); !ok || f(m) {
			for fields, i := v.Elem(), 0; i < fields.NumField(); i++ {
				visit(fields.Field(i), f)
			}
		}
	default:
	}
}
