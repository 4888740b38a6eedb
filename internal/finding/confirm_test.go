package finding

import (
	"context"
	"testing"
	"time"

	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/supervisor"
	"github.com/planfuzz/planfuzz/internal/trial"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A stopwatch is an oracle that gives its measurements in turn, and crashes when it
// has none left. It prices every workload at 1.
type stopwatch struct {
	trial.Oracle
	left []*pb.Measurement
}

func (*stopwatch) Description() *pb.Description { return &pb.Description{Measures: true} }

func (*stopwatch) Plan(_ context.Context, tasks []*pb.PlanTask, _ time.Duration) (results []supervisor.Result, err error) {
	for range tasks {
		results = append(results, supervisor.Result{Reply: &pb.Reply{Status: pb.Status_STATUS_PLANNED, Cost: 1}})
	}
	return results, nil
}

func (*stopwatch) Price(context.Context, []*pb.PriceTask, time.Duration) (results []supervisor.Result, err error) {
	return results, nil
}

func (s *stopwatch) Measure(_ context.Context, tasks []*pb.MeasureTask, _ time.Duration) (results []supervisor.Result, err error) {
	for _, task := range tasks {
		result := supervisor.Result{Failure: &supervisor.Failure{Kind: supervisor.Crash}}
		if n := len(task.GetSides()); n <= len(s.left) {
			result, s.left = supervisor.Result{Reply: &pb.Reply{Status: pb.Status_STATUS_PLANNED, Measurements: s.left[:n]}}, s.left[n:]
		}
		results = append(results, result)
	}
	return results, nil
}

func TestTimeAloneMustShowAChangeTwice(t *testing.T) {
	fast, slow, stopped := &pb.Measurement{Seconds: 1}, &pb.Measurement{Seconds: 2}, &pb.Measurement{Seconds: 3, TimedOut: true}
	for name, test := range map[string]struct {
		worse     []*pb.Measurement
		confirmed bool
	}{
		"slower twice":            {[]*pb.Measurement{slow, slow}, true},
		"slower once":             {[]*pb.Measurement{slow, fast}, false},
		"more work":               {[]*pb.Measurement{{Seconds: 2, Work: 1}}, true},
		"stopped, and not redone": {[]*pb.Measurement{stopped}, true},
	} {
		a, b := &stopwatch{left: []*pb.Measurement{fast, fast}}, &stopwatch{left: test.worse}
		f := shrunk(t, "x", dearer(""))
		err := Examiner{Court: trial.Court{Oracle: b, Baseline: a}, Confirm: true}.confirmChange(t.Context(), &f)
		if err != nil || f.Confirmed != test.confirmed || (f.Outcome.Evidence == relation.Proven) != test.confirmed || len(b.left) > 0 {
			t.Errorf("%s: confirmed is %v, with %d timings left: %v", name, f.Confirmed, len(b.left), err)
		}
	}
}

func TestACrashInExecutionIsNoSearchMiss(t *testing.T) {
	miss := shrunk(t, "x", diagnosed(SearchMiss))
	miss.Relation, _ = relation.Named("added-query")
	miss.Check.Relation = miss.Relation
	crash := miss
	examiner := Examiner{Court: trial.Court{Oracle: &stopwatch{}, Options: &pb.Options{}}, Confirm: true}
	if err := examiner.confirm(t.Context(), &crash); err != nil || crash.Kind() != Kind(supervisor.Crash) {
		t.Fatalf("got a %s: %v", crash.Kind(), err)
	}
	if findings := classify(miss, crash); len(findings) != 2 || findings[0].ID == findings[1].ID {
		t.Errorf("got %v", tally(findings))
	}
}
