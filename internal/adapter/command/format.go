package command

import (
	"errors"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Format is how a program wants its workload file.
type Format string

// The formats.
const (
	Native Format = "json"
	ASAP   Format = "asap"
)

// An input is what a program is given of a workload.
type input struct {
	file   []byte
	tables []string
}

// input fails if the program would plan something other than what the task asks for.
func (c *Config) input(task *pb.PlanTask) (in input, err error) {
	w := task.GetWorkload()
	switch {
	case task.GetOptions().GetIgnoreAccuracyGuarantees() && len(c.Arguments.IgnoreAccuracy)+len(c.Arguments.EnforceAccuracy) == 0:
		return in, errors.New("no argument tells the program to ignore accuracy guarantees")
	case w.GetDiscardsRawData() && !c.carries(pb.Fact_FACT_RAW_RETENTION), w.GetRetainsResults() && !c.carries(pb.Fact_FACT_RESULT_RETENTION):
		return in, errors.New("no argument tells the program what is retained")
	case c.WorkloadFormat == ASAP:
		return asapInput(w)
	}
	if slices.Contains(c.Command, tableWords) {
		if in, err = asapInput(&pb.Workload{Sources: withoutSizes(w.GetSources())}); err != nil {
			return in, err
		}
	}
	in.file, err = workload.Marshal(w)
	return in, err
}

func asapInput(w *pb.Workload) (in input, err error) {
	asap, err := workload.MarshalASAP(forASAP(w))
	if err != nil {
		return in, err
	}
	if len(asap.Lost) > 0 {
		kind, _, _ := strings.Cut(asap.Lost[0], ":") // reasons are counted, so they name no source
		return in, errors.New(kind)
	}
	for _, table := range asap.Tables {
		in.tables = append(in.tables, string(table))
	}
	in.file = asap.Workload
	return in, nil
}

// forASAP leaves out what arguments carry, and what a program can do without: it
// is then not told of it on either side of a check.
func forASAP(w *pb.Workload) *pb.Workload {
	w = proto.CloneOf(&pb.Workload{Queries: w.GetQueries(), Sources: w.GetSources()})
	for _, s := range w.GetSources() {
		s.Keys, s.ForeignKeys, s.Indexes, s.SpareIndexes = nil, nil, nil, nil
		for _, c := range s.GetColumns() {
			c.Values = nil
		}
	}
	return w
}

func withoutSizes(sources []*pb.Source) (bare []*pb.Source) {
	for _, s := range sources {
		bare = append(bare, &pb.Source{Name: s.GetName(), Columns: s.GetColumns(), TimeColumn: s.GetTimeColumn()})
	}
	return bare
}

// carries reports whether the file or the arguments can tell the program a fact.
func (c *Config) carries(fact pb.Fact) bool {
	switch fact {
	case pb.Fact_FACT_RAW_RETENTION:
		return c.WorkloadFormat == Native || len(c.Arguments.DiscardRawData) > 0
	case pb.Fact_FACT_RESULT_RETENTION:
		return c.WorkloadFormat == Native || len(c.Arguments.RetainResults) > 0
	case pb.Fact_FACT_INDEXES:
		return c.WorkloadFormat == Native
	default:
		return true
	}
}

// carriesSQL reports whether the program can learn the tables that SQL needs.
func (c *Config) carriesSQL() bool {
	return c.WorkloadFormat == Native || slices.Contains(c.Command, tableWords) || len(c.Describe.Value.GetSources()) > 0
}
