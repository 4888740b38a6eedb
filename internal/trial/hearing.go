package trial

import (
	"context"
	"slices"

	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/supervisor"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A hearing puts some checks to one build.
type hearing struct {
	Court
	checks   []*relation.Check
	outcomes []Outcome
	plans    map[*pb.Workload]supervisor.Result
	// options has those that some workloads are planned with, besides the court's.
	options map[*pb.Workload]*pb.Options
}

func (c Court) hear(ctx context.Context, origins []*pb.Workload, checks []*relation.Check) ([]Outcome, error) {
	h := &hearing{c, checks, make([]Outcome, len(checks)), make(map[*pb.Workload]supervisor.Result, 2*len(checks)), map[*pb.Workload]*pb.Options{}}
	for _, check := range checks {
		if check.Options != nil {
			h.options[check.Related] = check.Options
		}
	}
	for _, origin := range origins {
		h.options[origin] = &pb.Options{ListRules: true}
	}
	if err := h.plan(ctx, origins...); err != nil {
		return nil, err
	}
	for i, check := range checks {
		h.take(i, check.Base)
		h.take(i, check.Related)
	}
	for _, round := range []func(context.Context) error{h.planBothSides, h.priceWitnesses, h.planAlone, h.execute} {
		if err := round(ctx); err != nil {
			return nil, err
		}
	}
	for i, check := range h.open {
		h.outcomes[i].Judgement = check.Judge(h.outcomes[i].Replies, c.Tolerance)
	}
	return h.outcomes, nil
}

// open yields the checks that have not crashed.
func (h *hearing) open(yield func(int, *relation.Check) bool) {
	for i, check := range h.checks {
		if h.outcomes[i].Failure == nil && !yield(i, check) {
			return
		}
	}
}

// plan plans those of the workloads that have not been planned yet.
func (h *hearing) plan(ctx context.Context, workloads ...*pb.Workload) error {
	var tasks []*pb.PlanTask
	var asked []*pb.Workload
	for _, w := range workloads {
		if _, known := h.plans[w]; !known && w != nil {
			h.plans[w], asked, tasks = supervisor.Result{}, append(asked, w), append(tasks, h.Task(w, h.options[w]))
		}
	}
	results, err := h.Oracle.Plan(ctx, tasks, h.Timeout)
	for i, result := range results {
		h.plans[asked[i]] = result
	}
	return err
}

// take returns the reply for w, or marks the ith check as crashed by it.
func (h *hearing) take(i int, w *pb.Workload) *pb.Reply { return h.accept(i, h.plans[w], w) }

func (h *hearing) accept(i int, result supervisor.Result, blamed *pb.Workload) *pb.Reply {
	if o := &h.outcomes[i]; result.Failure != nil && o.Failure == nil {
		o.Verdict, o.Evidence, o.Failure, o.Blamed = relation.Crashed, relation.Proven, result.Failure, blamed
	}
	return result.Reply
}

func (h *hearing) planBothSides(ctx context.Context) error {
	workloads := make([]*pb.Workload, 0, 2*len(h.checks))
	for _, check := range h.open {
		workloads = append(workloads, check.Base, check.Apart, check.Related)
	}
	err := h.plan(ctx, workloads...)
	for i, check := range h.open {
		h.outcomes[i].Replies = relation.Replies{Base: h.take(i, check.Base), Apart: h.take(i, check.Apart), Related: h.take(i, check.Related)}
	}
	return err
}

func (h *hearing) priceWitnesses(ctx context.Context) error {
	if !h.Description().GetPrices() {
		return nil
	}
	var asked []int
	first, bases := map[*pb.Workload]int{}, map[*pb.Workload]*pb.PlanTask{}
	for i, check := range h.open {
		if check.Derivation == nil || h.outcomes[i].Replies.Base.GetStatus() != pb.Status_STATUS_PLANNED {
			continue
		}
		if asked = append(asked, i); bases[check.Base] == nil {
			first[check.Base], bases[check.Base] = i, h.Task(check.Base, nil)
		}
	}
	// Those of one base go together: it is then sent once, and a planner can keep its plan.
	slices.SortStableFunc(asked, func(i, j int) int { return first[h.checks[i].Base] - first[h.checks[j].Base] })
	tasks := make([]*pb.PriceTask, len(asked))
	for n, i := range asked {
		tasks[n] = &pb.PriceTask{Base: bases[h.checks[i].Base], Query: h.checks[i].Added(), Derivation: h.checks[i].Derivation}
	}
	results, err := h.Oracle.Price(ctx, tasks, h.Timeout)
	for n, result := range results {
		h.outcomes[asked[n]].Replies.Witness = h.accept(asked[n], result, nil)
	}
	return err
}

func (h *hearing) planAlone(ctx context.Context) error {
	alone := make([]*pb.Workload, len(h.checks))
	for i, check := range h.open {
		if check.NeedsAlone(h.outcomes[i].Replies, h.Tolerance) || check.Derivation != nil && h.Options.GetExplain() {
			alone[i] = check.Alone()
		}
	}
	err := h.plan(ctx, alone...)
	for i := range h.open {
		h.outcomes[i].Replies.Alone = h.take(i, alone[i])
	}
	return err
}

func (h *hearing) execute(ctx context.Context) error {
	var asked []int
	var tasks []*pb.MeasureTask
	for i, check := range h.open {
		replies := h.outcomes[i].Replies
		planned := replies.Base.GetStatus() == pb.Status_STATUS_PLANNED && replies.Related.GetStatus() == pb.Status_STATUS_PLANNED
		if planned && (check.Execute || h.timed) && h.Description().GetMeasures() {
			sides := []*pb.PlanTask{h.Task(check.Base, nil), h.Task(check.Related, check.Options)}
			asked, tasks = append(asked, i), append(tasks, &pb.MeasureTask{Sides: sides, Timed: h.timed})
		}
	}
	results, err := h.Oracle.Measure(ctx, tasks, h.Timeout)
	for n, result := range results {
		h.outcomes[asked[n]].Replies.Measured = h.accept(asked[n], result, nil)
	}
	return err
}
