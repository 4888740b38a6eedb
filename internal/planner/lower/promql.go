package lower

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/schema"

	"github.com/planfuzz/planfuzz/internal/parse"
	"github.com/planfuzz/planfuzz/internal/planner/algebra"
)

// subqueryStep is Prometheus's default evaluation interval.
const subqueryStep = time.Minute

func lowerPromQL(text string) (*Query, error) {
	tree, err := parse.PromQL(text)
	if err != nil {
		return nil, err
	}
	return &Query{Expr: moment{}.lower(tree)}, nil
}

// A moment is when an expression is evaluated, given the subqueries around it.
type moment struct {
	offset time.Duration
	anchor string
}

func (m moment) shift(offset time.Duration, timestamp *int64, startOrEnd parser.ItemType) moment {
	switch {
	case timestamp != nil:
		m = moment{anchor: fmt.Sprint("@", *timestamp)}
	case startOrEnd != 0:
		m = moment{anchor: "@" + startOrEnd.String()}
	}
	m.offset += offset
	return m
}

func (m moment) lower(expr parser.Expr) *algebra.Expr {
	switch e := parse.Unparen(expr).(type) {
	case *parser.VectorSelector:
		return m.summarize(e, 0, algebra.Measure{State: algebra.Endpoints, Name: algebra.Latest})
	case *parser.MatrixSelector, *parser.SubqueryExpr:
		return m.overTime(e, algebra.Measure{State: algebra.Opaque, Name: "samples"})
	case *parser.Call:
		return m.call(e)
	case *parser.AggregateExpr:
		return m.aggregate(e)
	case *parser.BinaryExpr:
		return m.binary(e)
	case *parser.UnaryExpr:
		return algebra.Apply(algebra.Step{Name: "sign " + e.Op.String(), Tolerant: true}, m.lower(e.Expr))
	default:
		return algebra.Apply(algebra.Step{Name: constantText(e), Shape: algebra.OneRow})
	}
}

func constantText(expr parser.Expr) string {
	if n, ok := parse.Number(expr); ok {
		return strconv.FormatFloat(n, 'g', -1, 64)
	}
	return expr.String()
}

// operands lowers the arguments that vary, and spells the constant ones.
func (m moment) operands(args ...parser.Expr) (inputs []*algebra.Expr, spelling []string) {
	var scalars []*algebra.Expr
	for _, arg := range args {
		_, constant := parse.Number(arg)
		switch arg := parse.Unparen(arg); {
		case constant || arg.Type() == parser.ValueTypeString:
			spelling = append(spelling, constantText(arg))
		case arg.Type() == parser.ValueTypeScalar:
			scalars, spelling = append(scalars, m.lower(arg)), append(spelling, "scalar")
		default:
			inputs, spelling = append(inputs, m.lower(arg)), append(spelling, "_")
		}
	}
	return append(inputs, scalars...), spelling // a step's shape follows its first input
}

func (m moment) summarize(vs *parser.VectorSelector, window time.Duration, stat algebra.Measure) *algebra.Expr {
	m = m.shift(vs.OriginalOffset, vs.Timestamp, vs.StartOrEnd)
	scan := algebra.Scan{Window: millis(window), Offset: millis(m.offset), Residual: m.anchor, Anchored: m.anchor != ""}
	if vs.Anchored || vs.Smoothed {
		scan.Residual += fmt.Sprintf(" anchored=%t smoothed=%t", vs.Anchored, vs.Smoothed)
	}
	for _, matcher := range vs.LabelMatchers {
		if matcher.Name == "__name__" && matcher.Type == labels.MatchEqual && scan.Source == "" {
			scan.Source = matcher.Value
		} else {
			scan.Selection = narrow(scan.Selection, matcher)
		}
	}
	return algebra.Summarize(scan, algebra.AllKeys(), stat)
}

func millis(d time.Duration) algebra.Millis { return algebra.Millis(d.Milliseconds()) }

func narrow(sel algebra.Selection, m *labels.Matcher) algebra.Selection {
	values := []string{m.Value}
	if m.Type == labels.MatchRegexp || m.Type == labels.MatchNotRegexp {
		values = m.SetMatches()
	}
	switch {
	case m.Type == labels.MatchRegexp && m.Value == ".*":
		return sel
	case m.Type == labels.MatchRegexp && m.Value == ".+":
		return sel.And(algebra.NoneOf(m.Name, ""))
	case len(values) == 0:
		return sel.And(algebra.Passing(m.Name, algebra.Test{Text: m.Type.String() + strconv.Quote(m.Value), Passes: m.Matches}))
	case m.Type == labels.MatchEqual || m.Type == labels.MatchRegexp:
		return sel.And(algebra.OneOf(m.Name, values...))
	}
	return sel.And(algebra.NoneOf(m.Name, values...))
}

// overTime lowers a statistic of a range selector or of a subquery.
func (m moment) overTime(arg parser.Expr, stat algebra.Measure) *algebra.Expr {
	if matrix, ok := arg.(*parser.MatrixSelector); ok {
		return m.summarize(matrix.VectorSelector.(*parser.VectorSelector), matrix.Range, stat)
	}
	sub := arg.(*parser.SubqueryExpr)
	// The offset moves to the scans, so the steps move the other way to stay put.
	m = m.shift(sub.OriginalOffset, sub.Timestamp, sub.StartOrEnd)
	step := millis(cmp.Or(sub.Step.Truncate(time.Millisecond), subqueryStep))
	sweep := algebra.Sweep{Step: step, Span: millis(sub.Range), Aligned: true, Phase: (millis(m.offset)%step + step) % step}
	return algebra.OverTime(m.lower(sub.Expr), sweep, stat)
}

func (m moment) call(call *parser.Call) *algebra.Expr {
	for i, arg := range call.Args {
		if arg.Type() == parser.ValueTypeMatrix {
			return m.rangeFunction(call, i)
		}
	}
	name := call.Func.Name
	inputs, spelling := m.operands(call.Args...)
	step := algebra.Step{Name: name + "(" + strings.Join(spelling, ", ") + ")"}
	if m != (moment{}) && (len(call.Args) == 0 || name == "timestamp") { // it reads the clock, which no scan's offset moves
		step.Name += fmt.Sprint(" offset ", m.offset, m.anchor)
	}
	switch name {
	case "absent":
		return absent(call, inputs[0])
	case "start", "end", "range", "step":
		step.Anchored = true
	case "scalar", "vector":
		step.Shape, step.Tolerant = algebra.OneRow, true
	case "histogram_quantile", "histogram_quantiles", "histogram_fraction":
		step.Drops = algebra.Names{"le"}
	case "abs", "clamp", "clamp_max", "clamp_min", "label_join", "label_replace", "sort", "sort_desc":
		step.Tolerant = true
	}
	return algebra.Apply(step, inputs...)
}

// absent takes its answer's labels from its argument, if that is a selector.
func absent(call *parser.Call, present *algebra.Expr) *algebra.Expr {
	of := "_"
	switch arg := parse.Unparen(call.Args[0]).(type) {
	case *parser.VectorSelector, *parser.MatrixSelector:
		of = arg.String()
	}
	return algebra.Apply(algebra.Step{Name: call.Func.Name + "(" + of + ")", Shape: algebra.OneRow}, present)
}

// rangeFunction lowers a call whose argument at index matrix is a range.
func (m moment) rangeFunction(call *parser.Call, matrix int) *algebra.Expr {
	name, arg := strings.TrimSuffix(call.Func.Name, "_over_time"), parse.Unparen(call.Args[matrix])
	switch name {
	case "absent":
		return absent(call, m.overTime(arg, algebra.Measure{Name: "present"}))
	case algebra.Rate, algebra.Increase, "delta", "first", "last":
		return m.overTime(arg, algebra.Measure{State: algebra.Endpoints, Name: name})
	case algebra.Sum, algebra.Count, algebra.Average, algebra.Min, algebra.Max, "stddev", "stdvar", "present":
		return m.overTime(arg, algebra.Measure{Name: name})
	}
	if rank, ok := parse.Number(call.Args[0]); ok && name == algebra.Quantile {
		return m.overTime(arg, algebra.Measure{State: algebra.Ranks, Name: name, Rank: rank})
	}
	scalars, spelling := m.operands(append(call.Args[:matrix:matrix], call.Args[matrix+1:]...)...)
	name = call.Func.Name + "(" + strings.Join(spelling, ", ") + ")"
	if len(scalars) == 0 {
		return m.overTime(arg, algebra.Measure{State: algebra.Opaque, Name: name})
	}
	// The state must serve any value that the scalars may have.
	return algebra.Apply(algebra.Step{Name: name}, append([]*algebra.Expr{m.lower(arg)}, scalars...)...)
}

func (m moment) aggregate(agg *parser.AggregateExpr) *algebra.Expr {
	name, keys := agg.Op.String(), algebra.Keys{Labels: algebra.NewNames(agg.Grouping...), Without: agg.Without}
	param, constant := parse.Number(agg.Param)
	stat := algebra.Measure{Name: name}
	switch {
	case constant && (agg.Op == parser.TOPK || agg.Op == parser.BOTTOMK) && param >= 1:
		return algebra.TopK(m.lower(agg.Expr), keys, name, int(min(param, math.MaxInt32)))
	case constant && agg.Op == parser.QUANTILE:
		stat.State, stat.Rank = algebra.Ranks, param
		fallthrough
	case agg.Param == nil:
		input := m.lower(agg.Expr)
		if input.Op == algebra.OpSummarize && input.Scan.Source == "" && (agg.Without || input.Scan.Window > 0) {
			keys = keys.Drop("__name__") // as `without` and range functions do
		}
		return algebra.Aggregate(input, keys, stat)
	}
	inputs, spelling := m.operands(agg.Param, agg.Expr)
	return algebra.Apply(algebra.Step{Name: fmt.Sprintf("%s %s (%s)", name, keys, strings.Join(spelling, ", "))}, inputs...)
}

func (m moment) binary(bin *parser.BinaryExpr) *algebra.Expr {
	if turned := turnedComparisons[bin.Op]; turned != 0 && bin.LHS.Type() == parser.ValueTypeScalar && bin.RHS.Type() == parser.ValueTypeVector {
		bin = &parser.BinaryExpr{Op: turned, LHS: bin.RHS, RHS: bin.LHS, ReturnBool: bin.ReturnBool}
	}
	inputs, spelling := m.operands(bin.LHS, bin.RHS)
	if known := quotient(bin, inputs); known != nil {
		return known
	}
	step := algebra.Step{Tolerant: true}
	operator := bin.Op.String()
	if bin.ReturnBool {
		operator += " bool"
	}
	matching := bin.VectorMatching
	step.Commutative = bin.Op == parser.ADD || bin.Op == parser.MUL
	if matching != nil {
		sorted := *matching
		sorted.MatchingLabels, sorted.Include = algebra.NewNames(matching.MatchingLabels...), algebra.NewNames(matching.Include...)
		operator = (&parser.BinaryExpr{Op: bin.Op, ReturnBool: bin.ReturnBool, VectorMatching: &sorted}).ShortString()
		step.Commutative = step.Commutative && matching.Card == parser.CardOneToOne && matching.FillValues == parser.VectorMatchFillValues{}
	}
	if step.Commutative && spelling[0] < spelling[1] {
		spelling[0], spelling[1] = spelling[1], spelling[0]
	}
	step.Name = spelling[0] + " " + operator + " " + spelling[1]
	switch {
	case matching == nil:
		step.Commutative = step.Commutative && spelling[0] == spelling[1] // else the vector must stay first
	case bin.Op == parser.LOR:
		step.Shape = algebra.AsAllInputs
	case matching.Card == parser.CardOneToOne:
		step.Shape = algebra.AsSmallestInput
	case matching.Card == parser.CardOneToMany:
		inputs[0], inputs[1] = inputs[1], inputs[0]
	}
	return algebra.Apply(step, inputs...)
}

var turnedComparisons = map[parser.ItemType]parser.ItemType{
	parser.GTR: parser.LSS, parser.LSS: parser.GTR, parser.GTE: parser.LTE, parser.LTE: parser.GTE, parser.EQLC: parser.EQLC, parser.NEQ: parser.NEQ,
}

// quotient returns the rate that an increase over its window is, or the average
// that a sum over a count is, or else nil.
func quotient(bin *parser.BinaryExpr, inputs []*algebra.Expr) *algebra.Expr {
	if bin.Op != parser.DIV || len(inputs) == 0 {
		return nil
	}
	top := inputs[0]
	if divisor, constant := parse.Number(bin.RHS); constant {
		if top.Op == algebra.OpSummarize && top.Stat.Name == algebra.Increase && divisor == top.Scan.Window.Seconds() {
			return algebra.Summarize(top.Scan, top.Keys, algebra.Measure{State: algebra.Endpoints, Name: algebra.Rate})
		}
		return nil
	}
	if top.Op != algebra.OpAggregate || top.Stat.Name != algebra.Sum || bin.VectorMatching == nil || bin.ShortString() != "/" {
		return nil
	}
	if !top.Keys.Without && slices.ContainsFunc(top.Keys.Labels, schema.IsMetadataLabel) {
		return nil // dividing drops the name, type and unit
	}
	if inputs[1].ID != algebra.Aggregate(top.Inputs[0], top.Keys, algebra.Measure{Name: algebra.Count}).ID {
		return nil
	}
	return algebra.Aggregate(top.Inputs[0], top.Keys, algebra.Measure{Name: algebra.Average})
}
