package relation

import (
	"math"

	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// base:    sum(x), over 1,000 series
// related: sum(x), over 10,000
//
// Every row must be looked at, at ingestion or at query time. A planner whose cost
// is a constant passes most other relations. The query is posed alone and with no
// filters, since more values for a label make a filter keep less.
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
			base := workload.WithQueries(t.Workload, workload.Respell(t.query, site.Alone()))
			related := workload.Copy(base)
			base.Sources, related.Sources = []*pb.Source{source}, []*pb.Source{tenfold(source)}
			return &Check{Base: base, Related: related}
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
