// Package conform tries a plugin before its first campaign: whether it keeps the
// protocol, and which queries it takes.
//
// A planner that crashes or is wrong still keeps the protocol. Those faults are a
// campaign's to find, and are only remarked on here.
package conform

import (
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/generate"
	"github.com/planfuzz/planfuzz/internal/supervisor"
	"github.com/planfuzz/planfuzz/internal/trial"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Grade is how a part of the trial went.
type Grade string

// The grades.
const (
	OK     Grade = "ok"
	Note   Grade = "note"
	Broken Grade = "BROKEN"
)

// A Remark is one line of the account.
type Remark struct {
	Grade       Grade
	Topic, Text string
}

// A Trial is a plugin, and what a campaign would ask of it by default.
type Trial struct {
	Oracle            *supervisor.Oracle
	Cases             generate.Config
	Options           *pb.Options
	RelativeTolerance float64
	// Tell is called with each remark as it is made.
	Tell func(Remark)

	planner *pb.Description
	advice  Advice
	broken  []string
	// trivial is a workload that the planner is known to plan.
	trivial *pb.Workload
	// sample holds a campaign's cases, of the features that the planner takes.
	sample []answered
	// fickle is set if a workload does not always get the same status.
	fickle bool
}

// Advice is what a first campaign should be told.
type Advice struct {
	// Languages holds those that work.
	Languages []LanguageAdvice
	// Drift is the largest share by which the cost of one workload varied.
	Drift   float64
	Slowest time.Duration
	// OneJob is set if only one process of the planner can run at a time.
	OneJob bool
}

// LanguageAdvice names the features to leave out of one language.
type LanguageAdvice struct {
	Name    string
	Without []string
}

// Run returns the topics in which the plugin breaks the protocol. An error means that
// the plugin could not be tried.
func (t *Trial) Run(ctx context.Context) (broken []string, advice Advice, err error) {
	t.planner = t.Oracle.Description()
	steps := []func(context.Context) error{
		t.describe, t.languages, t.determinism, t.batches, t.statuses, t.explain, t.rules, t.searches, t.price, t.measure,
	}
	for i, step := range steps {
		if err := step(ctx); err != nil {
			return t.broken, t.advice, err
		}
		if i > 0 && t.trivial == nil { // the rest needs a cost
			break
		}
	}
	return t.broken, t.advice, nil
}

func (t *Trial) say(grade Grade, topic, format string, args ...any) {
	if grade == Broken && !slices.Contains(t.broken, topic) {
		t.broken = append(t.broken, topic)
	}
	t.Tell(Remark{grade, topic, fmt.Sprintf(format, args...)})
}

// conclude reports each fault of a topic, or else that all is well.
func (t *Trial) conclude(topic string, faults []string, format string, args ...any) {
	slices.Sort(faults)
	for _, fault := range slices.Compact(faults) {
		t.say(Broken, topic, "%s", fault)
	}
	if len(faults) == 0 {
		t.say(OK, topic, format, args...)
	}
}

// faults collects what is wrong.
type faults []string

func (f *faults) addIf(wrong bool, format string, args ...any) {
	if wrong {
		*f = append(*f, fmt.Sprintf(format, args...))
	}
}

// An answered workload is one with what came of planning it.
type answered struct {
	workload *pb.Workload
	supervisor.Result
}

func (a answered) planned() bool { return a.Reply.GetStatus() == pb.Status_STATUS_PLANNED }

// String says what came in place of a cost.
func (a answered) String() string {
	if a.Failure != nil {
		return a.Failure.String()
	}
	return a.Reply.GetStatus().String() + ": " + a.Reply.GetReason()
}

// task asks for w to be planned anew, with more options if that is not nil.
func (t *Trial) task(w *pb.Workload, more *pb.Options) *pb.PlanTask {
	anew := &pb.Options{BypassCache: true}
	proto.Merge(anew, more)
	return trial.Court{Options: t.Options}.Task(w, anew)
}

func (t *Trial) plan(ctx context.Context, w *pb.Workload, more *pb.Options) (answered, error) {
	started := time.Now()
	results, err := t.Oracle.Plan(ctx, []*pb.PlanTask{t.task(w, more)}, t.Oracle.Timeout())
	if err != nil {
		return answered{}, err
	}
	if results[0].Failure == nil && more == nil {
		t.advice.Slowest = max(t.advice.Slowest, time.Since(started))
	}
	return answered{w, results[0]}, nil
}
