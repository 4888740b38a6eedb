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

	"github.com/planfuzz/planfuzz/internal/planner/algebra"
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

// Plan chooses a plan for the task's workload. A plan that is to be shown is
// validated first, and an invalid one is an error.
func (p *Planner) Plan(_ context.Context, task *pb.PlanTask) (*pb.Reply, error) {
	s := p.solve(task)
	if task.GetOptions().GetListRules() && s.reply.GetStatus() == pb.Status_STATUS_PLANNED {
		s.reply.UsedRules = (memo.Rules(s.Steps()) &^ s.setting.Off).Names() // one query can read a node twice with no rule
	}
	if !task.GetOptions().GetExplain() {
		return s.reply, nil
	}
	s.reply.Command = p.command(task.GetOptions())
	if s.reply.GetStatus() == pb.Status_STATUS_PLANNED {
		roots := s.Steps()
		if err := memo.Validate(roots, s.queries, s.setting, s.Cost); err != nil {
			return nil, fmt.Errorf("the chosen plan is invalid: %w", err)
		}
		s.reply.Plan = memo.Explain(roots)
	}
	return s.reply, nil
}

// solved is the answer to a task. Unless that has a plan, it is only the reply.
type solved struct {
	reply *pb.Reply
	memo.Solution
	queries []memo.Query
	setting memo.Setting
}

func (p *Planner) solve(task *pb.PlanTask) solved {
	setting, method, err := p.setUp(task)
	if err != nil {
		return solved{reply: unsupported(err)}
	}
	queries := make([]memo.Query, len(task.GetWorkload().GetQueries()))
	for i, q := range task.GetWorkload().GetQueries() {
		if queries[i], err = p.query(q, task.GetOptions()); err != nil {
			return solved{reply: unsupported(err)}
		}
	}
	solution, err := p.memo.Solve(setting, queries, method)
	if errors.Is(err, memo.ErrTooLarge) && method == search.MILP {
		// It owes its best plan, though with covers left out it can prove nothing.
		setting.Complete = false
		solution, err = p.memo.Solve(setting, queries, method)
	}
	if unmet, ok := errors.AsType[*search.UnmetError](err); ok {
		return solved{reply: &pb.Reply{Status: pb.Status_STATUS_INFEASIBLE, Reason: p.whyUnmet(unmet, task, queries, setting)}}
	} else if err != nil {
		return solved{reply: &pb.Reply{Status: pb.Status_STATUS_GAVE_UP, Reason: err.Error()}}
	}
	reply := &pb.Reply{Status: pb.Status_STATUS_PLANNED, Cost: solution.Cost, Optimal: setting.Complete && solution.Slack == 0}
	if setting.Complete && solution.Slack > 0 {
		reply.Gap = new(solution.Slack / solution.Cost)
	}
	return solved{reply, solution, queries, setting}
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

// whyUnmet names the requirement that no plan meets. It uses the memo again.
func (p *Planner) whyUnmet(unmet *search.UnmetError, task *pb.PlanTask, queries []memo.Query, setting memo.Setting) string {
	n, q := unmet.Goal+1, queries[unmet.Goal]
	if !math.IsInf(unmet.Fastest, 1) {
		bound := "interval"
		if q.Deadline == float64(task.GetWorkload().GetQueries()[unmet.Goal].GetMaxLatencyMs()) {
			bound = "latency bound"
		}
		return fmt.Sprintf("query %d cannot meet its %s of %g ms: its fastest plan takes %.4g ms", n, bound, q.Deadline, unmet.Fastest)
	}
	q.Target, q.Deadline = algebra.Accuracy{Epsilon: coarseEpsilon, Delta: defaultDelta}, math.MaxFloat32
	if _, err := p.memo.Solve(setting, []memo.Query{q}, search.Legacy); err == nil {
		return fmt.Sprintf("query %d cannot meet its accuracy target: an exact answer needs raw data, which is not retained", n)
	}
	return fmt.Sprintf("query %d needs raw data, which is not retained: no rule that is on can answer it from panes", n)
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
