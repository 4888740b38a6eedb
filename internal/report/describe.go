package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/report/view"
	"github.com/planfuzz/planfuzz/internal/trial"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// othersShown bounds the other examples of one cause. The summary has all their ids.
const othersShown = 20

// describe is the one account of a finding, from which every format is rendered.
func (r *Report) describe(f *finding.Finding) view.Finding {
	v := view.Finding{
		ID: f.ID, Relation: f.Relation.Name, Variant: f.Check.Variant, Kind: view.Kind(f.Kind()),
		Evidence: view.Evidence(f.Outcome.Evidence), Confirmation: r.confirmation(f), Known: f.IsKnown(r.Triage.Known), Fails: r.Triage.fails(f),
		Count: f.Count, Excess: f.Outcome.Excess, Ratio: ratio(f), Origin: r.origin(f),
		Commands: r.commands(f), Script: scriptOf(f), Inputs: inputsOf(f), Draft: draftFile(f), Check: checkFile(f),
	}
	if f.Change() == "" {
		v.Title, v.Story, v.Costs, v.Sides = miss(f), r.story(f), Costs(f.Check, f.Outcome), r.sides(f)
	} else {
		r.describeChange(&v, f)
	}
	v.Story = append(v.Story, execution(f)...)
	if failure := cmp.Or(f.Outcome.Failure, f.ExplainFailure); failure != nil {
		v.Stderr = failure.Stderr
	}
	if failure := f.ExplainFailure; failure != nil {
		v.Story = append(v.Story, view.Say("Asked for its plans, the planner failed too ("+string(failure.Kind)+"): {}.", view.Code.Of(failure.Detail)))
	}
	for _, other := range f.Others[:min(len(f.Others), max(othersShown, f.Gathers))] {
		side := r.workloadSide(r.otherName(other), cmp.Or(other.Check.Related, other.Check.Base))
		assignRoles(side.Queries, other.Check.Derivation)
		v.Others = append(v.Others, side)
	}
	return v
}

func (r *Report) confirmation(f *finding.Finding) view.Confirmation {
	switch {
	case f.Confirmed:
		return view.Confirmed
	case r.Confirm:
		return view.Unconfirmed
	}
	return view.NotTried
}

// ratio is the cost that is paid over the cost that would do, or zero.
func ratio(f *finding.Finding) float64 {
	replies := f.Outcome.Replies
	switch paid := max(relation.Cost(replies.Base)+relation.Cost(replies.Apart), relation.Cost(replies.Related)); {
	case f.Kind() != finding.KindViolation || f.Outcome.Excess == 0:
		return 0
	case math.IsInf(f.Outcome.Excess, 1):
		return f.Outcome.Excess
	case f.Change() != "":
		return f.Outcome.Contrast.Ratio
	default:
		return max(0, paid/(paid-f.Outcome.Excess))
	}
}

func (r *Report) otherName(f *finding.Finding) string {
	name := "a difference in cost"
	if f.Check.Relation != nil || f.Change() == "" {
		name = f.Relation.Name
	}
	times := ""
	if ratio := ratio(f); ratio > 0 && !math.IsInf(ratio, 1) {
		times = factor(ratio) + "×"
	}
	return fmt.Sprintf("%s (%s)", joinSome(name, f.Check.Variant, times, string(r.confirmation(f))), f.ID)
}

func (r *Report) origin(f *finding.Finding) string {
	text := fmt.Sprintf("case %d of seed %d. It stands for %s.", f.CaseNumber, f.Seed, view.Count(f.Count, "check", "checks"))
	if !f.Minimal {
		text += " It was not shrunk to the end."
	}
	return text
}

var sideNames = map[trial.Side]string{trial.Base: "Base", trial.Apart: "Planned apart", trial.Related: "Related"}

// side describes one side of a check, and a reply for it.
func (r *Report) side(check *relation.Check, side trial.Side, reply *pb.Reply) view.Side {
	s := r.workloadSide(sideNames[side], side.Workload(check))
	s.Plan = reply.GetPlan()
	if cost, ok := costOf(reply); ok {
		s.Cost = &cost
	}
	if reply.GetStatus() != pb.Status_STATUS_GAVE_UP || len(reply.GetCommand()) == 0 { // else it is a dry run's
		s.Reason = reply.GetReason()
	}
	if side == trial.Related {
		assignRoles(s.Queries, check.Derivation)
	}
	return s
}

// assignRoles tells q and q′ from the other queries of a related workload.
func assignRoles(queries []view.Query, derivation *pb.Derivation) {
	if derivation == nil {
		return
	}
	for _, input := range derivation.GetInputs() {
		queries[min(int(input.GetQuery()), len(queries)-1)].Role = view.Input
	}
	queries[len(queries)-1].Role = view.Added
}

func (r *Report) sides(f *finding.Finding) (sides []view.Side) {
	for _, side := range trial.Sides {
		if side.Workload(f.Check) != nil {
			sides = append(sides, r.side(f.Check, side, side.Reply(f.Outcome.Replies)))
		}
	}
	if runs := runs(f); runs != nil && len(sides) == 2 {
		sides[0].Run, sides[1].Run = runs[0], runs[1]
	}
	if reply := f.Outcome.Replies.Witness; reply != nil {
		witness := r.side(f.Check, trial.Related, reply)
		sides[len(sides)-1].Name, witness.Name = "Related, as planned", "Witness"
		sides = append(sides, witness)
	}
	return sides
}

// runs is nil unless both sides of a violation were executed.
func runs(f *finding.Finding) (runs []*view.Run) {
	if sides := f.Outcome.Replies.Measured.GetMeasurements(); len(sides) == 2 && f.Kind() == finding.KindViolation {
		for _, m := range sides {
			runs = append(runs, &view.Run{Seconds: m.GetSeconds(), Work: m.GetWork(), TimedOut: m.GetTimedOut()})
		}
	}
	return runs
}

func costOf(reply *pb.Reply) (cost float64, answered bool) {
	return relation.Cost(reply), slices.Contains([]pb.Status{pb.Status_STATUS_PLANNED, pb.Status_STATUS_INFEASIBLE}, reply.GetStatus())
}

// Costs lists those that a verdict rests on.
func Costs(check *relation.Check, o trial.Outcome) (costs []view.NamedCost) {
	add := func(name, meaning string, reply *pb.Reply) {
		if cost, ok := costOf(reply); ok {
			costs = append(costs, view.NamedCost{Name: name, Meaning: meaning, Cost: cost})
		}
	}
	if replies := o.Replies; check.Derivation == nil {
		add("base", "the base workload", replies.Base)
		add("apart", "the workload that is planned apart from it", replies.Apart)
		add("related", "the related workload", replies.Related)
	} else {
		add("base", "without q′", replies.Base)
		add("related", "with q′, as planned", replies.Related)
		add("witness", "with q′ derived from the base's plan", replies.Witness)
		add("alone", "q′ by itself", replies.Alone)
		if replies.Base.GetStatus() == pb.Status_STATUS_PLANNED && replies.Related.GetStatus() == pb.Status_STATUS_PLANNED {
			costs = append(costs, view.NamedCost{Name: "extra", Meaning: "related − base", Cost: replies.Related.GetCost() - replies.Base.GetCost()})
		}
	}
	if o.Excess > 0 && !math.IsInf(o.Excess, 1) {
		costs = append(costs, view.NamedCost{Name: "excess", Meaning: "what is paid for nothing", Cost: o.Excess})
	}
	return costs
}
