package main

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

func TestCommandCarriesTheWholeTask(t *testing.T) {
	task := taskOf(&pb.Options{Explain: true, DisabledRules: []string{"merge-selects", "sort-matchers"}}, `-queue_depth`, `memory_bytes`)
	task.Workload.Queries[1].Range = &pb.RangeEvaluation{StepMs: 1500, SpanMs: 600_000}
	if got, err := parseCommand(commandFor(task)[1:]); err != nil || !proto.Equal(got, task) {
		t.Errorf("%q is read as %v, %v", commandFor(task), got, err)
	}
}

func TestCommandPrintsTheFigures(t *testing.T) {
	var out strings.Builder
	const want = `expression: label_replace(sum(queue_depth{job="db"}), "__query__", "1", "", "") or label_replace(count(queue_depth), "__query__", "2", "", "")
select: {__name__="queue_depth"}[5m] for sum, 36 series, 360 samples
select: {__name__="queue_depth"}[5m] for count, 36 series, 360 samples
query 1: 1 series, the same as in Prometheus's engine
query 2: 1 series, the same as in Prometheus's engine
cost: 720 samples fetched
`
	if err := command(t.Context(), []string{"explain", `sum(queue_depth{job="db"})`, `count(queue_depth)`}, &out); err != nil || out.String() != want {
		t.Errorf("got %v and\n%s", err, &out)
	}
}

func TestBadCommands(t *testing.T) {
	for args, want := range map[string]string{
		"--help":                        "usage:",
		"explain":                       "usage:",
		"explain --rule x up":           "not defined: -rule",
		"explain --disable-rule x up":   `unknown rule "x"`,
		"explain --range 2=30m:1m up":   "--range 2=30m:1m: want",
		"explain --range 1=30m up":      "--range 1=30m: want",
		"explain --range 1=30m:0s up":   "needs a step",
		"explain --range 1=1000h:1s up": "at most 11000",
		"explain up sum(":               "unclosed left parenthesis",
	} {
		if err := command(t.Context(), strings.Fields(args), &strings.Builder{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", args, err, want)
		}
	}
}
