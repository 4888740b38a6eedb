package postgres

import (
	"bytes"
	"strconv"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// disableCost is what versions before 18 add to the start-up cost of a disabled node.
const disableCost = 1e10

// An estimate is what EXPLAIN says of a workload's queries.
type estimate struct {
	// disableCosts says that a huge cost may be a penalty. Otherwise it is just huge.
	disableCosts bool
	// atTop says that the next line is a query's first.
	atTop bool

	cost     float64
	disabled bool
	plan     *pb.Plan
}

func (e *estimate) reply() *pb.Reply {
	if e.disabled {
		return &pb.Reply{Status: pb.Status_STATUS_GAVE_UP, Reason: "the plan needs a kind of node that is disabled", Plan: e.plan}
	}
	return &pb.Reply{Status: pb.Status_STATUS_PLANNED, Cost: e.cost, Plan: e.plan}
}

// readText reads one line of EXPLAIN's text, which is the format that costs the server least.
func (e *estimate) readText(line []byte) error {
	if bytes.HasSuffix(line, []byte("  Disabled: true")) {
		e.disabled = true
	}
	if !e.atTop && !e.disableCosts {
		return nil
	}
	// A node's line ends "  (cost=0.00..35.50 rows=2550 width=4)". The first line is a
	// node's, unless a name in it holds a line break.
	_, costs, _ := bytes.Cut(line[max(0, bytes.LastIndex(line, []byte("  (cost="))):], []byte("  (cost="))
	costs, _, _ = bytes.Cut(costs, []byte(" "))
	first, last, _ := bytes.Cut(costs, []byte(".."))
	if len(last) == 0 {
		return nil
	}
	startup, _ := strconv.ParseFloat(string(first), 64) // below the top, it may be part of a string
	total, err := strconv.ParseFloat(string(last), 64)
	e.disabled = e.disabled || e.disableCosts && startup >= disableCost
	if !e.atTop {
		return nil
	}
	e.cost, e.atTop = e.cost+total, false
	return err
}
