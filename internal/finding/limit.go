package finding

import (
	"math"

	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/trial"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Limit lets one build be judged on a difference in cost between two: it must do as
// well as the better of them did.
type Limit struct {
	// Cost is nil if any plan will do.
	Cost *float64 `json:"cost,omitempty"`
	Unit string   `json:"unit"`
	// Unsupported is set if the worse build did not support the workload.
	Unsupported bool `json:"unsupported,omitzero"`
}

// Limit is in build B's unit. It is nil unless f is a difference in cost.
func (f *Finding) Limit(scale trial.Scale, unit string) *Limit {
	if f.In() != trial.InCost && f.In() != trial.InScale {
		return nil
	}
	worse, better := f.Moved()
	limit := &Limit{new(better.GetCost()), unit, worse.GetStatus() == pb.Status_STATUS_UNSUPPORTED}
	if f.losesPlan() {
		limit.Cost = nil
	} else if f.In() == trial.InCost && f.Change() == trial.Regression {
		*limit.Cost *= scale.Factor
	}
	return limit
}

// Judge judges the outcome of planning the workload on a build with the given unit.
func (l *Limit) Judge(o trial.Outcome, unit string, tolerance relation.Tolerance) relation.Judgement {
	switch cost := trial.CostAcross(o.Replies.Base); {
	case o.Verdict == relation.Inconclusive && (!l.Unsupported || math.IsNaN(cost)):
		return o.Judgement
	case math.IsInf(cost, 1):
		return relation.Judgement{Verdict: relation.Violated, Excess: cost}
	case l.Cost != nil && unit != l.Unit:
		return relation.Judgement{Verdict: relation.Inconclusive, Reason: "the planner's unit of cost is not " + l.Unit}
	case l.Cost != nil && tolerance.Compare(cost, *l.Cost) > 0:
		return relation.Judgement{Verdict: relation.Violated, Excess: cost - *l.Cost}
	}
	return relation.Judgement{Verdict: relation.Holds}
}
