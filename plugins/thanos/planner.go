package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/thanos-io/promql-engine/engine"
	"github.com/thanos-io/promql-engine/logicalplan"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// timedRuns is how many runs a measured time is the median of.
const timedRuns = 9

// A planner is called serially.
type planner struct {
	store     store
	optimizer *optimizer
	engine    *engine.Engine
}

func newPlanner() *planner {
	p := &planner{store: newStore(), optimizer: &optimizer{}}
	p.engine = engine.New(p.engineOptions())
	return p
}

func (p *planner) engineOptions() engine.Opts {
	return engine.Opts{EngineOpts: commonOptions(), LogicalOptimizers: []logicalplan.Optimizer{p.optimizer}, DecodingConcurrency: 1}
}

// commonOptions are the defaults of a Prometheus server, but that the fuzzer is left
// to say what is a hang.
func commonOptions() promql.EngineOpts {
	return promql.EngineOpts{
		Logger:                   slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})),
		MaxSamples:               50_000_000,
		Timeout:                  24 * time.Hour,
		NoStepSubqueryIntervalFn: func(int64) int64 { return time.Minute.Milliseconds() },
		EnableAtModifier:         true,
		EnableNegativeOffset:     true,
	}
}

func (*planner) Describe(context.Context) (*pb.Description, error) {
	d := &pb.Description{
		Name:          "thanos",
		Version:       engineVersion(),
		CostUnit:      "samples fetched",
		WorkUnit:      "samples fetched",
		Languages:     []pb.Language{pb.Language_LANGUAGE_PROMQL},
		LacksFeatures: []string{"approximation", "latency-bound", "phase", "no-raw-retention", "results-retained"},
		SharesWork:    true,
		Answers:       true,
		DryRuns:       true,
	}
	for _, r := range allRules() {
		d.Rules = append(d.Rules, &pb.Rule{Name: r.name, Kind: r.kind})
	}
	for _, m := range metrics() {
		d.Sources = append(d.Sources, m.source())
	}
	return d, nil
}

func engineVersion() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if module.Path == "github.com/thanos-io/promql-engine" {
				return module.Version
			}
		}
	}
	return "unknown"
}

func (p *planner) Plan(ctx context.Context, task *pb.PlanTask) (*pb.Reply, error) {
	if task.GetOptions().GetDryRun() {
		return &pb.Reply{Status: pb.Status_STATUS_GAVE_UP, Reason: "a dry run", Command: commandFor(task)}, nil
	}
	reply, err := p.run(ctx, task)
	if err != nil {
		return refusal(err)
	}
	if task.GetOptions().GetExplain() {
		reply.Command = commandFor(task)
	}
	return reply, nil
}

// run executes a workload. An error is the engine's, or says why it cannot be asked.
func (p *planner) run(ctx context.Context, task *pb.PlanTask) (*pb.Reply, error) {
	queries, options := task.GetWorkload().GetQueries(), task.GetOptions()
	rules, err := rulesWithout(options.GetDisabledRules())
	if err != nil {
		return nil, err
	}
	posed, err := pose(queries)
	if err != nil {
		return nil, err
	}
	if *p.optimizer = (optimizer{rules: rules}); options.GetExplain() || options.GetListRules() {
		p.optimizer.changed = map[*parser.VectorSelector][]string{}
	}
	reply := &pb.Reply{Status: pb.Status_STATUS_PLANNED, Answers: make([]*pb.Answer, len(queries))}
	if options.GetExplain() {
		reply.Plan = &pb.Plan{Roots: make([]uint32, len(queries))}
	}
	for _, e := range posed {
		meter := p.store.metered()
		if options.GetExplain() {
			err = p.explain(ctx, e, meter, reply)
		} else {
			err = e.evaluate(ctx, p.engine, meter, reply.GetAnswers())
		}
		if err != nil {
			return nil, err
		}
		reply.Cost += float64(meter.samples())
	}
	if options.GetListRules() {
		reply.UsedRules = p.optimizer.used()
	}
	return reply, nil
}

// refusal tells a query that the engine rejects from a panic that it recovered from.
func refusal(err error) (*pb.Reply, error) {
	if _, ok := errors.AsType[runtime.Error](err); ok || strings.Contains(err.Error(), "unexpected panic") {
		return nil, err
	}
	reason := err.Error()
	if parseErrors, ok := errors.AsType[parser.ParseErrors](err); ok {
		reason = parseErrors[0].Err.Error()
	}
	// The summary counts equal reasons together, so the series that one names are cut off.
	reason, _, _ = strings.Cut(reason, " {")
	return &pb.Reply{Status: pb.Status_STATUS_UNSUPPORTED, Reason: reason}, nil
}

func (p *planner) Measure(ctx context.Context, task *pb.MeasureTask) (*pb.Reply, error) {
	reply := &pb.Reply{Status: pb.Status_STATUS_PLANNED}
	for _, side := range task.GetSides() {
		m, err := p.measure(ctx, side, task.GetTimed())
		if err != nil {
			return refusal(err)
		}
		reply.Measurements = append(reply.Measurements, m)
	}
	return reply, nil
}

func (p *planner) measure(ctx context.Context, side *pb.PlanTask, timed bool) (*pb.Measurement, error) {
	plain := &pb.PlanTask{Workload: side.GetWorkload(), Options: &pb.Options{DisabledRules: side.GetOptions().GetDisabledRules()}}
	reply, err := p.run(ctx, plain)
	if err != nil || !timed {
		return &pb.Measurement{Answers: reply.GetAnswers()}, err
	}
	seconds := make([]float64, timedRuns)
	for i := range seconds {
		started := time.Now()
		if _, err := p.run(ctx, plain); err != nil {
			return nil, err
		}
		seconds[i] = time.Since(started).Seconds()
	}
	slices.Sort(seconds)
	return &pb.Measurement{Seconds: seconds[timedRuns/2], Work: reply.GetCost(), Answers: reply.GetAnswers()}, nil
}
