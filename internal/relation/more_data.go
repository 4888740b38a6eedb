package relation

import (
	"math"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// base:    sum(x), over 1,000 series
// related: sum(x), over 10,000
//
// Every row must be looked at, at ingestion or at query time. A planner whose cost
// is a constant passes most other relations. The query is posed alone, exact, over a
// short window and with no filters: more values for a label make a filter keep
// less, and a sketch or a long chain of panes is a fixed cost that can dwarf the rest.
var moreData = &Relation{
	Name:    "more-data",
	Change:  "the rows, series and label values of a whole source that a query aggregates grow tenfold",
	Applies: "a site on a source whose size is known",
	Miss:    "Ten times the data costs no more",
	Expect:  Rises,
	PerCase: true,
	likely:  true,
	needs:   []pb.Fact{pb.Fact_FACT_SOURCES},
	change: func(t target) *Check {
		for _, site := range t.Trees[t.index].Sites() {
			source := workload.Source(t.Workload, site.Source)
			if site.Filters = nil; t.rows(site) == 0 || source.GetSeriesCount() > math.MaxUint32/10 || source.GetRowsHeld() > math.MaxInt64/10 {
				continue
			}
			site.Window = min(site.Window, 5*time.Minute)
			queries := []*pb.Query{{Text: site.Alone(), Language: t.query.GetLanguage(), IntervalMs: 300_000}}
			return &Check{
				Base:    &pb.Workload{Queries: queries, Sources: []*pb.Source{source}},
				Related: &pb.Workload{Queries: queries, Sources: []*pb.Source{tenfold(source)}},
			}
		}
		return nil
	},
}

func tenfold(source *pb.Source) *pb.Source {
	source = proto.CloneOf(source)
	source.SeriesCount, source.RowsPerSecond, source.RowsHeld = 10*source.GetSeriesCount(), 10*source.GetRowsPerSecond(), 10*source.GetRowsHeld()
	for _, c := range source.GetColumns() {
		c.DistinctValues = uint32(min(10*uint64(c.GetDistinctValues()), math.MaxUint32))
	}
	return source
}
