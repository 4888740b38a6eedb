package conform

import (
	"maps"
	"regexp"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// novel picks the workloads that show a feature. The generator uses one only now
// and then, so these are the ones with a word or a field that no plain one has, one
// for each such mark in turn. Failing that, they are the ones that differ.
func novel(featured, plain []*pb.Workload) (picked []*pb.Workload) {
	add := func(w *pb.Workload) {
		if len(picked) < plannedQueries && !slices.Contains(picked, w) {
			picked = append(picked, w)
		}
	}
	groups := byNewMark(featured, plain)
	for round := range plannedQueries {
		for _, having := range groups {
			add(having[round%len(having)])
		}
	}
	for i, w := range featured {
		if len(groups) == 0 && !proto.Equal(w.GetQueries()[0], plain[i].GetQueries()[0]) {
			add(w)
		}
	}
	return picked
}

// byNewMark groups workloads by the marks that no plain one has, the commonest first.
func byNewMark(featured, plain []*pb.Workload) (groups [][]*pb.Workload) {
	having := map[string][]*pb.Workload{}
	for _, w := range featured {
		for _, mark := range marks(w) {
			having[mark] = append(having[mark], w)
		}
	}
	for _, w := range plain {
		for _, mark := range marks(w) {
			delete(having, mark)
		}
	}
	for _, mark := range slices.Sorted(maps.Keys(having)) {
		if len(having[mark]) > 2 { // else it may be a rare plain one that the plain sample missed
			groups = append(groups, having[mark])
		}
	}
	slices.SortStableFunc(groups, func(a, b []*pb.Workload) int { return len(b) - len(a) })
	return groups
}

var word = regexp.MustCompile(`\w+|[^\w\s"'(){}\[\]]+`)

// marks lists the words of a workload's query, and the fields that are set.
func marks(w *pb.Workload) []string {
	all := word.FindAllString(text(w), -1)
	for _, m := range []proto.Message{w, w.GetQueries()[0]} {
		m.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, _ protoreflect.Value) bool {
			all = append(all, string(field.FullName()))
			return true
		})
	}
	slices.Sort(all)
	return slices.Compact(all)
}
