// Package trial puts checks to a planner, in as few calls as it can, and judges
// the replies.
package trial

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/supervisor"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// An Oracle answers tasks, as a supervisor.Oracle does.
type Oracle interface {
	Description() *pb.Description
	Plan(context.Context, []*pb.PlanTask, time.Duration) ([]supervisor.Result, error)
	Price(context.Context, []*pb.PriceTask, time.Duration) ([]supervisor.Result, error)
	Measure(context.Context, []*pb.MeasureTask, time.Duration) ([]supervisor.Result, error)
}

// A Court is an oracle and the terms on which it is judged.
type Court struct {
	Oracle    Oracle
	Options   *pb.Options
	Tolerance relation.Tolerance
	// Timeout is for one reply.
	Timeout time.Duration

	timed bool
}

// An Outcome is how a check ended.
type Outcome struct {
	relation.Judgement
	Replies relation.Replies
	// Failure is set with the verdict Crashed. Blamed is the workload whose
	// planning failed, or nil if it was the witness's pricing or an execution.
	Failure *supervisor.Failure
	Blamed  *pb.Workload
}

// Fails reports whether the check was violated or crashed.
func (o Outcome) Fails() bool { return o.Verdict == relation.Violated || o.Verdict == relation.Crashed }

// Searching returns c with another search.
func (c Court) Searching(search string) Court {
	c.Options = proto.CloneOf(c.Options)
	c.Options.Search = search
	return c
}

// Explaining returns c with plans asked for, and every cost that a draft shows.
func (c Court) Explaining() Court {
	c.Options = proto.CloneOf(c.Options)
	c.Options.Explain = true
	return c
}

// Timing returns c with each check executed, and timed.
func (c Court) Timing() Court {
	c.timed = true
	return c
}

// DryRun returns how to plan w without the fuzzer, or nil if the planner cannot
// say that without planning it.
func (c Court) DryRun(ctx context.Context, w *pb.Workload, more *pb.Options) (*pb.Reply, error) {
	var reply *pb.Reply
	if !c.Oracle.Description().GetDryRuns() {
		return reply, nil
	}
	task := c.Explaining().task(w, more)
	task.Options.DryRun = true
	results, err := c.Oracle.Plan(ctx, []*pb.PlanTask{task}, c.Timeout)
	for _, result := range results {
		reply = result.Reply
	}
	return reply, err
}

// task asks for w with the court's options, and any more.
func (c Court) task(w *pb.Workload, more *pb.Options) *pb.PlanTask {
	task := &pb.PlanTask{Workload: w, Options: c.Options}
	if slices.ContainsFunc(w.GetSources(), (*pb.Source).GetFixed) {
		task.Workload = workload.Copy(w)
		task.Workload.Sources = slices.DeleteFunc(slices.Clone(w.GetSources()), (*pb.Source).GetFixed)
	}
	if more != nil {
		task.Options = proto.CloneOf(c.Options)
		proto.Merge(task.Options, more)
	}
	return task
}

// CanJudge reports whether the planner allows any evidence for check.
func (c Court) CanJudge(check *relation.Check) bool {
	return check != nil && (check.Derivation == nil || check.FarCheaper || c.Oracle.Description().GetPrices())
}

// TryOne tries one check.
func (c Court) TryOne(ctx context.Context, check *relation.Check) (Outcome, error) {
	outcomes, err := c.Try(ctx, nil, []*relation.Check{check})
	if err != nil {
		return Outcome{}, err
	}
	return outcomes[0], nil
}

// Try tries checks that are derived from origin. That, unless nil, is planned first and
// alone: if it brings the planner down, so would nearly all that follows, and each
// failure costs a restart or a timeout.
func (c Court) Try(ctx context.Context, origin *pb.Workload, checks []*relation.Check) ([]Outcome, error) {
	h := &hearing{Court: c, origin: origin, checks: checks, outcomes: make([]Outcome, len(checks)), plans: map[*pb.Workload]supervisor.Result{}}
	if err := h.plan(ctx, origin); err != nil {
		return nil, err
	}
	for i, check := range checks {
		if check.Base == origin || check.Related == origin {
			h.take(i, origin)
		}
	}
	for _, round := range []func(context.Context) error{h.planBothSides, h.priceWitnesses, h.planAlone, h.execute} {
		if err := round(ctx); err != nil {
			return nil, err
		}
	}
	for i, check := range checks {
		if o := &h.outcomes[i]; o.Failure == nil {
			o.Judgement = check.Judge(o.Replies, c.Tolerance)
		}
	}
	return h.outcomes, nil
}

// A hearing is one call of Try.
type hearing struct {
	Court
	origin   *pb.Workload
	checks   []*relation.Check
	outcomes []Outcome
	plans    map[*pb.Workload]supervisor.Result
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
			h.plans[w], asked, tasks = supervisor.Result{}, append(asked, w), append(tasks, h.task(w, h.optionsFor(w)))
		}
	}
	results, err := h.Oracle.Plan(ctx, tasks, h.Timeout)
	for i, result := range results {
		h.plans[asked[i]] = result
	}
	return err
}

// optionsFor returns the options that w is planned with besides the court's, or nil.
func (h *hearing) optionsFor(w *pb.Workload) *pb.Options {
	if w == h.origin {
		return &pb.Options{ListRules: true}
	}
	if i := slices.IndexFunc(h.checks, func(c *relation.Check) bool { return c.Related == w }); i >= 0 {
		return h.checks[i].Options
	}
	return nil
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
	if !h.Oracle.Description().GetPrices() {
		return nil
	}
	var asked, otherBases []int
	for i, check := range h.open {
		switch {
		case check.Derivation == nil || h.outcomes[i].Replies.Base.GetStatus() != pb.Status_STATUS_PLANNED:
		case check.Base == h.origin: // together, so that a planner can keep the plan that they extend
			asked = append(asked, i)
		default:
			otherBases = append(otherBases, i)
		}
	}
	asked = append(asked, otherBases...)
	tasks := make([]*pb.PriceTask, len(asked))
	for n, i := range asked {
		tasks[n] = &pb.PriceTask{Base: h.task(h.checks[i].Base, nil), Query: h.checks[i].Added(), Derivation: h.checks[i].Derivation}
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
		if planned && (check.Execute || h.timed) && h.Oracle.Description().GetMeasures() {
			sides := []*pb.PlanTask{h.task(check.Base, nil), h.task(check.Related, check.Options)}
			asked, tasks = append(asked, i), append(tasks, &pb.MeasureTask{Sides: sides, Timed: h.timed})
		}
	}
	results, err := h.Oracle.Measure(ctx, tasks, h.Timeout)
	for n, result := range results {
		h.outcomes[asked[n]].Replies.Measured = h.accept(asked[n], result, nil)
	}
	return err
}
