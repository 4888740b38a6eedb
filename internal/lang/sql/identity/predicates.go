package identity

import (
	"slices"
	"strconv"

	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// a = 1 OR a = 2
// a IN (1, 2)
func orAsList(_ *statement, e *tree.Expr) *tree.Expr {
	if e.Kind != tree.Or || !e.Args[0].Is(tree.Infix, "=") || !isColumn(e.Args[0].Args[0]) {
		return nil
	}
	list := tree.New(tree.InList, "", e.Args[0].Args[0])
	for _, term := range e.Args {
		if !term.Is(tree.Infix, "=") || !term.Args[0].Equal(list.Args[0]) || term.Args[1].Kind != tree.Constant {
			return nil
		}
		list.Args = append(list.Args, term.Args[1])
	}
	return comparesAlike(list)
}

// comparesAlike returns an IN list, unless its column may be a real. A list's constants
// take the column's type, where `=` would compare a real with them as doubles.
func comparesAlike(list *tree.Expr) *tree.Expr {
	exactInAReal := func(e *tree.Expr) bool {
		_, err := strconv.ParseInt(e.Name, 10, 24)
		return e.Kind == tree.Constant && (err == nil || e.Name[0] == '\'')
	}
	if kind := list.Args[0].Type; kind == pb.ColumnType_COLUMN_TYPE_FLOAT || kind == pb.ColumnType_COLUMN_TYPE_UNSPECIFIED && !every(list.Args[1:], exactInAReal) {
		return nil
	}
	return list
}

// a IN (1, 2)
// a = 1 OR a = 2
func listAsOr(_ *statement, e *tree.Expr) *tree.Expr {
	if e.Kind != tree.InList || !isColumn(e.Args[0]) || comparesAlike(e) == nil {
		return nil
	}
	var terms []*tree.Expr
	for _, value := range e.Args[1:] {
		terms = append(terms, equal(e.Args[0], value))
	}
	return tree.Joined(tree.Or, terms...)
}

// a BETWEEN 1 AND 2
// a >= 1 AND a <= 2
func betweenAsBounds(_ *statement, e *tree.Expr) *tree.Expr {
	if e.Kind != tree.Between {
		return nil
	}
	return tree.Joined(tree.And, tree.New(tree.Infix, ">=", e.Args[0], e.Args[1]), tree.New(tree.Infix, "<=", e.Args[0], e.Args[2]))
}

// NOT (p OR q)
// NOT p AND NOT q
func negationInwards(_ *statement, e *tree.Expr) *tree.Expr {
	if e.Kind != tree.Not || e.Args[0].Kind != tree.And && e.Args[0].Kind != tree.Or {
		return nil
	}
	dual := &tree.Expr{Kind: tree.And}
	if e.Args[0].Kind == tree.And {
		dual.Kind = tree.Or
	}
	for _, term := range e.Args[0].Args {
		dual.Args = append(dual.Args, not(term))
	}
	return dual
}

// p AND (q OR r)
// (p AND q) OR (p AND r)
func andOverOr(b *block) *tree.Query {
	simple := slices.DeleteFunc(slices.Clone(b.Where), func(e *tree.Expr) bool { return tree.HasSubquery(e) })
	at := slices.IndexFunc(simple, func(e *tree.Expr) bool { return e.Kind == tree.Or })
	if at < 0 || len(simple) < 2 {
		return nil
	}
	or, factor := simple[at], simple[(at+1)%len(simple)]
	spread := &tree.Expr{Kind: tree.Or}
	for _, term := range or.Args {
		spread.Args = append(spread.Args, tree.Joined(tree.And, factor, term))
	}
	return replaceCondition(replaceCondition(b.Query, factor), or, spread)
}

// a IS NULL, where a is NOT NULL
// false
func nullTestOfNotNull(_ *statement, e *tree.Expr) *tree.Expr {
	if !e.Is(tree.Postfix, tree.IsNull) && !e.Is(tree.Postfix, tree.IsNotNull) || !e.Args[0].NotNull {
		return nil
	}
	return tree.Const(strconv.FormatBool(e.Name == tree.IsNotNull))
}

// coalesce(a, 0), where a is NOT NULL
// a
func coalesceOfNotNull(s *statement, e *tree.Expr) *tree.Expr {
	if !e.Is(tree.Call, "coalesce") || !e.Args[0].NotNull || s.typed || !every(e.Args[1:], func(e *tree.Expr) bool { return e.Kind == tree.Constant }) {
		return nil
	}
	return e.Args[0]
}

// a IS NOT DISTINCT FROM b, where both are NOT NULL
// a = b
func notDistinctAsEqual(_ *statement, e *tree.Expr) *tree.Expr {
	present := func(e *tree.Expr) bool { return e.NotNull || e.Kind == tree.Constant && e.Name != "NULL" }
	if !e.Is(tree.Infix, tree.NotDistinct) || !every(e.Args, present) {
		return nil
	}
	return equal(e.Args[0], e.Args[1])
}

// a = b AND a < 10
// a = b AND a < 10 AND b < 10
//
// It is kept to integers, where a constant means the same beside either column.
func rangeAcrossJoin(b *block) *tree.Query {
	for _, pair := range equalities(b.Where) {
		if pair.column.Type != pb.ColumnType_COLUMN_TYPE_INTEGER || len(itemsIn(b.Query, pair.condition)) != 2 {
			continue
		}
		for _, e := range b.Where {
			isRange := e.Kind == tree.Between || e.Kind == tree.Infix && slices.Contains([]string{"<", "<=", ">", ">="}, e.Name)
			if !isRange || !e.Args[0].Equal(pair.column) || !every(e.Args[1:], func(e *tree.Expr) bool { return e.Kind == tree.Constant }) {
				continue
			}
			if implied := tree.New(e.Kind, e.Name, tree.Plus([]*tree.Expr{pair.value}, e.Args[1:]...)...); !slices.ContainsFunc(b.Where, implied.Equal) {
				return where(b.Query, implied)
			}
		}
	}
	return nil
}
