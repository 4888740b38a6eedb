// Package planner is the reference planner: a multi-query optimizer for
// repeating PromQL and SQL queries. docs/reference-planner.md describes it.
//
//	text ─lower→ algebra ─memo, by rule and cost→ graph ─search→ plan
//
// It knows nothing of relations, and has no planted faults.
package planner

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/planfuzz/planfuzz/internal/planner/cost"
	"github.com/planfuzz/planfuzz/internal/planner/memo"
	"github.com/planfuzz/planfuzz/internal/planner/rule"
	"github.com/planfuzz/planfuzz/internal/planner/search"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Name is what the planner calls itself.
const Name = "reference"

// Config is what a planner is started with.
type Config struct {
	Version string
	// Disabled rules are off whatever a task's options say.
	Disabled []string
	// Command is the words that run planner-oracle.
	Command []string
}

// A Planner implements the SDK's Planner and Pricer. It takes one call at a time.
type Planner struct {
	config  Config
	off     rule.Set
	texts   *lowerings
	catalog *cost.Catalog
	memo    *memo.Memo
	// priced is the base of the last witness. Those of one case come together.
	priced basePlan
}

// New returns a planner, or an error if config names an unknown rule.
func New(config Config) (*Planner, error) {
	off, err := rule.Named(config.Disabled...)
	return &Planner{config: config, off: off, texts: newLowerings(), catalog: cost.NewCatalog(), memo: memo.New()}, err
}

// Describe says what the planner models.
func (p *Planner) Describe(context.Context) (*pb.Description, error) {
	const roundingError = 1e-9
	d := &pb.Description{
		Name:            Name,
		Version:         p.config.Version,
		CostUnit:        cost.Unit,
		Languages:       []pb.Language{pb.Language_LANGUAGE_PROMQL, pb.Language_LANGUAGE_SQL},
		Searches:        search.Names(),
		StrongestSearch: search.MemoBruteForce.Name,
		Models: []pb.Fact{
			pb.Fact_FACT_ACCURACY, pb.Fact_FACT_LATENCY, pb.Fact_FACT_INTERVALS,
			pb.Fact_FACT_RAW_RETENTION, pb.Fact_FACT_RESULT_RETENTION, pb.Fact_FACT_SOURCES,
		},
		SharesWork:        true,
		AbsoluteTolerance: new(roundingError),
	}
	for _, r := range rule.All() {
		d.Rules = append(d.Rules, &pb.Rule{Name: r.Name, Kind: r.Kind})
	}
	return d, nil
}

// Plan chooses a plan for the task's workload.
func (p *Planner) Plan(_ context.Context, task *pb.PlanTask) (*pb.Reply, error) {
	reply, solution := p.plan(task)
	if task.GetOptions().GetExplain() {
		reply.Command = p.command(task.GetOptions())
		if reply.GetStatus() == pb.Status_STATUS_PLANNED {
			reply.Plan = memo.Explain(solution.Steps())
		}
	}
	return reply, nil
}

func (p *Planner) plan(task *pb.PlanTask) (*pb.Reply, memo.Solution) {
	setting, method, err := p.setUp(task)
	if err != nil {
		return unsupported(err), memo.Solution{}
	}
	queries := make([]memo.Query, len(task.GetWorkload().GetQueries()))
	for i, q := range task.GetWorkload().GetQueries() {
		if queries[i], err = p.query(q, task.GetOptions()); err != nil {
			return unsupported(err), memo.Solution{}
		}
	}
	solution, err := p.memo.Solve(setting, queries, method)
	if unmet, ok := errors.AsType[*search.UnmetError](err); ok {
		return &pb.Reply{Status: pb.Status_STATUS_INFEASIBLE, Reason: whyUnmet(unmet, queries, setting)}, solution
	} else if err != nil {
		return &pb.Reply{Status: pb.Status_STATUS_GAVE_UP, Reason: err.Error()}, solution
	}
	return &pb.Reply{Status: pb.Status_STATUS_PLANNED, Cost: solution.Cost, Optimal: method.Exact}, solution
}

func (p *Planner) setUp(task *pb.PlanTask) (memo.Setting, *search.Method, error) {
	method, err := search.Named(task.GetOptions().GetSearch())
	if err != nil {
		return memo.Setting{}, nil, err
	}
	off, err := rule.Named(task.GetOptions().GetDisabledRules()...)
	p.catalog.Reset(task.GetWorkload().GetSources())
	return memo.Setting{
		Catalog:        p.catalog,
		RetainsRaw:     !task.GetWorkload().GetDiscardsRawData(),
		RetainsResults: task.GetWorkload().GetRetainsResults(),
		Off:            p.off | off,
		Complete:       method.Exact,
	}, method, err
}

func unsupported(err error) *pb.Reply {
	return &pb.Reply{Status: pb.Status_STATUS_UNSUPPORTED, Reason: err.Error()}
}

func whyUnmet(unmet *search.UnmetError, queries []memo.Query, setting memo.Setting) string {
	n := unmet.Goal + 1
	switch {
	case !math.IsInf(unmet.Fastest, 1):
		return fmt.Sprintf("query %d must be answered within %g ms, and its fastest plan takes %.4g ms", n, queries[unmet.Goal].Deadline, unmet.Fastest)
	case setting.Off.WithoutSharing() != 0:
		return fmt.Sprintf("query %d needs raw data, which is not retained, or a rule that is off", n)
	default:
		return fmt.Sprintf("query %d needs raw data, which is not retained: no pane can answer it within its accuracy target", n)
	}
}

func (p *Planner) command(options *pb.Options) []string {
	words := append(slices.Clone(p.config.Command), "plan", "--workload", "{workload}")
	if options.GetSearch() != "" {
		words = append(words, "--search", options.GetSearch())
	}
	for _, name := range slices.Concat(p.config.Disabled, options.GetDisabledRules()) {
		words = append(words, "--disable-rule", name)
	}
	if options.GetIgnoreAccuracyGuarantees() {
		words = append(words, "--ignore-accuracy-guarantees")
	}
	return words
}
