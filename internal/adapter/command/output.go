package command

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/planfuzz/planfuzz/internal/jsonfile"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// maxPlanBytes keeps a draft small enough for a tracker.
const maxPlanBytes = 16 << 10

// A jqValue is whatever JSON can hold, as gojq has it.
type jqValue = any

// An expression is a compiled jq expression.
type expression struct {
	name, text string
	code       *gojq.Code
}

func compile(name, text string) (e expression, err error) {
	query, err := gojq.Parse(text)
	if err == nil {
		e.code, err = gojq.Compile(query)
	}
	if e.name, e.text = name, text; err != nil {
		return e, fmt.Errorf("%s is not valid jq: %w", e, err)
	}
	return e, nil
}

func (e expression) String() string { return fmt.Sprintf("the %s expression `%s`", e.name, e.text) }

// over returns all that the expression gives for each of the inputs.
func (e expression) over(ctx context.Context, inputs []jqValue) (results []jqValue, err error) {
	for _, input := range inputs {
		run := e.code.RunWithContext(ctx, input)
		for result, ok := run.Next(); ok; result, ok = run.Next() {
			if err, failed := result.(error); failed {
				return nil, err
			}
			results = append(results, result)
		}
	}
	return results, nil
}

// values reads an output as a series of JSON values, or else as one string.
func values(output []byte) (all []jqValue) {
	output = bytes.TrimPrefix(output, []byte("\ufeff"))
	for decoder := json.NewDecoder(bytes.NewReader(output)); ; {
		var value jqValue
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) && len(all) > 0 {
			return all
		} else if err != nil {
			return []jqValue{strings.TrimSpace(string(output))}
		}
		all = append(all, value)
	}
}

// A reader makes a reply of a program's output.
type reader struct{ cost, optimal, plan expression }

func newReader(c *Config) (r reader, err error) {
	if strings.TrimSpace(c.Cost) == "" {
		return r, errors.New("there is no cost expression: give --cost, or cost in the config file")
	}
	var errs [3]error
	r.cost, errs[0] = compile("cost", c.Cost)
	r.optimal, errs[1] = compile("optimal", cmp.Or(c.Optimal, "false"))
	r.plan, errs[2] = compile("plan", cmp.Or(c.Plan, "."))
	return r, errors.Join(errs[:]...)
}

// read fails if the output holds neither a cost nor null.
func (r reader) read(ctx context.Context, output []byte, explain bool) (*pb.Reply, error) {
	inputs := values(output)
	costs, err := r.cost.over(ctx, inputs)
	switch {
	case err != nil:
		return nil, fmt.Errorf("it fails on %s: %w", shape(inputs[0]), err)
	case len(costs) != 1:
		return nil, fmt.Errorf("it gives %d values for %s", len(costs), shape(inputs[0]))
	case costs[0] == nil:
		return &pb.Reply{Status: pb.Status_STATUS_INFEASIBLE, Reason: fmt.Sprintf("%s gives null for %s", r.cost, shape(inputs[0]))}, nil
	}
	// gojq has four types of number, and some programs print theirs as strings.
	cost, err := strconv.ParseFloat(fmt.Sprint(costs[0]), 64)
	if err != nil {
		return nil, fmt.Errorf("it gives %s", gojq.Preview(costs[0]))
	}
	optimal, _ := r.optimal.over(ctx, inputs) // what cannot be read is not proven
	reply := &pb.Reply{Status: pb.Status_STATUS_PLANNED, Cost: cost, Optimal: len(optimal) == 1 && optimal[0] == true}
	if explain {
		reply.Plan = &pb.Plan{Text: r.planText(ctx, inputs)}
	}
	return reply, nil
}

// shape describes an output to someone who has mistyped a path into it.
func shape(output jqValue) string {
	switch output := output.(type) {
	case map[string]jqValue:
		keys := slices.Sorted(maps.Keys(output))
		return fmt.Sprintf("an output with the keys %.200s", strings.Join(keys, ", "))
	case string:
		return "an output that is not JSON"
	default:
		return "an output that is a JSON " + gojq.TypeOf(output)
	}
}

// planText prints strings as they are, and anything else as JSON.
func (r reader) planText(ctx context.Context, inputs []jqValue) string {
	parts, err := r.plan.over(ctx, inputs)
	if err != nil {
		return fmt.Sprintf("(%s fails: %v)", r.plan, err)
	}
	var text strings.Builder
	for _, part := range parts {
		if line, ok := part.(string); ok {
			text.WriteString(line + "\n")
		} else if encoded, err := jsonfile.Encode(part); err == nil {
			text.Write(encoded)
		}
	}
	if text.Len() > maxPlanBytes {
		return strings.ToValidUTF8(text.String()[:maxPlanBytes], "") + "\n…\n"
	}
	return strings.ToValidUTF8(text.String(), "\ufffd")
}
