package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/storage"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// tag is the label that says which query a series answers. Such names are reserved,
// so no series has it already.
const tag = "__query__"

// maxSteps is the limit of Prometheus's and Thanos's HTTP APIs.
const maxSteps = 11_000

// An expression is queries that are evaluated at the same times, posed as one,
// because the engine shares nothing between expressions:
//
//	label_replace(q1, "__query__", "1", "", "") or label_replace(q2, "__query__", "2", "", "")
//
// The tags differ, so `or` drops nothing. A query by itself is tagged too: the engine
// passes the name of the function around a selector to the store, and keeps selects
// apart by it.
type expression struct {
	text string
	// queries are indexes into the workload.
	queries []int
	times
}

// times are those of a range evaluation, or zero for an instant.
type times struct{ span, step time.Duration }

// pose returns one expression for each set of evaluation times.
func pose(queries []*pb.Query) (posed []expression, err error) {
	for i, q := range queries {
		at, err := timesOf(q.GetRange())
		if err != nil {
			return nil, err
		}
		text, err := asVector(q)
		if err != nil {
			return nil, err
		}
		text = fmt.Sprintf(`label_replace(%s, %q, "%d", "", "")`, text, tag, i+1)
		if n := slices.IndexFunc(posed, func(e expression) bool { return e.times == at }); n >= 0 {
			posed[n].text, posed[n].queries = posed[n].text+" or "+text, append(posed[n].queries, i)
		} else {
			posed = append(posed, expression{text, []int{i}, at})
		}
	}
	return posed, nil
}

func timesOf(r *pb.RangeEvaluation) (times, error) {
	if r != nil && (r.GetStepMs() == 0 || r.GetSpanMs()/uint64(r.GetStepMs()) > maxSteps) {
		return times{}, fmt.Errorf("a range evaluation needs a step, and at most %d of them", maxSteps)
	}
	return times{time.Duration(r.GetSpanMs()) * time.Millisecond, time.Duration(r.GetStepMs()) * time.Millisecond}, nil
}

// asVector keeps the query's own spelling, which is part of what is tested.
func asVector(q *pb.Query) (string, error) {
	text := q.GetText()
	tree, err := parser.ParseExpr(text)
	if strings.Contains(text, "#") {
		text += "\n" // ends a comment
	}
	switch {
	case err != nil:
		return "", err
	case strings.Contains(text, tag):
		return "", errors.New("the label " + tag + " is the plugin's own")
	case tree.Type() == parser.ValueTypeScalar:
		return "vector(" + text + ")", nil
	case tree.Type() != parser.ValueTypeVector:
		return "", fmt.Errorf("a %s cannot be part of a larger expression", parser.DocumentedType(tree.Type()))
	}
	return text, nil
}

// evaluate puts the answer to each of e's queries in its place in answers.
func (e expression) evaluate(ctx context.Context, engine promql.QueryEngine, from storage.Queryable, answers []*pb.Answer) error {
	query, err := e.prepare(ctx, engine, from)
	if err != nil {
		return err
	}
	defer query.Close()
	result := query.Exec(ctx)
	if result.Err != nil {
		return result.Err
	}
	for _, i := range e.queries {
		answers[i] = &pb.Answer{}
	}
	switch value := result.Value.(type) {
	case promql.Vector:
		for _, sample := range value {
			addRow(answers, sample.Metric, []float64{sample.F})
		}
	case promql.Matrix:
		for _, s := range value {
			addRow(answers, s.Metric, e.bySteps(s.Floats))
		}
	}
	return nil
}

func (e expression) prepare(ctx context.Context, engine promql.QueryEngine, from storage.Queryable) (promql.Query, error) {
	if e.step == 0 {
		return engine.NewInstantQuery(ctx, from, nil, e.text, now())
	}
	return engine.NewRangeQuery(ctx, from, nil, e.text, now().Add(-e.span), now(), e.step)
}

// bySteps lists the number of each step that has a value, and then that value.
func (t times) bySteps(points []promql.FPoint) []float64 {
	numbers, start := make([]float64, 0, 2*len(points)), now().Add(-t.span).UnixMilli()
	for _, p := range points {
		numbers = append(numbers, float64((p.T-start)/t.step.Milliseconds()), p.F)
	}
	return numbers
}

// addRow takes the tag off a series, and adds it to the answer that the tag names.
func addRow(answers []*pb.Answer, set labels.Labels, numbers []float64) {
	key := append(make([]byte, 0, 128), '{')
	set.Range(func(l labels.Label) {
		if l.Name == tag {
			return
		}
		if len(key) > 1 {
			key = append(key, ", "...)
		}
		key = strconv.AppendQuote(append(append(key, l.Name...), '='), l.Value)
	})
	number, _ := strconv.Atoi(set.Get(tag))
	answer := answers[number-1]
	answer.Rows = append(answer.Rows, &pb.Row{Key: string(append(key, '}')), Numbers: numbers})
	answer.RowCount++
}
