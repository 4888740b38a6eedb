package tree

import (
	"slices"
	"strings"
)

// A class is what a built-in function does with rows.
type class uint8

const (
	unknown class = iota
	// pure functions give one value for one row, and the same throughout a statement.
	pure
	aggregate
	// collecting aggregates depend on the order of their rows.
	collecting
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
			initcap reverse md5 "left" "right" now date date_trunc date_part date_bin age to_char to_date to_timestamp make_date make_interval
			"substring" translate format regexp_replace to_number timezone cardinality array_length array_to_string string_to_array
			to_json to_jsonb json_build_object jsonb_build_object json_build_array jsonb_build_array`,
		aggregate: `count sum avg min max stddev stddev_pop stddev_samp variance var_pop var_samp bool_and bool_or every
			percentile_cont percentile_disc grouping`,
		collecting: `array_agg string_agg json_agg jsonb_agg json_object_agg jsonb_object_agg`,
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
	return e.Kind == Call && e.Over == nil && (classes[e.Name] == aggregate || classes[e.Name] == collecting)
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

// MayBeVolatile reports whether q has a part of unknown meaning, which might give
// another value each time.
func (q *Query) MayBeVolatile() (may bool) {
	look := Edit{
		OnQuery: Visiting(func(q *Query) { may = may || q.Verbatim+q.Windows+q.Locking != "" }),
		OnItem:  Visiting(func(item *Item) { may = may || item.Verbatim != "" }),
		OnExpr:  Visiting(func(e *Expr) { may = may || e.Kind == Call && classes[e.Name] == unknown || e.Is(Template, opaque) }),
	}
	look.Query(q)
	return may
}

// HasOneAnswer reports whether every right plan gives the same rows.
func (q *Query) HasOneAnswer() bool {
	ties := false
	look := Edit{
		OnQuery: Visiting(func(q *Query) { ties = ties || len(q.DistinctOn) > 0 || q.Limited() && !q.ordersAll() }),
		OnExpr:  Visiting(func(e *Expr) { ties = ties || showsOrder(e) }),
	}
	look.Query(q)
	return !ties && !q.MayBeVolatile()
}

func showsOrder(e *Expr) bool {
	return e.Kind == Call && (classes[e.Name] == positional || classes[e.Name] == collecting) ||
		e.Kind == Window && strings.HasPrefix(e.Name, "ROWS") || e.Is(Scalar, Array)
}

// ordersAll reports whether rows that sort alike are alike.
func (q *Query) ordersAll() bool {
	targets := q.First().Targets
	var names []string
	for _, target := range targets {
		names = append(names, outputName(target))
	}
	sorted := each(q.Order, func(by *Expr) *Expr {
		if at := position(by.Value(), names); at >= 0 { // an alias wins over a column of the input
			by = targets[at]
		}
		return by.Value()
	}, new(bool))
	return !slices.ContainsFunc(targets, func(target *Expr) bool {
		return target.Kind == Star || !slices.ContainsFunc(sorted, target.Value().Equal)
	})
}
