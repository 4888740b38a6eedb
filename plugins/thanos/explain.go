package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/storage"
	"github.com/thanos-io/promql-engine/engine"
	operator "github.com/thanos-io/promql-engine/execution/model"
	"github.com/thanos-io/promql-engine/logicalplan"
	"github.com/thanos-io/promql-engine/query"
	engstorage "github.com/thanos-io/promql-engine/storage"
	promstorage "github.com/thanos-io/promql-engine/storage/prometheus"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// explain evaluates e, and adds its queries' optimized logical plans to the reply's.
func (p *planner) explain(ctx context.Context, e expression, meter *meter, reply *pb.Reply) error {
	scanners, err := promstorage.NewPrometheusScanners(meter, &query.Options{}, nil)
	if err != nil {
		return err
	}
	spy := &spy{scanners, map[*parser.VectorSelector]string{}}
	if err := e.evaluate(ctx, engine.NewWithScanners(p.engineOptions(), spy), meter, reply.GetAnswers()); err != nil {
		return err
	}
	d := drawing{plan: reply.GetPlan(), asked: spy.asked, changed: p.optimizer.changed, fetches: meter.fetches, selects: map[string]uint32{}}
	for i, root := range untagged(p.optimizer.root) {
		reply.Plan.Roots[e.queries[i]] = d.node(root)
	}
	return nil
}

// untagged returns the queries of a posed expression, in order.
func untagged(root logicalplan.Node) (queries []logicalplan.Node) {
	logicalplan.Traverse(&root, func(node *logicalplan.Node) {
		if call, ok := (*node).(*logicalplan.FunctionCall); ok && call.Func.Name == "label_replace" {
			if label, _ := logicalplan.UnwrapString(call.Args[1]); label == tag {
				queries = append(queries, call.Args[0])
			}
		}
	})
	return queries
}

// A spy is the engine's own scanners, and notes which select each selector asks for.
type spy struct {
	engstorage.Scanners
	asked map[*parser.VectorSelector]string
}

func (s *spy) NewVectorSelector(
	ctx context.Context, opts *query.Options, hints storage.SelectHints, selector logicalplan.VectorSelector,
) (operator.VectorOperator, error) {
	return s.Scanners.NewVectorSelector(ctx, opts, s.note(selector.VectorSelector, hints), selector)
}

func (s *spy) NewMatrixSelector(
	ctx context.Context, opts *query.Options, hints storage.SelectHints, selector logicalplan.MatrixSelector, call logicalplan.FunctionCall,
) (operator.VectorOperator, error) {
	return s.Scanners.NewMatrixSelector(ctx, opts, s.note(selector.VectorSelector.VectorSelector, hints), selector, call)
}

func (s *spy) note(selector *parser.VectorSelector, hints storage.SelectHints) storage.SelectHints {
	hints.Grouping = slices.Clone(hints.Grouping) // the engine sorts it in place before it selects
	s.asked[selector] = spellSelect(selector.LabelMatchers, hints)
	return hints
}

// spellSelect spells all by which the engine tells one select from another.
func spellSelect(matchers []*labels.Matcher, hints storage.SelectHints) string {
	duration := func(ms int64) model.Duration { return model.Duration(time.Duration(ms) * time.Millisecond) }
	text := fmt.Sprintf("%s[%s]", spellMatchers(matchers), duration(hints.End+1-hints.Start))
	if offset := now().UnixMilli() - hints.End; offset != 0 {
		text += fmt.Sprint(" offset ", duration(offset))
	}
	if hints.Step != 0 {
		text += fmt.Sprint(" step ", duration(hints.Step))
	}
	if hints.Func == "label_replace" { // the tag's, if no function of the query is around it
		return text
	}
	return text + " for " + hints.Func + spellGrouping(hints.Grouping, !hints.By && len(hints.Grouping) > 0)
}

// spellMatchers keeps their order, which Prometheus's printer does not.
func spellMatchers(matchers []*labels.Matcher) string {
	texts := make([]string, len(matchers))
	for i, m := range matchers {
		texts[i] = m.String()
	}
	return "{" + strings.Join(texts, ", ") + "}"
}

func spellGrouping(keys []string, without bool) string {
	switch {
	case without:
		return " without (" + strings.Join(keys, ", ") + ")"
	case len(keys) > 0:
		return " by (" + strings.Join(keys, ", ") + ")"
	}
	return ""
}

// A drawing turns a logical plan into the protocol's. Selectors that share a select
// share its node.
type drawing struct {
	plan    *pb.Plan
	asked   map[*parser.VectorSelector]string
	changed map[*parser.VectorSelector][]string
	fetches []fetch
	selects map[string]uint32
}

func (d *drawing) add(node *pb.PlanNode) uint32 {
	d.plan.Nodes = append(d.plan.Nodes, node)
	return uint32(len(d.plan.GetNodes()) - 1)
}

func (d *drawing) node(node logicalplan.Node) uint32 {
	switch n := node.(type) {
	case *logicalplan.VectorSelector:
		return d.selector(n)
	case *logicalplan.MatrixSelector, *logicalplan.Parens, *logicalplan.CheckDuplicateLabels, *logicalplan.StepInvariantExpr:
		return d.node(*node.Children()[0])
	}
	drawn := &pb.PlanNode{Operator: string(node.Type()), Detail: detail(node)}
	for _, child := range node.Children() {
		drawn.Inputs = append(drawn.Inputs, d.node(*child))
	}
	return d.add(drawn)
}

func detail(node logicalplan.Node) string {
	switch n := node.(type) {
	case *logicalplan.Aggregation:
		return n.Op.String() + spellGrouping(n.Grouping, n.Without)
	case *logicalplan.FunctionCall:
		return n.Func.Name
	case *logicalplan.Unary:
		return n.Op.String()
	case *logicalplan.Subquery:
		return fmt.Sprintf("[%s:%s]", model.Duration(n.Range), model.Duration(n.Step))
	case *logicalplan.Binary:
		bare := *n
		bare.LHS, bare.RHS = &logicalplan.StringLiteral{}, &logicalplan.StringLiteral{}
		return strings.Trim(bare.String(), `" `)
	}
	return node.String()
}

func (d *drawing) selector(s *logicalplan.VectorSelector) uint32 {
	drawn := &pb.PlanNode{Operator: string(s.Type()), Rules: d.changed[s.VectorSelector], Inputs: []uint32{d.fetched(d.asked[s.VectorSelector])}}
	if len(s.Filters) > 0 {
		drawn.Detail = "filter " + spellMatchers(s.Filters)
	}
	return d.add(drawn)
}

func (d *drawing) fetched(asked string) uint32 {
	if index, ok := d.selects[asked]; ok {
		return index
	}
	var series, samples int
	for _, f := range d.fetches {
		if spellSelect(f.matchers, f.hints) == asked {
			series, samples = series+f.series, samples+f.samples
		}
	}
	d.selects[asked] = d.add(&pb.PlanNode{Operator: "select", Detail: fmt.Sprintf("%s, %d series", asked, series), Cost: float64(samples)})
	return d.selects[asked]
}
