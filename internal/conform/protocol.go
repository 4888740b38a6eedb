package conform

import (
	"context"
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/supervisor"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

func (t *Trial) describe(context.Context) error {
	var f faults
	d := t.planner
	f.addIf(d.GetName() == "", "it has no name")
	f.addIf(d.GetStrongestSearch() != "" && !slices.Contains(d.GetSearches(), d.GetStrongestSearch()), "its strongest search is not among its searches")
	for what, names := range map[string][]string{"searches": d.GetSearches(), "rules": names(d.GetRules()), "sources": names(d.GetSources())} {
		distinct := slices.Compact(slices.Sorted(slices.Values(names)))
		f.addIf(len(distinct) < len(names) || slices.Contains(names, ""), "each of its %s must have a name of its own", what)
	}
	t.conclude("description", f, "%s; searches: %d, rules: %d, sources of its own: %d",
		strings.TrimSpace(d.GetName()+" "+d.GetVersion()), len(d.GetSearches()), len(d.GetRules()), len(d.GetSources()))
	return nil
}

func names[Named interface{ GetName() string }](all []Named) (names []string) {
	for _, one := range all {
		names = append(names, one.GetName())
	}
	return names
}

// gap is the share by which two costs differ, if both replies have one.
func gap(a, b *pb.Reply) float64 {
	if a.GetStatus() != pb.Status_STATUS_PLANNED || b.GetStatus() != pb.Status_STATUS_PLANNED || a.GetCost() == b.GetCost() {
		return 0
	}
	return math.Abs(a.GetCost()-b.GetCost()) / max(a.GetCost(), b.GetCost())
}

// same allows for the ways in which replies have been seen to vary, and then some.
func (t *Trial) same(a, b *pb.Reply) bool {
	return (t.fickle || a.GetStatus() == b.GetStatus()) && gap(a, b) <= max(t.RelativeTolerance, 3*t.advice.Drift)
}

// determinism plans the sample again, in the same process and in a new one.
func (t *Trial) determinism(ctx context.Context) error {
	oracles, where := []*supervisor.Oracle{t.Oracle}, ""
	if another, err := t.Oracle.Another(ctx); err != nil {
		t.advice.OneJob = true
		t.say(Note, "determinism", "a second process would not start beside the first: %v", err)
	} else {
		defer another.Close()
		oracles, where = append(oracles, another), ", and in a new process"
	}
	for _, oracle := range oracles {
		if err := t.planAgain(ctx, oracle); err != nil {
			return err
		}
	}
	if t.fickle {
		t.say(Note, "determinism", "a workload does not always get the same status")
	}
	grade := OK
	if t.advice.Drift > t.RelativeTolerance {
		grade = Note
	}
	t.say(grade, "determinism", "%d workloads planned again%s: costs moved by at most %.2g%%", len(t.sample), where, 100*t.advice.Drift)
	return nil
}

// planAgain notes how the replies for the sample vary.
func (t *Trial) planAgain(ctx context.Context, oracle *supervisor.Oracle) error {
	for _, before := range t.sample {
		results, err := oracle.Plan(ctx, []*pb.PlanTask{t.task(before.workload, nil)}, oracle.Timeout())
		if err != nil {
			return err
		}
		t.advice.Drift = max(t.advice.Drift, gap(before.Reply, results[0].Reply))
		t.fickle = t.fickle || before.Reply.GetStatus() != results[0].Reply.GetStatus()
	}
	return nil
}

// batches sends the sample all at once. The supervisor mends a batch that goes
// wrong by sending its tasks one by one, and so the sign of that is an incident.
func (t *Trial) batches(ctx context.Context) error {
	var tasks []*pb.PlanTask
	for _, alone := range t.sample {
		tasks = append(tasks, t.task(alone.workload, nil))
	}
	before := len(t.Oracle.Stats().Incidents)
	results, err := t.Oracle.Plan(ctx, tasks, t.Oracle.Timeout())
	if err != nil {
		return err
	}
	var f faults
	for _, incident := range t.Oracle.Stats().Incidents[before:] {
		f.addIf(true, "a batch of tasks that it answers one by one ended in: %s", &incident.Failure)
	}
	for i, result := range results {
		matches := func(alone answered) bool { return t.same(alone.Reply, result.Reply) }
		f.addIf(!matches(t.sample[i]) && slices.ContainsFunc(t.sample, matches), "the replies to a batch are not in the order of its tasks")
		f.addIf(!slices.ContainsFunc(t.sample, matches), "a task gets another reply in a batch than it does alone")
	}
	if len(f) == 0 && !slices.ContainsFunc(t.sample, func(a answered) bool { return !t.same(a.Reply, t.sample[0].Reply) }) {
		t.say(Note, "batches", "the replies to %d tasks are all alike, so their order does not show", len(tasks))
	} else {
		t.conclude("batches", f, "one reply to each of %d tasks, in order", len(tasks))
	}
	return nil
}

func (t *Trial) statuses(ctx context.Context) error {
	nonsense, err := t.plan(ctx, workload.WithQueries(t.trivial, workload.Respell(t.trivial.GetQueries()[0], "this is (no query")), nil)
	if err != nil {
		return err
	}
	var f faults
	f.addIf(nonsense.Failure != nil && nonsense.Failure.Kind == supervisor.BadReply, "text that is no query gets: %s", nonsense)
	for _, a := range append(slices.Clip(t.sample), nonsense) {
		f.addIf(a.Failure == nil && !a.planned() && a.Reply.GetReason() == "", "a reply with %s has no reason", a.Reply.GetStatus())
		answers, queries := len(a.Reply.GetAnswers()), len(a.workload.GetQueries())
		f.addIf(t.planner.GetAnswers() && a.planned() && answers != queries, "it claims answers, but a reply does not have one for each query")
	}
	t.conclude("statuses", f, "each cost is finite and not negative, and each other reply has a reason")
	if nonsense.Failure != nil {
		t.say(Note, "statuses", "text that is no query should be unsupported, and gets: %s", nonsense)
	}
	return nil
}

var extension = regexp.MustCompile(`^[a-zA-Z0-9]+$`)

func (t *Trial) explain(ctx context.Context) error {
	var f faults
	shown := false
	for _, plain := range t.sample {
		a, err := t.plan(ctx, plain.workload, &pb.Options{Explain: true})
		if err != nil {
			return err
		}
		f.addIf(a.Failure != nil, "asked to explain what it can plan: %s", a)
		f.addIf(a.Failure == nil && !t.same(a.Reply, plain.Reply), "asking it to explain changes the cost")
		f, shown = append(f, explanationFaults(a)...), shown || a.Reply.GetPlan() != nil
	}
	if t.planner.GetDryRuns() {
		a, err := t.plan(ctx, t.trivial, &pb.Options{Explain: true, DryRun: true})
		if err != nil {
			return err
		}
		f.addIf(a.Reply.GetStatus() != pb.Status_STATUS_GAVE_UP, "it claims dry runs, but does not reply to one with STATUS_GAVE_UP")
	}
	if !shown && len(f) == 0 {
		t.say(Note, "explain", "it gives no plan, so drafts will show only costs")
	} else {
		t.conclude("explain", f, "its plans are well formed, and cost what they do unexplained")
	}
	return nil
}

func explanationFaults(a answered) (f faults) {
	plan, own, script := a.Reply.GetPlan(), a.Reply.GetOwnWorkload(), a.Reply.GetScript()
	outside := func(index uint32) bool { return int(index) >= len(plan.GetNodes()) }
	f.addIf(len(plan.GetNodes()) > 0 && len(plan.GetRoots()) != len(a.workload.GetQueries()), "a plan does not have one root for each query")
	f.addIf(slices.ContainsFunc(plan.GetRoots(), outside), "a plan's root is not among its nodes")
	for _, node := range plan.GetNodes() {
		f.addIf(slices.ContainsFunc(node.GetInputs(), outside), "a node's input is not among the plan's nodes")
	}
	f.addIf(own != "" && !json.Valid([]byte(own)), "own_workload is not JSON")
	f.addIf(script != nil && !extension.MatchString(script.GetExtension()), "a script's extension is not letters and digits")
	return f
}
