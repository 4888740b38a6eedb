package relation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// base:    sum by (pod, zone) (x)
// related: sum by (n2_pod, n1_zone) (n1_x)
//
// Names mean nothing to a planner. The new ones sort the other way round, and
// keep the suffixes that tell a metric's type.
var renamed = &Relation{
	Name:    "renamed",
	Change:  "sources and labels are renamed everywhere, which reverses their sort order",
	Applies: "queries that name their sources, and no alias that clashes with a name",
	Miss:    "The plan's cost depends on the names of sources or labels",
	Expect:  StaysEqual,
	PerCase: true,
	needs:   []pb.Fact{pb.Fact_FACT_SOURCES},
	change: func(t target) *Check {
		var sources, labels []string
		for _, s := range t.Sources {
			sources = append(sources, s.GetName())
			for _, c := range s.GetColumns() {
				if name := c.GetName(); name != "le" && !strings.HasPrefix(name, "__") {
					labels = append(labels, name)
				}
			}
		}
		if related := t.rename(lang.Renaming{Sources: reversing(sources), Labels: reversing(labels)}); related != nil {
			return &Check{Base: t.Workload, Related: related}
		}
		return nil
	},
}

// reversing gives each name a prefix that reverses their order.
func reversing(names []string) map[string]string {
	slices.Sort(names)
	names = slices.Compact(names)
	renaming, digits := make(map[string]string, len(names)), len(fmt.Sprint(len(names)))
	for i, name := range names {
		renaming[name] = fmt.Sprintf("n%0*d_%s", digits, len(names)-i, name)
	}
	return renaming
}

// rename returns the case under other names, or nil if a query cannot take them.
func (t target) rename(to lang.Renaming) *pb.Workload {
	w := workload.WithQueries(t.Workload)
	for i, tree := range t.Trees {
		text, ok := tree.Rename(to)
		if !ok {
			return nil
		}
		w.Queries = append(w.Queries, workload.Respell(t.Queries[i], text))
	}
	w.Sources = nil
	for _, s := range t.Sources {
		s = proto.CloneOf(s)
		s.Name, s.TimeColumn = to.Sources[s.GetName()], cmp.Or(to.Labels[s.GetTimeColumn()], s.GetTimeColumn())
		for _, c := range s.GetColumns() {
			c.Name = cmp.Or(to.Labels[c.GetName()], c.GetName())
		}
		w.Sources = append(w.Sources, s)
	}
	return w
}
