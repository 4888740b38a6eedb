package trial

import (
	"fmt"
	"math"
	"testing"

	"github.com/planfuzz/planfuzz/internal/relation"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

func TestFault(t *testing.T) {
	const gaveUp, unsupported = -1, -2
	noPlan := math.Inf(1)
	reply := func(cost float64) *pb.Reply {
		status := map[float64]pb.Status{gaveUp: pb.Status_STATUS_GAVE_UP, unsupported: pb.Status_STATUS_UNSUPPORTED, noPlan: pb.Status_STATUS_INFEASIBLE}[cost]
		return &pb.Reply{Status: max(status, pb.Status_STATUS_PLANNED), Cost: cost}
	}
	for _, test := range []struct {
		why, relation string
		scale         float64
		// The costs of the base and of the related workload.
		a, b [2]float64
		want string
	}{
		{"nothing changes", "renamed", 1, [2]float64{100, 100}, [2]float64{100, 100}, ""},
		{"both are violated alike", "renamed", 1, [2]float64{100, 200}, [2]float64{100, 200}, ""},
		{"a gap creeps over the tolerance", "renamed", 1, [2]float64{100, 100.9}, [2]float64{100, 101.1}, ""},
		{"a gap opens", "renamed", 1, [2]float64{100, 100}, [2]float64{100, 200}, "regression in verdict, 2 times"},
		{"a gap closes", "renamed", 1, [2]float64{100, 200}, [2]float64{100, 100}, "improvement in verdict, 2 times"},
		{"a gap closes upwards", "renamed", 1, [2]float64{100, 200}, [2]float64{200, 200}, "regression in cost, 2 times"},
		{"a proven gap opens downwards", "renamed", 1, [2]float64{100, 100}, [2]float64{100, 50}, "regression in verdict, 2 times"},
		{"a likely gap opens downwards", "equivalent-rewrite", 1, [2]float64{100, 100}, [2]float64{100, 50}, "improvement in cost, 2 times"},
		{"a shared gap widens", "renamed", 1, [2]float64{100, 200}, [2]float64{100, 600}, "regression in cost, 3 times"},
		{"a plan is lost", "renamed", 1, [2]float64{100, 100}, [2]float64{noPlan, noPlan}, "regression in cost, +Inf times"},
		{"support is gained", "renamed", 1, [2]float64{unsupported, unsupported}, [2]float64{100, 100}, "improvement in cost, +Inf times"},
		{"a search gives up", "renamed", 1, [2]float64{100, 100}, [2]float64{gaveUp, gaveUp}, ""},
		{"only the unit changes", "renamed", 10, [2]float64{100, 100}, [2]float64{1000, 1000}, ""},
		{"the unit hides a saving", "renamed", 10, [2]float64{100, 100}, [2]float64{500, 500}, "improvement in cost, 2 times"},
		{"costs cannot be compared", "renamed", 0, [2]float64{100, 100}, [2]float64{500, 500}, ""},
		{"but plans can", "renamed", 0, [2]float64{100, 100}, [2]float64{noPlan, noPlan}, "regression in cost, +Inf times"},
	} {
		r, _ := relation.Named(test.relation)
		check := &relation.Check{Relation: r, Base: &pb.Workload{}, Related: &pb.Workload{}}
		court := Court{Planner: &pb.Description{}, Tolerance: relation.Tolerance{Relative: 0.01}, Scale: Scale{Factor: test.scale}}
		outcome := func(costs [2]float64) Outcome {
			replies := relation.Replies{Base: reply(costs[0]), Related: reply(costs[1])}
			return Outcome{Judgement: check.Judge(replies, court.Tolerance), Replies: replies}
		}
		tried := outcome(test.b)
		tried.Before = new(outcome(test.a))
		got := ""
		if _, o := court.Fault(check, tried); o.Fails() {
			got = fmt.Sprintf("%s in %s, %g times", o.Contrast.Change, o.Contrast.In, o.Contrast.Ratio)
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.why, got, test.want)
		}
	}
}
