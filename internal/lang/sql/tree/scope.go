package tree

import "slices"

// A scope is the names that one query brings in, as the statement wrote them.
type scope struct {
	outer *scope
	ctes  []visibleCTE
	// columns are in the order of a star.
	columns []visible
	// nulled is set while grouping sets can make any column NULL.
	nulled bool
}

// A visible column is the bound value that table.name stands for.
type visible struct {
	table, name string
	value       *Expr
	// merged is set if USING has taken over its bare name.
	merged bool
}

// in reports whether the column can be reached through a table, or through none.
func (v visible) in(table string) bool {
	return table == "" && !v.merged || table != "" && table == v.table
}

type visibleCTE struct {
	name    string
	columns []string
	bound   *CTE
}

func (s *scope) cte(name string) visibleCTE {
	for ; s != nil; s = s.outer {
		if i := slices.IndexFunc(s.ctes, func(c visibleCTE) bool { return c.name == name }); i >= 0 {
			return s.ctes[i]
		}
	}
	return visibleCTE{}
}

func index(columns []visible, e *Expr) int {
	return slices.IndexFunc(columns, func(v visible) bool { return v.name == e.Name && v.in(e.Table) })
}

// find returns the column of this scope that e names, or nil.
func (s *scope) find(e *Expr) *Expr {
	if i := index(s.columns, e); i >= 0 {
		return s.columns[i].value.With(func(c *Expr) { c.NotNull = c.NotNull && !s.nulled })
	}
	return nil
}

// using merges the named columns of a join's two sides. It returns their equalities
// and the join's columns, or nil if one is missing. In an inner or a left join, a
// merged column has the value of the left one.
func using(names []string, left, right []visible) (on []*Expr, columns []visible) {
	for _, name := range names {
		l, r := index(left, Ref("", name)), index(right, Ref("", name))
		if l < 0 || r < 0 {
			return nil, nil
		}
		left[l].merged, right[r].merged = true, true
		on, columns = append(on, New(Infix, "=", new(*left[l].value), new(*right[r].value))), append(columns, visible{name: name, value: left[l].value})
	}
	return on, slices.Concat(columns, left, right)
}
