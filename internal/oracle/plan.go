package oracle

import (
	"context"
	"errors"
	"fmt"

	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/jsonfile"
	"github.com/planfuzz/planfuzz/internal/planner/cost"
	"github.com/planfuzz/planfuzz/internal/planner/search"
	"github.com/planfuzz/planfuzz/internal/render"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

type planCommand struct {
	Workload string   `required:"" placeholder:"PATH" help:"A workload file, a rule file, or a folder of them."`
	Table    []string `sep:"none" placeholder:"JSON" help:"Declare a SQL table. Repeatable."`
	Search   string   `placeholder:"NAME" help:"legacy (the default), memo-brute-force or exhaustive."`
	ruleFlags
	IgnoreAccuracyGuarantees bool   `help:"Allow a plan that misses an accuracy target."`
	Format                   string `enum:"text,json" default:"text" help:"text or json."`
}

func (c *planCommand) Run(ctx context.Context, env cli.Env) error {
	method, err := search.Named(c.Search)
	if err != nil {
		return fmt.Errorf("--search: %w", err)
	}
	p, err := c.planner(env)
	if err != nil {
		return err
	}
	w, err := c.read(env)
	if err != nil {
		return err
	}
	options := &pb.Options{Search: method.Name, IgnoreAccuracyGuarantees: c.IgnoreAccuracyGuarantees, Explain: true}
	reply, err := p.Plan(ctx, &pb.PlanTask{Workload: w, Options: options})
	switch {
	case err != nil:
		return err
	case reply.GetStatus() == pb.Status_STATUS_UNSUPPORTED:
		return fmt.Errorf("%s: unsupported: %s", c.Workload, reply.GetReason())
	case reply.GetStatus() == pb.Status_STATUS_GAVE_UP:
		return cli.Failed.Because(fmt.Errorf("%s gave up: %s", method.Name, reply.GetReason()))
	case reply.GetStatus() == pb.Status_STATUS_INFEASIBLE:
		return cli.Failed.Because(errors.New("no plan: " + reply.GetReason()))
	case c.Format == "json":
		return printJSON(env, reply, method.Name)
	}
	printText(env, w, reply, method.Name)
	return nil
}

func (c *planCommand) read(env cli.Env) (*pb.Workload, error) {
	tables, err := workload.ParseTables(c.Table)
	if err != nil {
		return nil, err
	}
	input, err := workload.Read([]string{c.Workload}, tables)
	if err != nil {
		return nil, err
	}
	for _, skip := range input.Skipped {
		if skip.InWorkload { // the cost of the rest is not what was asked for
			return nil, errors.New(skip.String())
		}
	}
	for _, line := range input.Remarks() {
		env.Warn(line)
	}
	w, err := input.Merged()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.Workload, err)
	}
	return w, nil
}

func printText(env cli.Env, w *pb.Workload, reply *pb.Reply, search string) {
	proof := "not proven optimal"
	if reply.GetOptimal() {
		proof = "optimal"
	}
	env.Printf("cost %s %s (%s, %s)\n\n", render.Cost(reply.GetCost()), cost.Unit, search, proof)
	env.Printf("%s", render.Plan(reply.GetPlan(), func(i int) string {
		q := w.GetQueries()[i]
		return fmt.Sprintf("query %d, %s: %s", i+1, render.Requirements(q), render.Line(q.GetText()))
	}))
}

func printJSON(env cli.Env, reply *pb.Reply, search string) error {
	text, err := jsonfile.Encode(struct {
		Cost    float64                    `json:"cost"`
		Unit    string                     `json:"unit"`
		Optimal bool                       `json:"optimal"`
		Search  string                     `json:"search"`
		Plan    jsonfile.Message[*pb.Plan] `json:"plan"`
	}{reply.GetCost(), cost.Unit, reply.GetOptimal(), search, jsonfile.Of(reply.GetPlan())})
	env.Printf("%s", text)
	return err
}
