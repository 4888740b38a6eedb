package trial

import (
	"iter"
	"math"

	"github.com/planfuzz/planfuzz/internal/relation"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Change is how build B differs from build A.
type Change string

// The changes.
const (
	Regression  Change = "regression"
	Improvement Change = "improvement"
)

// An Aspect is what differs between two builds.
type Aspect string

// The aspects.
const (
	// InVerdict is a check that fails on only one of them.
	InVerdict Aspect = "verdict"
	// InCost is a workload that they price differently, or that only one can plan.
	InCost Aspect = "cost"
	// InScale is a workload whose cost differs only as every other's does.
	InScale Aspect = "scale"
)

// A Contrast belongs to the outcome of the build that did worse, so that what is
// wrong is described as for a single planner.
type Contrast struct {
	Change Change
	In     Aspect
	// Better is what the other build replied.
	Better relation.Replies
	// Moved is the side whose cost differs the most, and Ratio how many times
	// dearer the dearer build has it, at one scale.
	Moved Side
	Ratio float64
}

// A Scale says how B's costs compare with A's where nothing else has changed.
type Scale struct {
	// Factor is B's cost over A's. It is zero if their costs cannot be compared.
	Factor float64 `json:"factor"`
	// Finding is set if the factor is a change in cost, and not in the unit.
	Finding bool `json:"finding"`
}

// A returns the court of build A alone.
func (c Court) A() Court {
	c.Oracle, c.Baseline = c.Baseline, nil
	if c.Scale.Factor > 0 {
		c.Tolerance.Absolute /= c.Scale.Factor
	}
	return c
}

// B returns the court of build B alone, or of the only planner.
func (c Court) B() Court {
	c.Baseline = nil
	return c
}

// Ranked returns the courts of the builds that a change makes the worse and the better.
func (c Court) Ranked(change Change) (worse, better Court) { return Ranked(change, c.A(), c.B()) }

// Ranked puts something of A's and of B's in the order worse, better.
func Ranked[T any](change Change, a, b T) (worse, better T) {
	if change == Improvement {
		return a, b
	}
	return b, a
}

// ByBuild undoes Ranked.
func ByBuild[T any](change Change, worse, better T) (a, b T) { return Ranked(change, worse, better) }

// A Move is how two builds priced one side of a check.
type Move struct {
	Side Side
	// A and B are each in the build's own unit. No plan costs +Inf.
	A, B float64
	// Change is empty if they are equal within the tolerance, at one scale.
	Change Change
	ratio  float64
}

// Moves yields the sides that both builds gave an answer for. A query
// that only one of them supports has lost its plan on the other.
func (c Court) Moves(a, b Outcome) iter.Seq[Move] {
	return func(yield func(Move) bool) {
		for _, side := range Sides {
			m := Move{Side: side, A: CostAcross(side.Reply(a.Replies)), B: CostAcross(side.Reply(b.Replies)), ratio: 1}
			if math.IsNaN(m.A+m.B) || math.IsInf(min(m.A, m.B), 1) {
				continue
			}
			scaled := m.A * c.Scale.Factor
			switch {
			case math.IsInf(max(m.A, m.B), 1):
				scaled = m.A
			case c.Scale.Factor == 0:
				continue
			}
			if m.Change = changeOf(c.Tolerance.Compare(m.B, scaled)); scaled != m.B {
				m.ratio = max(scaled, m.B) / min(scaled, m.B)
			}
			if !yield(m) {
				return
			}
		}
	}
}

// CostAcross is a reply's cost as builds are compared, or NaN if it has none.
func CostAcross(reply *pb.Reply) float64 {
	switch reply.GetStatus() {
	case pb.Status_STATUS_PLANNED, pb.Status_STATUS_INFEASIBLE:
		return relation.Cost(reply)
	case pb.Status_STATUS_UNSUPPORTED:
		return math.Inf(1)
	default:
		return math.NaN()
	}
}

func changeOf(sign int) Change { return [...]Change{Improvement, "", Regression}[sign+1] }

// Fault returns what there is to report of a check that Try has tried: an outcome
// that fails, or else one that does not. For one planner that is o itself. Between
// two builds only a difference fails, and one in cost is about a check of just the
// workload that shows it.
func (c Court) Fault(check *relation.Check, o Outcome) (*relation.Check, Outcome) {
	if o.Before == nil {
		return check, o
	}
	a, b := *o.Before, o
	b.Before = nil
	widest, plain := c.widestMoves(check, a, b)
	if change := c.verdictChange(check, a, b, widest); change != "" {
		worse, better := Ranked(change, a, b)
		worse.Contrast = &Contrast{change, InVerdict, better.Replies, widest.Side, widest.ratio}
		return check, worse
	}
	switch {
	case gravity(a)+gravity(b) > 0:
	case plain.Change != "":
		return c.costFault(check, a, b, plain, InCost)
	case c.Scale.Finding && plain.A > 0:
		plain.Change, plain.ratio = changeOf(c.Tolerance.Compare(plain.B, plain.A)), max(c.Scale.Factor, 1/c.Scale.Factor)
		if plain.Change != "" {
			return c.costFault(check, a, b, plain, InScale)
		}
	}
	if a.Verdict == relation.Inconclusive {
		b.Judgement = a.Judgement
	} else if b.Fails() {
		b = Outcome{Replies: b.Replies}
	}
	return check, b
}

// widestMoves returns the widest of all, and of those that are planned with no
// options of their own. Any that is past the tolerance is wider than one within it.
func (c Court) widestMoves(check *relation.Check, a, b Outcome) (widest, plain Move) {
	wider := func(m, than Move) bool {
		if (m.Change == "") != (than.Change == "") {
			return m.Change != ""
		}
		return m.ratio > than.ratio
	}
	widest = Move{Side: Base}
	for m := range c.Moves(a, b) {
		if wider(m, widest) {
			widest = m
		}
		if wider(m, plain) && m.Side.Options(check) == nil {
			plain = m
		}
	}
	return widest, plain
}

// gravity ranks the ways to fail that have nothing to do with costs.
func gravity(o Outcome) int {
	switch {
	case o.Failure != nil:
		return 2
	case o.Wrong != "":
		return 1
	}
	return 0
}

// verdictChange is empty unless the check fails on one build, and holds on the other.
func (c Court) verdictChange(check *relation.Check, a, b Outcome, widest Move) Change {
	var change Change
	switch {
	case gravity(b) > gravity(a):
		return Regression
	case gravity(a) > gravity(b) && b.Verdict != relation.Inconclusive:
		return Improvement
	case gravity(a) > 0:
		return ""
	case a.Verdict == relation.Holds && b.Verdict == relation.Violated:
		change = Regression
	case a.Verdict == relation.Violated && b.Verdict == relation.Holds:
		change = Improvement
	default:
		return ""
	}
	// A gap that closes because the cheaper side became dearer is no improvement. Nor
	// is a likely one a regression if it opens because one side became cheaper.
	if contrary := widest.Change != "" && widest.Change != change; contrary && b.Evidence != relation.Proven {
		return ""
	}
	if !c.A().isClear(check, a) || !c.isClear(check, b) {
		return ""
	}
	return change
}

// isClear keeps a gap that has only crept over the tolerance from changing a verdict.
func (c Court) isClear(check *relation.Check, o Outcome) bool {
	doubled := relation.Tolerance{Relative: 2 * c.Tolerance.Relative, Absolute: 2 * c.Tolerance.Absolute}
	return check.Judge(o.Replies, doubled).Verdict == o.Verdict
}

func (c Court) costFault(check *relation.Check, a, b Outcome, m Move, in Aspect) (*relation.Check, Outcome) {
	w := m.Side.Workload(check)
	worse, better := Ranked(m.Change, m.Side.Reply(a.Replies), m.Side.Reply(b.Replies))
	o := Outcome{
		Judgement: relation.Judgement{Verdict: relation.Violated, Excess: math.Abs(m.B - m.A), Evidence: relation.Proven},
		Replies:   relation.Replies{Base: worse},
		Blamed:    w,
		Contrast:  &Contrast{m.Change, in, relation.Replies{Base: better}, Base, m.ratio},
	}
	if in == InCost && !math.IsInf(o.Excess, 1) {
		o.Excess = math.Abs(m.B - m.A*c.Scale.Factor)
		if planner := c.Description(); planner.GetMeasures() && !planner.GetAnswers() {
			o.Evidence = relation.Likely
		}
	}
	return &relation.Check{Base: w}, o
}
