package sdk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

func task(texts ...string) *pb.PlanTask {
	w := &pb.Workload{}
	for _, text := range texts {
		w.Queries = append(w.Queries, &pb.Query{Text: text})
	}
	return &pb.PlanTask{Workload: w}
}

func planned() (*pb.Reply, error) { return &pb.Reply{Status: pb.Status_STATUS_PLANNED}, nil }

func ask(c *cache, task *pb.PlanTask, plan func() (*pb.Reply, error)) (reply *pb.Reply, err error) {
	for reply, err = range throughCache(c, []*pb.PlanTask{task}, func([]*pb.PlanTask) replies {
		return func(yield func(*pb.Reply, error) bool) { yield(plan()) }
	}) {
		break
	}
	return reply, err
}

func TestABatchAsksOnlyWhatIsUnknown(t *testing.T) {
	c, anew := newCache(cacheBytes), task("b")
	anew.Options = &pb.Options{BypassCache: true}
	var asked, got []string
	plan := func(tasks []*pb.PlanTask) replies {
		return each(t.Context(), tasks, func(_ context.Context, task *pb.PlanTask) (*pb.Reply, error) {
			asked = append(asked, task.GetWorkload().GetQueries()[0].GetText())
			return &pb.Reply{Reason: asked[len(asked)-1]}, nil
		})
	}
	for _, batch := range [][]*pb.PlanTask{{task("a")}, {task("a"), task("b"), anew, task("b"), anew, task("c"), task("a")}} {
		for reply := range throughCache(c, batch, plan) {
			got = append(got, reply.GetReason()+map[bool]string{true: "*"}[reply.GetCached()])
		}
	}
	if fmt.Sprint(asked, got) != "[a b b b c] [a a* b b b* b c a*]" {
		t.Errorf("asked %v, and got %v", asked, got)
	}
}

func TestCacheKeyIsTheExactTask(t *testing.T) {
	c := newCache(cacheBytes)
	searching := task("x", "y")
	searching.Options = &pb.Options{Search: "other"}
	for i, test := range []struct {
		task *pb.PlanTask
		hit  bool
	}{
		{task("x", "y"), false},
		{task("x", "y"), true},
		{task("y", "x"), false},
		{task("x", "y "), false},
		{searching, false},
		{task("y", "x"), true},
	} {
		if reply, err := ask(c, test.task, planned); err != nil || reply.GetCached() != test.hit {
			t.Errorf("task %d: cached is %t, error %v", i, reply.GetCached(), err)
		}
	}
}

func TestCacheIsBoundedInBytes(t *testing.T) {
	const limit = 100 << 10
	c := newCache(limit)
	for i := range 1000 {
		_, _ = ask(c, task(fmt.Sprint(i)), func() (*pb.Reply, error) { return &pb.Reply{Reason: string(make([]byte, 1000))}, nil })
	}
	if c.CleanUp(); c.EstimatedSize() == 0 || c.EstimatedSize() > limit/1000 {
		t.Errorf("it holds %d replies of a kilobyte", c.EstimatedSize())
	}
}

func TestErrorsAreNotCached(t *testing.T) {
	c := newCache(cacheBytes)
	_, _ = ask(c, task("x"), func() (*pb.Reply, error) { return &pb.Reply{}, errors.New("once") })
	if reply, err := ask(c, task("x"), planned); err != nil || reply.GetCached() {
		t.Errorf("got %v, %v", reply, err)
	}
}

// The fuzzer's timeout is for one reply, so a slow planner's must not wait for the batch.
func TestSlowRepliesAreSentAtOnce(t *testing.T) {
	var sizes []int
	err := answer(each(t.Context(), []*pb.PlanTask{task(), task(), task()},
		func(context.Context, *pb.PlanTask) (*pb.Reply, error) {
			time.Sleep(2 * flushAfter)
			return planned()
		}), 3,
		func(replies []*pb.Reply) error {
			sizes = append(sizes, len(replies))
			return nil
		})
	if err != nil || !slices.Equal(sizes, []int{1, 1, 1}) {
		t.Errorf("sent %v, error %v", sizes, err)
	}
}
