// Minimal-planner is the smallest useful plugin. Its planner charges each query
// by its length and how often it runs, and runs identical queries once.
package main

import (
	"context"
	"fmt"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
	"github.com/planfuzz/planfuzz/sdk"
)

type planner struct{}

func (planner) Describe(context.Context) (*pb.Description, error) {
	return &pb.Description{
		Name:       "minimal",
		Version:    "1",
		CostUnit:   "characters per second",
		Languages:  []pb.Language{pb.Language_LANGUAGE_PROMQL},
		Models:     []pb.Fact{pb.Fact_FACT_INTERVALS},
		SharesWork: true,
	}, nil
}

func (planner) Plan(_ context.Context, task *pb.PlanTask) (*pb.Reply, error) {
	reply := &pb.Reply{Status: pb.Status_STATUS_PLANNED}
	seen := map[string]bool{}
	for _, q := range task.GetWorkload().GetQueries() {
		if key := fmt.Sprint(q.GetText(), q.GetIntervalMs()); !seen[key] {
			seen[key] = true
			reply.Cost += float64(len(q.GetText())) * 1000 / float64(q.GetIntervalMs())
		}
	}
	return reply, nil
}

func main() { sdk.Serve(planner{}) }
