package proof

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/util/annotations"

	"github.com/planfuzz/planfuzz/internal/parse"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

const nameLabel = "__name__"

// prometheus is Prometheus's engine over series in memory.
type prometheus struct {
	t      *testing.T
	parser parser.Parser
	engine *promql.Engine
	series []promql.Series
}

func newPrometheus(t *testing.T) *prometheus {
	p := parser.NewParser(parser.Options{EnableExperimentalFunctions: true, EnableBinopFillModifiers: true})
	return &prometheus{t: t, parser: p, engine: promql.NewEngine(promql.EngineOpts{
		MaxSamples: 1e7, Timeout: time.Minute, Parser: p, EnableAtModifier: true, EnableNegativeOffset: true,
		NoStepSubqueryIntervalFn: func(int64) int64 { return time.Minute.Milliseconds() },
	})}
}

func (*prometheus) language() pb.Language { return pb.Language_LANGUAGE_PROMQL }

func (p *prometheus) load(r *rand.Rand, sources []*pb.Source) {
	p.series = nil
	for _, source := range sources {
		p.series = append(p.series, randomSeries(r, source)...)
	}
}

func (p *prometheus) match(_ bool, _ *storage.SelectHints, matchers ...*labels.Matcher) storage.SeriesSet {
	set := &seriesSet{}
	for _, s := range p.series {
		if !slices.ContainsFunc(matchers, func(m *labels.Matcher) bool { return !m.Matches(s.Metric.Get(m.Name)) }) {
			set.rest = append(set.rest, s)
		}
	}
	return set
}

type seriesSet struct {
	current promql.Series
	rest    []promql.Series
}

func (s *seriesSet) Next() bool {
	if len(s.rest) == 0 {
		return false
	}
	s.current, s.rest = s.rest[0], s.rest[1:]
	return true
}

func (s *seriesSet) At() storage.Series              { return promql.NewStorageSeries(s.current) }
func (*seriesSet) Err() error                        { return nil }
func (*seriesSet) Warnings() annotations.Annotations { return nil }

func (p *prometheus) evaluate(text string, at time.Time) []promql.Series {
	all, err := p.try(text, at)
	if err != nil {
		p.t.Fatalf("running %s: %v", text, err)
	}
	return all
}

// try returns the query's series, without their names.
func (p *prometheus) try(text string, at time.Time) (all []promql.Series, err error) {
	data := &storage.MockQueryable{MockQuerier: &storage.MockQuerier{SelectMockFunction: p.match}}
	query, err := p.engine.NewInstantQuery(p.t.Context(), data, nil, text, at)
	if err != nil {
		return nil, err
	}
	defer query.Close()
	result := query.Exec(p.t.Context())
	switch value := result.Value.(type) {
	case promql.Scalar:
		all = append(all, promql.Series{Floats: []promql.FPoint{{T: value.T, F: value.V}}})
	case promql.Vector:
		for _, s := range value {
			all = append(all, promql.Series{Metric: drop(s.Metric, nameLabel), Floats: []promql.FPoint{{T: s.T, F: s.F}}})
		}
	case promql.Matrix:
		for _, s := range value {
			all = append(all, promql.Series{Metric: drop(s.Metric, nameLabel), Floats: slices.Clone(s.Floats)})
		}
	}
	return all, result.Err
}

func drop(set labels.Labels, names ...string) labels.Labels {
	return labels.NewBuilder(set).Del(names...).Labels()
}

func (p *prometheus) run(query string, at time.Time) (a answer) {
	for _, s := range p.evaluate(query, at) {
		a = append(a, row{s.Metric, []number{some(s.Floats[0].F)}})
	}
	return a
}

func (p *prometheus) parse(text string) parser.Expr {
	expr, err := p.parser.ParseExpr(text)
	if err != nil {
		p.t.Fatalf("parsing %s: %v", text, err)
	}
	return expr
}

// A layer is an aggregation or a function, and what it is applied to.
type layer struct {
	statistic
	operand parser.Expr
	// group maps the labels of the operand to those of the result.
	group func(labels.Labels) labels.Labels
}

func (p *prometheus) layer(expr parser.Expr) layer {
	switch e := expr.(type) {
	case *parser.AggregateExpr:
		return layer{statistic{e.Op.String(), constant(e.Param)}, e.Expr, func(set labels.Labels) labels.Labels {
			return set.MatchLabels(!e.Without, e.Grouping...)
		}}
	case *parser.Call:
		s := statistic{strings.TrimSuffix(e.Func.Name, "_over_time"), constant(e.Args[0])}
		return layer{s, e.Args[len(e.Args)-1], func(set labels.Labels) labels.Labels {
			if s.name == "histogram_quantile" {
				return drop(set, "le")
			}
			return set
		}}
	}
	p.t.Fatalf("%s is no aggregation and no function", expr)
	return layer{}
}

func constant(expr parser.Expr) float64 {
	n, _ := parse.Number(expr)
	return n
}

// overTime returns the site's range function and its range, which is nil if it has none.
func (p *prometheus) overTime(site string) (statistic, *parser.MatrixSelector) {
	l := p.layer(p.parse(site))
	if call, ok := l.operand.(*parser.Call); ok && len(call.Args) > 0 {
		l = p.layer(call)
	}
	matrix, _ := l.operand.(*parser.MatrixSelector)
	return l.statistic, matrix
}

func (p *prometheus) aggregation(site string) aggregation {
	top := p.layer(p.parse(site))
	a := aggregation{outer: top.statistic}
	if function, matrix := p.overTime(site); matrix != nil {
		a.window = matrix.Range
		if top.operand.Type() != parser.ValueTypeMatrix {
			a.inner = function
		}
	}
	return a
}

func (p *prometheus) values(site string, at time.Time) []observation {
	top := p.layer(p.parse(site))
	return p.observe(top, top.operand, at)
}

func (p *prometheus) samples(site string, at time.Time) []observation {
	_, matrix := p.overTime(site)
	return p.observe(p.layer(p.parse(site)), matrix, at)
}

func (p *prometheus) observe(top layer, expr parser.Expr, at time.Time) (all []observation) {
	end := at
	if matrix, ok := expr.(*parser.MatrixSelector); ok {
		end = at.Add(-matrix.VectorSelector.(*parser.VectorSelector).OriginalOffset)
	}
	for _, s := range p.evaluate(expr.String(), at) {
		group := top.group(s.Metric)
		for _, point := range s.Floats {
			all = append(all, observation{group, s.Metric, end.Sub(time.UnixMilli(point.T)), some(point.F)})
		}
	}
	return all
}

func (p *prometheus) ranking(query string) (by ranking, ranked bool) {
	parser.Inspect(p.parse(query), func(node parser.Node, _ []parser.Node) error {
		if e, ok := node.(*parser.AggregateExpr); ok && !ranked && (e.Op == parser.TOPK || e.Op == parser.BOTTOMK) {
			by, ranked = ranking{ascending: e.Op == parser.BOTTOMK, grouping: e.Grouping, without: e.Without}, true
		}
		return nil
	})
	return by, ranked
}

func (p *prometheus) outermost(query string) operator {
	switch e := p.parse(query).(type) {
	case *parser.AggregateExpr:
		if e.Op == parser.TOPK {
			return operator{kind: pb.Operator_OPERATOR_TOP_K, constant: constant(e.Param)}
		}
		return operator{kind: pb.Operator_OPERATOR_AGGREGATE, name: e.Op.String()}
	case *parser.BinaryExpr:
		if e.Op.IsComparisonOperator() {
			return operator{pb.Operator_OPERATOR_COMPARISON, e.Op.String(), constant(e.RHS)}
		}
		return operator{pb.Operator_OPERATOR_ARITHMETIC, e.Op.String(), constant(e.RHS)}
	}
	return operator{}
}
