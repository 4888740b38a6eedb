package compose

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A link is some columns in scope, and those of a table that hold the same things.
type link struct {
	own    []column
	table  *pb.Source
	theirs []string
	// many is set if neither side is a key, so that a join could be huge.
	many bool
}

func (l link) want() want { return want{l.table, l.theirs, true} }

// conditions equates the link's own columns with theirs, which are among columns.
func (l link) conditions(columns []column) (equalities []*tree.Expr) {
	for i, other := range findAll(columns, l.table, l.theirs) {
		equalities = append(equalities, tree.New(tree.Infix, "=", other.Expr, l.own[i].Expr))
	}
	return equalities
}

// links lists the ways from some columns to a table.
func (c *composer) links(columns []column) (links []link) {
	var seen []*pb.Source
	for _, col := range columns {
		from := col.table
		if from == nil || slices.Contains(seen, from) {
			continue
		}
		seen = append(seen, from)
		add := func(own []string, to *pb.Source, theirs []string, many bool) {
			has := func(name string) bool { return lang.Named(to.GetColumns(), name) != nil }
			if found := findAll(columns, from, own); found != nil && len(own) == len(theirs) && allOf(theirs, has) {
				links = append(links, link{found, to, theirs, many})
			}
		}
		for _, to := range c.tables {
			between(from, to, add)
		}
	}
	return links
}

// between calls add for each way from one table to another.
func between(from, to *pb.Source, add func(own []string, to *pb.Source, theirs []string, many bool)) {
	for _, fk := range from.GetForeignKeys() {
		if fk.GetTable() == to.GetName() {
			add(fk.GetColumns(), to, fk.GetReferencedColumns(), false)
		}
		for _, sibling := range to.GetForeignKeys() {
			if sibling.GetTable() == fk.GetTable() && slices.Equal(sibling.GetReferencedColumns(), fk.GetReferencedColumns()) {
				add(fk.GetColumns(), to, sibling.GetColumns(), true)
			}
		}
	}
	for _, fk := range to.GetForeignKeys() {
		if fk.GetTable() == from.GetName() {
			add(fk.GetReferencedColumns(), to, fk.GetColumns(), false)
		}
	}
	if len(from.GetForeignKeys())+len(to.GetForeignKeys()) > 0 && from != to {
		return
	}
	// A table joins itself on its key. And where none are declared, a column with
	// the name and type of another table's key is as good as a foreign key.
	for _, key := range slices.Concat(from.GetKeys()[:min(1, len(from.GetKeys()))], to.GetKeys()[:min(1, len(to.GetKeys()))]) {
		alike := func(name string) bool {
			kind := lang.Named(from.GetColumns(), name).GetType()
			return kind == lang.Named(to.GetColumns(), name).GetType() && (from == to || kind != pb.ColumnType_COLUMN_TYPE_OTHER)
		}
		if allOf(key.GetColumns(), alike) {
			add(key.GetColumns(), to, key.GetColumns(), false)
		}
		if from == to {
			return
		}
	}
}

func allOf(names []string, is func(string) bool) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !is(name) })
}
