package promql

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/parse"
)

const nameLabel = "__name__"

// statistics is keyed by an aggregation, or a range function less "_over_time".
var statistics = map[string]lang.Statistic{
	"sum": lang.Sum, "count": lang.Count, "avg": lang.Average, "min": lang.Min, "max": lang.Max,
	"stddev": lang.Spread, "stdvar": lang.Spread, "quantile": lang.Quantile,
	"rate": lang.Rate, "increase": lang.Increase, "delta": lang.Delta, "last": lang.Latest,
	"topk": lang.TopK, "bottomk": lang.TopK, "group": lang.Other,
}

// A syntax is where a site is in its query.
type syntax struct {
	query    *query
	node     parser.Expr
	original lang.Site
	// These are the site's layers, from the outside in. Any may be missing.
	aggregate *parser.AggregateExpr
	call      *parser.Call
	selector  *parser.VectorSelector
	// input is what a site with no selector works on.
	input parser.Expr
	// around is the site of the subquery that this one is in, if it is in one.
	around *syntax
}

func (q *query) findSites(node parser.Node) {
	switch n := node.(type) {
	case *parser.SubqueryExpr, *parser.MatrixSelector:
		return // what is inside is evaluated at other times, and is reached only as Site.Under
	case *parser.Call:
		switch {
		case n.Func.Name == "absent" && isSelector(parse.Unparen(n.Args[0])):
			return // it needs no values, and makes its labels from the matchers as they are spelled
		case n.Func.Name == "info":
			q.findSites(n.Args[0]) // the other argument only looks like a selector
			return
		}
	}
	expr, _ := node.(parser.Expr)
	if s := (&syntax{query: q, node: expr}); s.read() {
		s.original.Syntax = s
		q.sites = append(q.sites, s.original)
		if s.input != nil {
			q.findSites(s.input)
		}
		return
	}
	for child := range parser.ChildrenIter(node) {
		q.findSites(child)
	}
}

// read fills in s, and reports whether its node is a site.
func (s *syntax) read() bool {
	site := &s.original
	switch e := s.node.(type) {
	case *parser.AggregateExpr:
		param, constant := parse.Number(e.Param)
		if site.Stat = statistics[e.Op.String()]; site.Stat == lang.None || e.Param != nil && !constant {
			return false
		}
		s.aggregate, site.Keys, site.Without = e, e.Grouping, e.Without
		if site.Stat == lang.TopK {
			s.input, site.K = e.Expr, int(param)
			return 1 <= param && param <= math.MaxInt32
		}
		if site.Inner = s.readSeries(parse.Unparen(e.Expr)); site.Inner == lang.None {
			s.input = e.Expr
		}
		site.Rank = param
		return true
	case *parser.Call:
		if e.Func.Name == "histogram_quantile" {
			rank, constant := parse.Number(e.Args[0])
			s.input, site.Stat, site.Rank = e.Args[1], lang.BucketQuantile, rank
			return constant
		}
		if subquery, ok := rangeOf(e).(*parser.SubqueryExpr); ok {
			s.readSubquery(e, subquery)
			return true
		}
	}
	site.Stat, site.PerSeries = s.readSeries(s.node), true
	return site.Stat != lang.None
}

// readSeries reads a selector, or a function of one's range that keeps its series
// apart. It returns the statistic of each series.
func (s *syntax) readSeries(expr parser.Expr) lang.Statistic {
	if selector, ok := expr.(*parser.VectorSelector); ok && s.readSelector(selector) {
		return lang.Latest
	}
	call, _ := expr.(*parser.Call)
	matrix, ok := rangeOf(call).(*parser.MatrixSelector)
	if !ok || !s.readSelector(matrix.VectorSelector.(*parser.VectorSelector)) {
		return lang.None
	}
	s.original.Window = matrix.Range
	return s.readCall(call)
}

// rangeOf returns the range of which a call takes a statistic for each series, if
// its other arguments are constants.
func rangeOf(call *parser.Call) (series parser.Expr) {
	if call == nil || call.Func.Name == "absent_over_time" {
		return nil
	}
	for _, arg := range call.Args {
		if arg.Type() == parser.ValueTypeMatrix {
			series = parse.Unparen(arg)
		} else if _, constant := parse.Number(arg); !constant {
			return nil
		}
	}
	return series
}

func (s *syntax) readCall(call *parser.Call) lang.Statistic {
	s.call = call
	s.original.Rank, _ = parse.Number(call.Args[0])
	return cmp.Or(statistics[strings.TrimSuffix(call.Func.Name, "_over_time")], lang.Other)
}

// readSubquery gives the site no window: a subquery has points, and no panes.
func (s *syntax) readSubquery(call *parser.Call, subquery *parser.SubqueryExpr) {
	site := &s.original
	if s.input, site.PerSeries, site.Stat = subquery, true, s.readCall(call); !site.Stat.Merges() {
		site.Stat = lang.Other
	}
	if under := (&syntax{query: s.query, node: parse.Unparen(subquery.Expr), around: s}); under.read() && under.selector != nil {
		under.original.Syntax, site.Under = under, &under.original
	}
}

func (s *syntax) readSelector(selector *parser.VectorSelector) bool {
	source := sourceOf(selector)
	if source == "" || selector.Anchored || selector.Smoothed {
		return false
	}
	s.selector, s.original.Source = selector, source
	for _, m := range selector.LabelMatchers {
		if m.Name != nameLabel {
			s.original.Filters = append(s.original.Filters, filterOf(m))
		}
	}
	return true
}

// sourceOf returns the one metric that a selector names, or "".
func sourceOf(selector *parser.VectorSelector) (name string) {
	for _, m := range selector.LabelMatchers {
		if m.Name != nameLabel {
			continue
		}
		if m.Type != labels.MatchEqual || m.Value == "" || name != "" {
			return ""
		}
		name = m.Value
	}
	return name
}

func filterOf(m *labels.Matcher) lang.Filter {
	f := lang.Filter{Label: m.Name, Text: m.String()}
	if f.Values = listed(m); f.Values == nil {
		f.Passes = m.Matches
	}
	if f.Values == nil && m.Type == labels.MatchRegexp {
		f.Examples = func() []string { return examples(m) }
	}
	return f
}

// listed returns the only values that m matches, or nil.
func listed(m *labels.Matcher) []string {
	switch m.Type {
	case labels.MatchEqual:
		return []string{m.Value}
	case labels.MatchRegexp:
		return slices.Compact(slices.Sorted(slices.Values(m.SetMatches())))
	default:
		return nil
	}
}
