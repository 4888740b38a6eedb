// Executor is a planner that can execute, with planted faults. A duplicate subquery
// costs twice what it does under WITH.
package main

import (
	"context"
	"flag"
	"strings"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
	"github.com/planfuzz/planfuzz/sdk"
)

var (
	honest    = flag.Bool("honest", false, "execution does as much work as was estimated")
	wrongOn   = flag.String("wrong-on", "\x00", "a statement with this text loses a row")
	crashesOn = flag.String("crashes-on", "\x00", "a statement with this text crashes when it is executed")
)

type planner struct{}

func (planner) Describe(context.Context) (*pb.Description, error) {
	return &pb.Description{
		Name: "executor", Languages: []pb.Language{pb.Language_LANGUAGE_SQL}, Dialect: pb.Dialect_DIALECT_POSTGRESQL, PlansApart: true, WorkUnit: "steps",
	}, nil
}

func text(task *pb.PlanTask) string { return task.GetWorkload().GetQueries()[0].GetText() }

func cost(task *pb.PlanTask) float64 {
	if strings.Contains(text(task), ")\nUNION ALL\n(") {
		return 200
	}
	return 100
}

func (planner) Plan(_ context.Context, task *pb.PlanTask) (*pb.Reply, error) {
	return &pb.Reply{Status: pb.Status_STATUS_PLANNED, Cost: cost(task)}, nil
}

func (planner) Measure(_ context.Context, task *pb.MeasureTask) (*pb.Reply, error) {
	reply := &pb.Reply{Status: pb.Status_STATUS_PLANNED}
	for _, side := range task.GetSides() {
		m := &pb.Measurement{Seconds: 1, Work: 100, Answers: []*pb.Answer{{RowCount: 2}}}
		if *honest {
			m.Work = cost(side)
		}
		if strings.Contains(text(side), *wrongOn) {
			m.Answers[0].RowCount--
		}
		if strings.Contains(text(side), *crashesOn) {
			panic("out of bounds")
		}
		reply.Measurements = append(reply.Measurements, m)
	}
	return reply, nil
}

func main() {
	flag.Parse()
	sdk.Serve(planner{})
}
