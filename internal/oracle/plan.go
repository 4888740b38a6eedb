package oracle

import (
	"context"
	"errors"
	"fmt"
	"sort"

	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/planner"
	"github.com/planfuzz/planfuzz/internal/planner/search"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

type planCommand struct {
	Workload string `required:"" placeholder:"PATH" help:"A workload, rule file, dashboard, query log, .promql or .sql file, or a folder of them."`
	workload.Flags
	Search string `placeholder:"NAME" help:"legacy (the default), memo-brute-force, exhaustive or milp."`
	ruleFlags
	IgnoreAccuracyGuarantees bool   `help:"Allow a plan that misses an accuracy target."`
	Format                   string `enum:"text,json,dot" default:"text" help:"text, json, or dot for Graphviz."`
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
	reply, err := p.Plan(ctx, &pb.PlanTask{Workload: w.Workload, Options: options})
	switch {
	case err != nil:
		return err
	case reply.GetStatus() == pb.Status_STATUS_UNSUPPORTED:
		// The first such query is the one that the reason is about.
		i := sort.Search(len(w.Queries), func(i int) bool {
			first, err := p.Plan(ctx, &pb.PlanTask{Workload: workload.WithQueries(w.Workload, w.Queries[:i+1]...)})
			return err != nil || first.GetStatus() == pb.Status_STATUS_UNSUPPORTED
		})
		return fmt.Errorf("%s: query %d: unsupported: %s", c.Workload, i+1, reply.GetReason())
	case reply.GetStatus() == pb.Status_STATUS_GAVE_UP:
		return cli.Failed.Because(fmt.Errorf("%s gave up: %s", method.Name, reply.GetReason()))
	case reply.GetStatus() == pb.Status_STATUS_INFEASIBLE:
		return cli.Failed.Because(errors.New("no plan: " + reply.GetReason()))
	}
	result := planned{workload: w.Workload, reply: reply, search: method.Name}
	if result.apart, err = costApart(ctx, p, w, options); err != nil {
		return err
	}
	text, err := map[string]func() (string, error){"text": result.text, "json": result.json, "dot": result.dot}[c.Format]()
	env.Printf("%s", text)
	return err
}

// costApart plans each query alone. It is nil if one then has no plan.
func costApart(ctx context.Context, p *planner.Planner, w workload.Parsed, options *pb.Options) (total *float64, err error) {
	options = proto.CloneOf(options)
	options.Explain = false
	sources := map[string]*pb.Source{}
	for _, s := range w.GetSources() {
		sources[s.GetName()] = s
	}
	total = new(float64)
	for i, q := range w.GetQueries() {
		alone := workload.WithQueries(w.Workload, q)
		alone.Sources = nil // all of them for each query would take quadratic time
		for _, read := range w.Trees[i].Reads() {
			alone.Sources = append(alone.Sources, sources[read.Source])
		}
		reply, err := p.Plan(ctx, &pb.PlanTask{Workload: alone, Options: options})
		if err != nil || reply.GetStatus() != pb.Status_STATUS_PLANNED {
			return nil, err
		}
		*total += reply.GetCost()
	}
	return total, nil
}

func (c *planCommand) read(env cli.Env) (workload.Parsed, error) {
	given, err := c.Given()
	if err != nil {
		return workload.Parsed{}, err
	}
	input, err := workload.Read([]string{c.Workload}, given)
	if err != nil {
		return workload.Parsed{}, err
	}
	for _, skip := range input.Skipped {
		if skip.InWorkload { // the cost of the rest is not what was asked for
			return workload.Parsed{}, errors.New(skip.String())
		}
	}
	if remarks := input.Remarks(); len(remarks) > 0 {
		for _, line := range append(remarks, input.Account()) {
			env.Warn(line)
		}
	}
	w, conflicts := input.Merged()
	if len(conflicts) > 0 {
		return workload.Parsed{}, fmt.Errorf("%s: %s", c.Workload, conflicts[0])
	}
	return w, nil
}
