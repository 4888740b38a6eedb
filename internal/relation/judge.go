package relation

import (
	"math"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Verdict is how a check ends.
type Verdict uint8

// The verdicts. Judge never returns Crashed: there are then no replies to judge.
const (
	Holds Verdict = iota
	Violated
	Inconclusive
	Crashed
)

func (v Verdict) String() string {
	return [...]string{"holds", "violated", "inconclusive", "crashed"}[v]
}

// Evidence is how sure a violation is.
type Evidence string

// The grades of evidence.
const (
	Proven Evidence = "proven"
	Likely Evidence = "likely"
)

// Replies are a planner's answers to a check. Those that were not asked for are nil.
type Replies struct{ Base, Apart, Related, Alone, Witness, Measured *pb.Reply }

// A Judgement is a verdict and what it rests on.
type Judgement struct {
	Verdict Verdict
	// Reason is why a check is inconclusive.
	Reason string
	// Wrong, if set, says how the answers differ. The costs then do not matter.
	Wrong string
	// Excess is how much more than it should a violation's dearer side costs.
	Excess   float64
	Evidence Evidence
}

// Cost is a reply's cost. Having no plan is an answer, and costs +Inf.
func Cost(reply *pb.Reply) float64 {
	if reply.GetStatus() == pb.Status_STATUS_INFEASIBLE {
		return math.Inf(1)
	}
	return reply.GetCost()
}

// NeedsAlone reports whether the verdict depends on a reply for Alone. A witness
// that is no cheaper settles it at any scale, which saves most checks a request.
func (c *Check) NeedsAlone(r Replies, t Tolerance) bool {
	if c.Derivation == nil || unanswered(r.Base, r.Related, r.Witness) != "" || math.IsInf(Cost(r.Base), 1) {
		return false
	}
	return r.Witness == nil || t.exceeds(Cost(r.Related), Cost(r.Witness), 0)
}

// Judge is a pure function of the replies. It uses the witness if there is one.
func (c *Check) Judge(r Replies, t Tolerance) Judgement {
	if reason := unanswered(r.Base, r.Apart, r.Related, r.Witness, r.Alone); reason != "" {
		return inconclusive(reason)
	}
	if wrong := c.disagreement(r); wrong != "" {
		return Judgement{Verdict: Violated, Wrong: wrong, Evidence: Proven}
	}
	switch {
	case c.Relation == nil:
		return Judgement{Verdict: Holds}
	case c.Derivation == nil:
		return c.judgeTotals(Cost(r.Base)+Cost(r.Apart), Cost(r.Related), t)
	case math.IsInf(Cost(r.Base), 1):
		return inconclusive("no plan for the base workload")
	case math.IsInf(Cost(r.Witness), 1):
		return inconclusive("witness rejected: it does not meet the requirements")
	case r.Witness != nil:
		// The scale is q′'s own cost, so that a large neighbour cannot hide a miss.
		related, witness := Cost(r.Related), Cost(r.Witness)
		return judged(t.exceeds(related, witness, Cost(r.Alone)), related-witness, Proven)
	default:
		return c.judgeStandAlone(Cost(r.Base), Cost(r.Related), Cost(r.Alone), t)
	}
}

func (c *Check) judgeTotals(base, related float64, t Tolerance) Judgement {
	if math.IsInf(min(base, related), 1) {
		return inconclusive("no plan for either workload")
	}
	expect := c.Relation.Expect
	switch expect {
	case Doubles:
		base *= 2
	case Reuses:
		expect = DoesNotFall
	default:
	}
	scale := min(base, related)
	fell, rose := t.exceeds(base, related, scale), t.exceeds(related, base, scale)
	if expect == Rises {
		if !rose && related > base && related < t.Absolute*2 {
			return inconclusive("the costs are too small for a rise to show")
		}
		return judged(!rose, 0, c.Relation.Evidence())
	}
	return judged(fell && expect != DoesNotRise || rose && expect != DoesNotFall, math.Abs(related-base), c.Relation.Evidence())
}

func (c *Check) judgeStandAlone(base, related, alone float64, t Tolerance) Judgement {
	switch extra := related - base; {
	case !c.FarCheaper:
		return inconclusive("the planner has no Price, and the facts do not show that reuse would pay")
	case math.IsInf(min(extra, alone), 1):
		return inconclusive("no plan for the added query")
	case len(c.Derivation.GetSteps()) == 0 && len(c.Derivation.GetInputs()) == 1: // q′ only reads q
		return judged(t.exceeds(related, base, alone), extra, Likely)
	case !t.exceeds(base+alone, base, alone):
		return inconclusive("the added query costs too little for a saving to show")
	default:
		return judged(!t.exceeds(base+alone, related, alone), extra, Likely)
	}
}

func unanswered(replies ...*pb.Reply) (reason string) {
	for _, reply := range replies {
		switch reply.GetStatus() {
		case pb.Status_STATUS_UNSUPPORTED:
			return "unsupported: " + reply.GetReason()
		case pb.Status_STATUS_GAVE_UP:
			return "gave up: " + reply.GetReason()
		case pb.Status_STATUS_REJECTED:
			return "witness rejected: " + reply.GetReason()
		default:
		}
	}
	return ""
}

func inconclusive(reason string) Judgement { return Judgement{Verdict: Inconclusive, Reason: reason} }

func judged(violated bool, excess float64, evidence Evidence) Judgement {
	if !violated {
		return Judgement{Verdict: Holds}
	}
	return Judgement{Verdict: Violated, Excess: excess, Evidence: evidence}
}
