package workload

import (
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// OwnSources returns a planner's own sources, fixed unless its costs follow the
// facts that it is sent.
func OwnSources(planner *pb.Description) (sources []*pb.Source) {
	for _, s := range planner.GetSources() {
		s = proto.CloneOf(s)
		s.Fixed = !slices.Contains(planner.GetModels(), pb.Fact_FACT_SOURCES)
		sources = append(sources, s)
	}
	return sources
}

// WithoutValues returns w without the sample values of its fixed sources. They are
// somebody's data, and a stored workload does not need them.
func WithoutValues(w *pb.Workload) *pb.Workload {
	if !slices.ContainsFunc(w.GetSources(), (*pb.Source).GetFixed) {
		return w
	}
	w = proto.CloneOf(w)
	for _, s := range w.GetSources() {
		for _, c := range s.GetColumns() {
			if s.GetFixed() {
				c.Values = nil
			}
		}
	}
	return w
}
