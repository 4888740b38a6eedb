package identity

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// An equality is a condition that gives a column a value.
type equality struct{ condition, column, value *tree.Expr }

// equalities lists each `=` among conditions once for each side that is a column.
// It leaves out those between types, where distinct values can equal the same one.
func equalities(conditions []*tree.Expr) (list []equality) {
	for _, e := range conditions {
		for i := 0; i < 2 && e.Is(tree.Infix, "="); i++ {
			column, value := e.Args[i], e.Args[1-i]
			if isColumn(column) && (value.Kind == tree.Constant || isColumn(value) && sameType(column, value)) {
				list = append(list, equality{e, column, value})
			}
		}
	}
	return list
}

func sameType(a, b *tree.Expr) bool {
	return a.Type == b.Type && a.Type != pb.ColumnType_COLUMN_TYPE_UNSPECIFIED
}

// sortAlike reports whether a comparison means the same for both columns. A type in
// the facts does not tell a date from a timestamp, a real from a numeric, or one
// collation from another.
func sortAlike(a, b *tree.Expr) bool {
	return sameType(a, b) && (a.Type == pb.ColumnType_COLUMN_TYPE_INTEGER || a.Origin != nil && a.Origin == b.Origin)
}

// equalAlike is like sortAlike, for equality alone, which no collation changes.
func equalAlike(a, b *tree.Expr) bool {
	return sortAlike(a, b) || sameType(a, b) && (a.Type == pb.ColumnType_COLUMN_TYPE_STRING || a.Type == pb.ColumnType_COLUMN_TYPE_OTHER)
}

// keys lists the sets of columns that no two rows of an item share. A table's key
// allows for any number of rows with a NULL, unless total is asked for.
func (s *statement) keys(item *tree.Item, total bool) (keys [][]string) {
	for _, key := range item.Source.GetKeys() {
		nullable := func(c *pb.Column) bool { return slices.Contains(key.GetColumns(), c.GetName()) && !c.GetNotNull() }
		if !total || !slices.ContainsFunc(item.Source.GetColumns(), nullable) {
			keys = append(keys, key.GetColumns())
		}
	}
	q := item.Query
	if q == nil || item.Lateral || q.HasGroupingSets() {
		return keys
	}
	var all, grouped []string
	for _, target := range q.First().Targets {
		if all = append(all, target.Name); slices.ContainsFunc(q.Group, target.Value().Equal) {
			grouped = append(grouped, target.Name)
		}
	}
	if q.Distinct || q.Op == tree.Union || q.Op == tree.Intersect || q.Op == tree.Except {
		keys = append(keys, all)
	}
	if len(q.Group) > 0 && holds(values(q.Targets), q.Group) {
		keys = append(keys, grouped)
	}
	return keys
}

// holds reports whether list has each of wanted.
func holds(list, wanted []*tree.Expr) bool {
	return every(wanted, func(e *tree.Expr) bool { return slices.ContainsFunc(list, e.Equal) })
}

// keyAmong reports whether columns include one of an item's keys.
func (s *statement) keyAmong(item *tree.Item, total bool, columns []*tree.Expr) bool {
	return slices.ContainsFunc(s.keys(item, total), func(key []string) bool {
		return !slices.ContainsFunc(key, func(name string) bool { return !slices.ContainsFunc(columns, tree.Ref(item.Alias, name).Equal) })
	})
}

// matchesOne reports whether the ON of a LEFT JOIN gives each row at most one match.
func (s *statement) matchesOne(item *tree.Item) bool {
	var given []*tree.Expr
	for _, e := range equalities(item.On) {
		if e.value.Table != item.Alias {
			given = append(given, e.column)
		}
	}
	return s.keyAmong(item, false, given)
}

// identifies reports whether no two of the block's joined rows agree on all of known.
func (b *block) identifies(known []*tree.Expr) bool {
	var open []*tree.Item
	for _, item := range b.From {
		if item.Join != tree.Left {
			open = append(open, item)
		} else if !b.matchesOne(item) {
			return false
		}
	}
	// A column is settled if it is known, or is of an item whose row is, or of an outer query.
	known = slices.Clone(known)
	settled := func(e *tree.Expr) bool {
		i := slices.IndexFunc(b.From, func(item *tree.Item) bool { return item.Alias == e.Table })
		return i < 0 || slices.ContainsFunc(known, e.Equal) || b.From[i].Join != tree.Left && !slices.Contains(open, b.From[i])
	}
	pairs := equalities(b.Where)
	for before := -1; before != len(known)-len(open); {
		before = len(known) - len(open)
		for _, e := range pairs {
			if settled(e.value) && !settled(e.column) {
				known = append(known, e.column)
			}
		}
		open = slices.DeleteFunc(open, func(item *tree.Item) bool { return b.keyAmong(item, true, known) })
	}
	return len(open) == 0 && len(b.From) > 0
}

// along returns, for each of a parent's referenced columns, the equality among
// conditions by which one child refers to it along a foreign key. It is nil if there is none.
func along(parent *tree.Item, conditions []*tree.Expr) []equality {
	pairs := slices.DeleteFunc(equalities(conditions), func(e equality) bool { return e.column.Table != parent.Alias || e.value.Table == parent.Alias })
	for _, first := range pairs {
		for _, fk := range first.value.Source.GetForeignKeys() {
			if parent.Source == nil || fk.GetTable() != parent.Table {
				continue
			}
			if matched := matching(pairs, first.value.Table, fk.GetReferencedColumns(), fk.GetColumns()); matched != nil {
				return matched
			}
		}
	}
	return nil
}

// matching returns the equalities of each of columns with its partner in the
// aliased item, or nil if one is missing.
func matching(pairs []equality, alias string, columns, partners []string) (matched []equality) {
	for n, name := range columns {
		i := slices.IndexFunc(pairs, func(e equality) bool {
			return e.column.Name == name && n < len(partners) && e.value.Equal(tree.Ref(alias, partners[n]))
		})
		if i < 0 {
			return nil
		}
		matched = append(matched, pairs[i])
	}
	return matched
}

// present returns the conditions that are left of equalities that can fail only by a NULL.
func present(matched []equality) (conditions []*tree.Expr) {
	for _, e := range matched {
		if !e.value.NotNull {
			conditions = append(conditions, tree.New(tree.Postfix, tree.IsNotNull, e.value))
		}
	}
	return conditions
}

func conditionsOf(list []equality) (conditions []*tree.Expr) {
	for _, e := range list {
		conditions = append(conditions, e.condition)
	}
	return conditions
}
