// Faulty is the reference planner with a fault, for tests of supervision. The fault
// strikes on any workload in which a query holds the word "poison".
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"iter"
	"math"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/planner"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
	"github.com/planfuzz/planfuzz/sdk"
)

var (
	fault      = flag.String("fault", "", "what goes wrong")
	off        = flag.String("disable-rule", "", "a rule to switch off")
	concurrent = flag.Bool("concurrent", false, "take concurrent calls")
	plain      = flag.Bool("plain", false, "claim no query feature")
	pids       = flag.String("pids", "", "a folder in which to name each process that it starts")
	slowWhile  = flag.String("slow-while", "", "while this file exists, be slow, and count calls in the process's file")
)

type faulty struct {
	mu    sync.Mutex
	inner *planner.Planner
	calls int
}

func (f *faulty) Describe(ctx context.Context) (*pb.Description, error) {
	d, err := f.inner.Describe(ctx)
	d.Name, d.Concurrent = "faulty", *concurrent
	if *plain {
		d.LacksFeatures = lang.FeatureNames()
	}
	if *fault == "no-such-feature" {
		d.LacksFeatures = []string{"teleport"}
	}
	return d, err
}

func (f *faulty) Plan(ctx context.Context, task *pb.PlanTask) (*pb.Reply, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.calls++
	if _, err := os.Stat(*slowWhile); err == nil {
		_ = os.WriteFile(fmt.Sprint(*pids, "/", os.Getpid()), make([]byte, f.calls), 0o666)
		time.Sleep(20 * time.Millisecond)
	}
	reply, _ := f.inner.Plan(ctx, task)
	switch queries := task.GetWorkload().GetQueries(); {
	case *fault == "noise":
		fmt.Printf("1|1|unix|/nowhere|grpc|\n%s", strings.Repeat("noise ", 100))
		fmt.Fprintln(os.Stderr, `panic: only noise {"@level": "error"}`)
	case *fault == "tires" && f.calls == 40:
		fmt.Fprintln(os.Stderr, "too tired to go on")
		os.Exit(9)
	case *fault == "two-panics" && len(queries) > 0 && strings.Contains(queries[0].GetText(), "offset"):
		panic("an offset")
	case *fault == "two-panics" && len(queries) > 0 && strings.Contains(queries[0].GetText(), "!~"):
		panic("a pattern")
	case *fault == "explain-panic" && task.GetOptions().GetExplain():
		panic("no plan to show")
	case *fault == "narrow" && slices.ContainsFunc(queries, beyondNarrow):
		return &pb.Reply{Status: pb.Status_STATUS_UNSUPPORTED, Reason: "too fancy"}, nil
	case *fault == "drifts":
		reply.Cost *= 1 + float64(f.calls%7)/100
	case *fault == "always-nan":
		reply.Cost = math.NaN()
	case *fault == "lost-root" && reply.GetPlan() != nil:
		reply.Plan.Roots[0] = 1000
	case *fault == "no-answers":
		return &pb.Reply{Status: pb.Status_STATUS_UNSUPPORTED, Reason: "not today"}, nil
	case *fault == "few-answers" && f.calls > 1:
		return &pb.Reply{Status: pb.Status_STATUS_GAVE_UP, Reason: "<b>`one`|\x1b[31m is enough"}, nil
	case slices.ContainsFunc(queries, poisoned):
		return strike(reply)
	}
	return reply, nil
}

func beyondNarrow(q *pb.Query) bool {
	return q.GetRange() != nil || slices.ContainsFunc([]string{" offset ", "histogram_quantile", "HAVING"}, func(word string) bool {
		return strings.Contains(q.GetText(), word)
	})
}

// muddled gets batches wrong.
type muddled struct{ *faulty }

func (f muddled) PlanBatch(ctx context.Context, tasks []*pb.PlanTask) iter.Seq2[*pb.Reply, error] {
	return func(yield func(*pb.Reply, error) bool) {
		if *fault == "batch-reversed" {
			slices.Reverse(tasks)
		} else {
			tasks = tasks[:1]
		}
		for _, task := range tasks {
			if !yield(f.Plan(ctx, task)) {
				return
			}
		}
	}
}

func poisoned(q *pb.Query) bool { return strings.Contains(q.GetText(), "poison") }

func strike(reply *pb.Reply) (*pb.Reply, error) {
	fmt.Fprintln(os.Stderr, "last words ``` \x1b[2J")
	switch *fault {
	case "panic":
		panic("poisoned")
	case "exit":
		os.Exit(7)
	case "error":
		return nil, errors.New("poisoned")
	case "spin":
		for {
		}
	case "stop":
		_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
		select {}
	case "sleep":
		time.Sleep(time.Hour)
	case "eat":
		eat()
	case "child-eats":
		child := exec.Command(os.Args[0], "-fault", "only-eat", "-pids", *pids)
		_ = child.Run()
	case "nan":
		reply.Cost = math.NaN()
	case "negative":
		reply.Cost = -1
	case "no-status":
		return nil, nil
	}
	return reply, nil
}

// eat takes a gigabyte, and no more in case nothing stops it.
func eat() {
	var eaten [][]byte
	for range 64 {
		eaten = append(eaten, bytes.Repeat([]byte{1}, 16<<20))
		time.Sleep(5 * time.Millisecond)
	}
	time.Sleep(time.Hour)
	runtime.KeepAlive(eaten)
}

type pricing struct{ *faulty }

func (f pricing) Price(ctx context.Context, task *pb.PriceTask) (*pb.Reply, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if *fault == "price-panic" && poisoned(task.GetQuery()) {
		panic("poisoned")
	}
	return f.inner.Price(ctx, task)
}

func main() {
	flag.Parse()
	if *fault == "noise" {
		fmt.Print("starting | up\nstill starting... ")
	}
	if *pids != "" {
		note(os.Getpid())
		if child := exec.Command("sleep", "600"); *fault != "" && child.Start() == nil {
			note(child.Process.Pid)
		}
	}
	if *fault == "only-eat" {
		eat()
	}
	inner, err := planner.New(planner.Config{Disabled: strings.Fields(*off)})
	if err != nil {
		panic(err)
	}
	switch *fault {
	case "no-price":
		sdk.Serve(&faulty{inner: inner})
	case "batch-reversed", "batch-short":
		sdk.Serve(muddled{&faulty{inner: inner}})
	default:
		sdk.Serve(pricing{&faulty{inner: inner}})
	}
}

func note(pid int) { _ = os.WriteFile(fmt.Sprint(*pids, "/", pid), nil, 0o666) }
