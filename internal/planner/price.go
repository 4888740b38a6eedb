package planner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/planner/algebra"
	"github.com/planfuzz/planfuzz/internal/planner/memo"
	"github.com/planfuzz/planfuzz/internal/planner/witness"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A basePlan is the plan that witnesses extend.
type basePlan struct {
	task  *pb.PlanTask
	reply *pb.Reply
	roots []*memo.Step
}

// Price checks that the derivation gives the query's answer, and returns the
// cost of the base's plan plus the nodes that the derivation adds.
func (p *Planner) Price(_ context.Context, task *pb.PriceTask) (*pb.Reply, error) {
	base := p.basePlan(task.GetBase())
	if base.reply.GetStatus() != pb.Status_STATUS_PLANNED {
		return base.reply, nil
	}
	setting, _, _ := p.setUp(base.task) // it has just worked for the base
	query, err := p.query(task.GetQuery(), base.task.GetOptions())
	if err != nil {
		return unsupported(err), nil
	}
	exprs, steps, err := p.inputs(base, task.GetDerivation())
	if err == nil {
		err = witness.Check(exprs, task.GetDerivation(), query.Expr)
	}
	if err != nil {
		return rejected(err.Error()), nil
	}
	d := task.GetDerivation()
	added, err := p.memo.Extend(setting, memo.Basis{Steps: steps, Panes: d.GetTap() == pb.Tap_TAP_PANES, Union: len(d.GetInputs()) > 1}, query)
	if err != nil {
		return rejected("the plan holds nothing from which the query can be derived within its requirements"), nil //nolint:nilerr // it is the reply
	}
	reply := &pb.Reply{Status: pb.Status_STATUS_PLANNED, Cost: base.reply.GetCost() + added.Cost}
	if base.task.GetOptions().GetExplain() {
		reply.Plan = memo.Explain(slices.Concat(base.roots, added.Steps()))
	}
	return reply, nil
}

func rejected(reason string) *pb.Reply {
	return &pb.Reply{Status: pb.Status_STATUS_REJECTED, Reason: reason}
}

func (p *Planner) basePlan(task *pb.PlanTask) *basePlan {
	if p.priced.reply == nil || !proto.Equal(task, p.priced.task) {
		s := p.solve(task)
		p.priced = basePlan{task: task, reply: s.reply}
		if s.reply.GetStatus() == pb.Status_STATUS_PLANNED {
			p.priced.roots = s.Steps()
		}
	}
	return &p.priced
}

// inputs finds what each input of d means, and where the base's plan computes it.
func (p *Planner) inputs(base *basePlan, d *pb.Derivation) (exprs []*algebra.Expr, steps []*memo.Step, err error) {
	for _, input := range d.GetInputs() {
		if int(input.GetQuery()) >= len(base.roots) {
			return nil, nil, errors.New("an input names a query that is not in the workload")
		}
		q := base.task.GetWorkload().GetQueries()[input.GetQuery()]
		site := input.GetSite()
		if site == "" {
			site = q.GetText()
		}
		lowered, err := p.texts.lower(q.GetLanguage(), site)
		if err != nil {
			return nil, nil, fmt.Errorf("an input's site cannot be planned: %w", err)
		}
		step := base.roots[input.GetQuery()].Find(lowered.Expr)
		if step == nil {
			return nil, nil, errors.New("the plan does not compute an input's site")
		}
		exprs, steps = append(exprs, lowered.Expr), append(steps, step)
	}
	return exprs, steps, nil
}
