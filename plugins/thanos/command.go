package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/prometheus/promql"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

const usage = `usage: thanos explain [--disable-rule NAME]... [--range N=SPAN:STEP]... [--] QUERY...

It runs the queries as one expression, and prints what was fetched, and whether each
answer is that of Prometheus's engine. --range 2=30m:1m makes the second a range query.
With no arguments, thanos is a plugin: fuzzer --planner PATH/thanos`

// commandFor returns the words that parseCommand reads as the same task.
func commandFor(task *pb.PlanTask) []string {
	words, texts := []string{os.Args[0], "explain"}, []string{"--"}
	for _, name := range task.GetOptions().GetDisabledRules() {
		words = append(words, "--disable-rule", name)
	}
	for i, q := range task.GetWorkload().GetQueries() {
		if r := q.GetRange(); r != nil {
			words = append(words, "--range", fmt.Sprintf("%d=%dms:%dms", i+1, r.GetSpanMs(), r.GetStepMs()))
		}
		texts = append(texts, q.GetText())
	}
	return append(words, texts...)
}

func parseCommand(args []string) (*pb.PlanTask, error) {
	task := &pb.PlanTask{Workload: &pb.Workload{}, Options: &pb.Options{Explain: true}}
	var ranges []string
	flags := flag.NewFlagSet("explain", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Func("range", "", func(value string) error { ranges = append(ranges, value); return nil })
	flags.Func("disable-rule", "", func(name string) error {
		task.Options.DisabledRules = append(task.Options.DisabledRules, name)
		return nil
	})
	switch err := flags.Parse(args[1:]); {
	case err != nil && !errors.Is(err, flag.ErrHelp):
		return nil, fmt.Errorf("%w\n%s", err, usage)
	case err != nil || args[0] != "explain" || flags.NArg() == 0:
		return nil, errors.New(usage)
	}
	for _, text := range flags.Args() {
		task.Workload.Queries = append(task.Workload.Queries, &pb.Query{Text: text, Language: pb.Language_LANGUAGE_PROMQL})
	}
	for _, value := range ranges {
		if !setRange(task.GetWorkload().GetQueries(), value) {
			return nil, fmt.Errorf("--range %s: want the number of a query, a span and a step, as in 1=30m:1m", value)
		}
	}
	return task, nil
}

func setRange(queries []*pb.Query, value string) (ok bool) {
	number, durations, _ := strings.Cut(value, "=")
	spanText, stepText, _ := strings.Cut(durations, ":")
	n, nErr := strconv.Atoi(number)
	span, spanErr := time.ParseDuration(spanText)
	step, stepErr := time.ParseDuration(stepText)
	if errors.Join(nErr, spanErr, stepErr) != nil || n < 1 || n > len(queries) || min(span, step) < 0 || step.Milliseconds() > math.MaxUint32 {
		return false
	}
	queries[n-1].Range = &pb.RangeEvaluation{SpanMs: uint64(span.Milliseconds()), StepMs: uint32(step.Milliseconds())}
	return true
}

// command reproduces a draft's figures without the fuzzer.
func command(ctx context.Context, args []string, out io.Writer) error {
	task, err := parseCommand(args)
	if err != nil {
		return err
	}
	p := newPlanner()
	reply, err := p.run(ctx, task)
	if err != nil {
		return err
	}
	posed, _ := pose(task.GetWorkload().GetQueries())
	expected, prometheus := make([]*pb.Answer, len(reply.GetAnswers())), promql.NewEngine(commonOptions())
	var text strings.Builder
	for _, e := range posed {
		if err := e.evaluate(ctx, prometheus, p.store.metered(), expected); err != nil {
			return fmt.Errorf("the Thanos engine answers, but Prometheus's does not: %w", err)
		}
		fmt.Fprintf(&text, "expression: %s\n", e.text)
	}
	for _, node := range reply.GetPlan().GetNodes() {
		if node.GetOperator() == "select" {
			fmt.Fprintf(&text, "select: %s, %.0f samples\n", node.GetDetail(), node.GetCost())
		}
	}
	for i, answer := range reply.GetAnswers() {
		fmt.Fprintf(&text, "query %d: %d series, %s\n", i+1, answer.GetRowCount(), cmp.Or(difference(answer, expected[i]), "the same as in Prometheus's engine"))
	}
	_, err = fmt.Fprintf(out, "%scost: %.0f samples fetched\n", &text, reply.GetCost())
	return err
}

// difference says how an answer differs from that of Prometheus's engine, or is "".
func difference(answer, expected *pb.Answer) string {
	if answer.GetRowCount() != expected.GetRowCount() {
		return fmt.Sprintf("but Prometheus's engine returns %d", expected.GetRowCount())
	}
	numbers := map[string][]float64{}
	for _, row := range expected.GetRows() {
		numbers[row.GetKey()] = row.GetNumbers()
	}
	for _, row := range answer.GetRows() {
		if want := numbers[row.GetKey()]; !slices.EqualFunc(row.GetNumbers(), want, nearlyEqual) {
			return fmt.Sprintf("but %s is %v, and in Prometheus's engine %v", row.GetKey(), row.GetNumbers(), want)
		}
	}
	return ""
}

func nearlyEqual(a, b float64) bool {
	return a == b || math.IsNaN(a) && math.IsNaN(b) || math.Abs(a-b) <= 1e-6*max(1, min(math.Abs(a), math.Abs(b)))
}
