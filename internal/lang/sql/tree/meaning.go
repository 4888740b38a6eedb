package tree

import (
	"slices"
	"strconv"
	"strings"
)

// A class is what a built-in function does with rows.
type class uint8

const (
	unknown class = iota
	// pure functions give one value for one row, and the same throughout a statement.
	pure
	aggregate
	// ranking functions give peers the same value.
	ranking
	// positional functions depend on the order among peers.
	positional
)

var classes = func() map[string]class {
	classes := map[string]class{}
	for c, names := range map[class]string{
		pure: `abs ceil ceiling floor round trunc sign sqrt power exp ln log mod div width_bucket coalesce lower upper length
			char_length octet_length btrim ltrim rtrim lpad rpad substr replace split_part strpos starts_with concat concat_ws
			initcap reverse md5 "left" "right" now date date_trunc date_part date_bin age to_char to_date to_timestamp make_date make_interval`,
		aggregate: `count sum avg min max stddev stddev_pop stddev_samp variance var_pop var_samp bool_and bool_or every
			percentile_cont percentile_disc`,
		ranking:    `rank dense_rank percent_rank cume_dist`,
		positional: `row_number ntile lag lead first_value last_value nth_value`,
	} {
		for name := range strings.FieldsSeq(names) {
			classes[name] = c
		}
	}
	return classes
}()

// IsAggregate reports whether e is a known aggregate, outside a window.
func IsAggregate(e *Expr) bool {
	return e.Kind == Call && e.Over == nil && classes[e.Name] == aggregate
}

// IsWindowed reports whether e is a call with OVER.
func IsWindowed(e *Expr) bool { return e.Over != nil }

// HasSubquery reports whether there is a subquery in list.
func HasSubquery(list ...*Expr) bool {
	return Find(func(e *Expr) bool { return e.Query != nil }, list...) != nil
}

// Outputs returns the expressions that are computed after any grouping.
func (q *Query) Outputs() []*Expr { return slices.Concat(q.Targets, q.Having, q.DistinctOn, q.Order) }

// Limited reports whether q returns only some of its rows.
func (q *Query) Limited() bool { return q.Limit != nil || q.Offset != nil || len(q.DistinctOn) > 0 }

// HasGroupingSets reports whether q groups in several ways at once.
func (q *Query) HasGroupingSets() bool {
	return slices.ContainsFunc(q.Group, func(e *Expr) bool { return e.Kind == GroupingSets })
}

// First returns the SELECT that names q's columns.
func (q *Query) First() *Query {
	for q.Op != "" {
		q = q.Left
	}
	return q
}

// HasOneAnswer reports whether every right plan gives the same rows.
func (q *Query) HasOneAnswer() bool {
	one := true
	edit := Edit{
		OnQuery: Visiting(func(q *Query) {
			one = one && q.Verbatim+q.Windows+q.Locking == "" && len(q.DistinctOn) == 0 && (!q.Limited() || q.ordersAll())
		}),
		OnItem: Visiting(func(item *Item) { one = one && item.Verbatim == "" }),
		OnExpr: Visiting(func(e *Expr) {
			switch e.Kind {
			case Call:
				one = one && classes[e.Name] != unknown && classes[e.Name] != positional
			case Window:
				one = one && !strings.HasPrefix(e.Name, "ROWS")
			case Template:
				one = one && e.Name != opaque && !strings.HasPrefix(e.Parts[0], "ARRAY")
			default:
			}
		}),
	}
	edit.Query(q)
	return one
}

// ordersAll reports whether rows that sort alike are alike.
func (q *Query) ordersAll() bool {
	for i, target := range q.First().Targets {
		sorts := func(by *Expr) bool {
			return by.Value().Equal(target.Value()) || by.Value().Is(Constant, strconv.Itoa(i+1)) || target.Kind == As && by.Value().Equal(Ref("", target.Name))
		}
		if target.Kind == Star || !slices.ContainsFunc(q.Order, sorts) {
			return false
		}
	}
	return true
}
