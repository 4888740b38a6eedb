// Package trial puts checks to a planner, in as few calls as it can, and judges
// the replies. Given two builds, it puts the checks to both and tells how they differ.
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
	// Planner, if set, takes the place of what the oracle says of itself.
	Planner *pb.Description
	// Baseline is nil unless two builds are compared. It is then A, and Oracle is B.
	Baseline Oracle
	Scale    Scale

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
	// Before is build A's outcome, as Try returns it. Fault makes a Contrast of it.
	Before   *Outcome
	Contrast *Contrast
}

// Fails reports whether the check was violated or crashed.
func (o Outcome) Fails() bool { return o.Verdict == relation.Violated || o.Verdict == relation.Crashed }

// Description is what may be asked of the planner.
func (c Court) Description() *pb.Description {
	if c.Planner != nil {
		return c.Planner
	}
	return c.Oracle.Description()
}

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
	if !c.Description().GetDryRuns() {
		return reply, nil
	}
	task := c.Explaining().Task(w, more)
	task.Options.DryRun = true
	results, err := c.Oracle.Plan(ctx, []*pb.PlanTask{task}, c.Timeout)
	for _, result := range results {
		reply = result.Reply
	}
	return reply, err
}

// Task asks for w with the court's options, and any more.
func (c Court) Task(w *pb.Workload, more *pb.Options) *pb.PlanTask {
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
	return check != nil && (check.Derivation == nil || check.FarCheaper || c.Description().GetPrices())
}

// TryOne tries one check, and returns its Fault.
func (c Court) TryOne(ctx context.Context, check *relation.Check) (Outcome, error) {
	outcomes, err := c.Try(ctx, nil, []*relation.Check{check})
	if err != nil {
		return Outcome{}, err
	}
	_, outcome := c.Fault(check, outcomes[0])
	return outcome, nil
}

// Try tries checks that are derived from origins. Those are planned first: if one
// brings the planner down, so would nearly all that follows from it, and each
// failure costs a restart or a timeout.
func (c Court) Try(ctx context.Context, origins []*pb.Workload, checks []*relation.Check) ([]Outcome, error) {
	outcomes, err := c.hear(ctx, origins, checks)
	if err != nil || c.Baseline == nil {
		return outcomes, err
	}
	before, err := c.A().hear(ctx, origins, checks)
	for i := range before {
		outcomes[i].Before = &before[i]
	}
	return outcomes, err
}

// Plan plans w once with each of some options, on top of the court's.
func (c Court) Plan(ctx context.Context, w *pb.Workload, each ...*pb.Options) ([]supervisor.Result, error) {
	tasks := make([]*pb.PlanTask, len(each))
	for i, more := range each {
		tasks[i] = c.Task(w, more)
	}
	return c.Oracle.Plan(ctx, tasks, c.Timeout)
}

// Time executes w. It returns nil if the planner does not.
func (c Court) Time(ctx context.Context, w *pb.Workload, more *pb.Options) (timed *pb.Measurement, err error) {
	results, err := c.Oracle.Measure(ctx, []*pb.MeasureTask{{Sides: []*pb.PlanTask{c.Task(w, more)}, Timed: true}}, c.Timeout)
	for _, result := range results {
		for _, side := range result.Reply.GetMeasurements() {
			timed = side
		}
	}
	return timed, err
}
