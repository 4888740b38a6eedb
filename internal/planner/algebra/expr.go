package algebra

import (
	"bytes"
	"slices"
)

// An Op is one of the algebra's operators.
type Op uint8

// The operators; see the package's documentation.
const (
	OpSummarize Op = iota
	OpAggregate
	OpTopK
	OpStep
)

// An Expr is an operator and its inputs.
type Expr struct {
	Op     Op
	Inputs []*Expr
	Scan   Scan    // OpSummarize
	Keys   Keys    // all but OpStep
	Stat   Measure // OpSummarize and OpAggregate
	K      int     // OpTopK
	Step   Step    // OpStep, and the Name of an OpTopK's order

	ID ID
	// ResultID is ID but for K: results that can be read from one another.
	ResultID ID
	// StateID is the same for states that differ only in selection and keys. A
	// top-k has one only if it RanksTotals, and then nothing but the window may differ.
	StateID ID
	// RowsID is the same for scans that differ only in selection and window.
	RowsID ID
	// Unscaled is set on an aggregate of increases: the same aggregate of rates,
	// whose state answers it too.
	Unscaled *Expr
	// Anchored is set if the value at one time depends on when a range starts or ends.
	Anchored bool
	// Reads is set if it reads any source.
	Reads bool
	// Height is the length of the longest path to a leaf.
	Height int

	unselected ID  // ID but for the selection
	estimators int // how many of this operator and its inputs can use an error allowance
}

// A Scan is the raw data of one evaluation.
type Scan struct {
	Source    string
	Selection Selection
	// A zero Window reads a metric's latest samples, or all of a table.
	Window, Offset Millis
	// Table is false for a metric.
	Table bool
	// Residual spells conditions that no Selection can, such as one on two
	// columns. Scans with different residuals share nothing.
	Residual string
	// Anchored means a fixed time, which no chain of recent panes holds.
	Anchored bool
}

// A Step is work that the planner prices but does not look into.
type Step struct {
	// Name spells the operator with all its constants and modifiers.
	Name  string
	Shape Shape
	// Drops lists labels that the step aggregates away.
	Drops Names
	// Tolerant steps can work on estimates. Others need exact inputs.
	Tolerant bool
	// Commutative steps give the same answer for any order of inputs.
	Commutative bool
	// Anchored steps read the bounds of the query's range.
	Anchored bool
	// Sweep is set if the step reads its first input through a subquery. Over is then
	// the statistic that it takes of each series.
	Sweep Sweep
	Over  Measure
}

// A Shape says how many rows a step returns.
type Shape uint8

// The shapes.
const (
	AsFirstInput Shape = iota
	AsSmallestInput
	AsAllInputs
	OneRow
)

// Summarize returns one statistic of raw data for each group.
func Summarize(scan Scan, keys Keys, stat Measure) *Expr {
	e := &Expr{Op: OpSummarize, Scan: scan, Keys: keys, Stat: stat}
	d := make(identity, 0, 256)
	e.RowsID = d.text(scan.Source).flag(scan.Table).flag(scan.Window == 0).number(int64(scan.Offset)).text(scan.Residual).sum()
	e.StateID = d.id(e.RowsID).state(stat).sum()
	e.unselected = d.id(e.StateID).number(int64(scan.Window)).keys(keys).measure(stat).sum()
	return e.finish(d.id(e.unselected).selection(scan.Selection))
}

// Aggregate returns one statistic of input's values for each group.
func Aggregate(input *Expr, keys Keys, stat Measure) *Expr {
	e := &Expr{Op: OpAggregate, Inputs: []*Expr{input}, Keys: keys, Stat: stat}
	d := make(identity, 0, 256)
	values := input.ID
	if input.Op == OpSummarize {
		values = input.unselected
	}
	e.StateID = d.id(values).state(stat).sum()
	if input.Op == OpSummarize && input.Stat.Name == Increase && stat.State != Opaque {
		e.Unscaled = Aggregate(Summarize(input.Scan, input.Keys, Measure{State: Endpoints, Name: Rate}), keys, stat)
	}
	return e.finish(d.id(input.ID).keys(keys).measure(stat))
}

// TopK returns the first k rows of each group of input, in the named order.
func TopK(input *Expr, keys Keys, order string, k int) *Expr {
	e := &Expr{Op: OpTopK, Inputs: []*Expr{input}, Keys: keys, K: k, Step: Step{Name: order, Tolerant: true}}
	d := make(identity, 0, 256)
	if e.RanksTotals() {
		raw := input.Raw()
		e.StateID = d.id(raw.StateID).measure(raw.Stat).selection(raw.Scan.Selection).keys(input.Keys).number(int64(input.Op)).sum()
		e.estimators++
	}
	e.finish(d.id(input.ID).keys(keys).text(order))
	e.ID = make(identity, 0, 32).id(e.ResultID).number(int64(k)).sum()
	return e
}

// Apply returns step's result on inputs.
func Apply(step Step, inputs ...*Expr) *Expr {
	if step.Commutative {
		inputs = slices.SortedFunc(slices.Values(inputs), func(a, b *Expr) int { return bytes.Compare(a.ID[:], b.ID[:]) })
	}
	e := &Expr{Op: OpStep, Inputs: inputs, Step: step}
	d := make(identity, 0, 256).text(step.Name).number(int64(step.Sweep.Step)).number(int64(step.Sweep.Span)).number(int64(step.Sweep.Phase))
	for _, input := range inputs {
		d = d.id(input.ID)
	}
	return e.finish(d)
}

// OverTime returns one statistic of each of input's series, over a subquery.
func OverTime(input *Expr, sweep Sweep, stat Measure) *Expr {
	return Apply(Step{Name: stat.String() + " over time", Sweep: sweep, Over: stat}, input)
}

func (e *Expr) finish(d identity) *Expr {
	e.ID = d.number(int64(e.Op)).sum()
	e.ResultID, e.Anchored = e.ID, e.Scan.Anchored || e.Step.Anchored
	e.Reads = e.Op == OpSummarize || slices.ContainsFunc(e.Inputs, func(input *Expr) bool { return input.Reads })
	if e.Stat.Estimable() {
		e.estimators++
	}
	for _, input := range e.Inputs {
		e.Height, e.Anchored = max(e.Height, input.Height+1), e.Anchored || input.Anchored
		if input.estimators > 0 && (e.Step.Tolerant || e.Op == OpAggregate && e.Stat.State != Opaque) {
			e.estimators++
		}
	}
	return e
}

// Raw returns the OpSummarize that e is or directly aggregates, or else nil.
// Only there can a filter on e's keys be moved to the scan.
func (e *Expr) Raw() *Expr {
	if e.Op == OpAggregate {
		e = e.Inputs[0]
	}
	if e.Op != OpSummarize {
		return nil
	}
	return e
}

// Pools reports whether e aggregates per-series statistics in a way that gives
// the same answer as one accumulator for all of a group's samples: a sum of
// sums or of counts, the least minimum, or the greatest maximum.
func (e *Expr) Pools() bool {
	if e.Op != OpAggregate || e.Raw() == nil || !e.Raw().Stat.RollsUp() {
		return false
	}
	inner, outer := e.Raw().Stat.Name, e.Stat.Name
	return outer == Sum && inner == Count || outer == inner && outer != Count
}

// Largest is the order of a top-k that ranks by its input's value, largest first.
const Largest = "topk"

// RanksTotals reports whether e is the k largest of all of some sums or counts of
// raw rows, which a sketch can track as the rows arrive.
func (e *Expr) RanksTotals() bool {
	if e.Op != OpTopK || e.Step.Name != Largest || !e.Keys.Equal(Keys{}) {
		return false
	}
	totals := e.Inputs[0]
	if totals.Op != OpSummarize && !totals.Pools() {
		return false
	}
	return totals.Stat.State == Moments && (totals.Stat.Name == Sum || totals.Stat.Name == Count)
}
