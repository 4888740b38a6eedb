package workload

import (
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A building is a workload that can still be changed.
type building struct {
	Parsed
	sources map[string]*pb.Source
}

func newBuilding(w *pb.Workload) *building {
	return &building{Parsed{Workload: w}, byName(w.GetSources())}
}

func byName[T interface{ GetName() string }](list []T) map[string]T {
	index := make(map[string]T, len(list))
	for _, item := range list {
		index[item.GetName()] = item
	}
	return index
}

// add adds q, or says why it cannot be used.
func (b *building) add(q *pb.Query) error {
	tree, err := usable(q, b.sources)
	if err == nil {
		b.Queries, b.Trees = append(b.Queries, q), append(b.Trees, tree)
	}
	return err
}

// put adds a copy of s, in place of any source of its name.
func (b *building) put(s *pb.Source) {
	known := b.sources[s.GetName()]
	if known == nil {
		known = &pb.Source{}
		b.sources[s.GetName()], b.Sources = known, append(b.Sources, known)
	}
	proto.Reset(known)
	proto.Merge(known, s)
}

// declare gives b the tables' columns. It keeps the facts that b already has for them.
func (b *building) declare(tables []*pb.Source) {
	for _, t := range tables {
		facts := b.sources[t.GetName()]
		if facts == nil {
			b.put(t)
			continue
		}
		t = proto.CloneOf(t)
		for _, c := range t.GetColumns() {
			known := Column(facts, c.GetName())
			c.DistinctValues, c.NonNegative = known.GetDistinctValues(), known.GetNonNegative()
		}
		facts.Columns, facts.TimeColumn = t.GetColumns(), t.GetTimeColumn()
		facts.Keys, facts.ForeignKeys, facts.Indexes = within(t, facts.Keys), within(t, facts.ForeignKeys), within(t, facts.Indexes)
	}
}

// within leaves out the keys or indexes on a column that a table lacks.
func within[T interface{ GetColumns() []string }](table *pb.Source, list []T) []T {
	return slices.DeleteFunc(list, func(item T) bool { return !hasColumns(table, item.GetColumns()) })
}

// overlay returns under, with each fact that over states in place of its own.
func overlay(under, over *pb.Source) *pb.Source {
	both, rest := proto.CloneOf(under), proto.CloneOf(over)
	columns := byName(both.GetColumns())
	for _, c := range rest.GetColumns() {
		if known := columns[c.GetName()]; known != nil {
			replaceFields(known, c)
		} else {
			both.Columns = append(both.Columns, c)
		}
	}
	if rest.Columns = nil; rest.GetRowsPerSecond() > 0 {
		both.SeriesCount = 0 // or it would override the rate
	}
	replaceFields(both, rest)
	return both
}

// replaceFields differs from proto.Merge in that it does not append to lists.
func replaceFields(into, from proto.Message) {
	for field, value := range from.ProtoReflect().Range {
		into.ProtoReflect().Set(field, value)
	}
}
