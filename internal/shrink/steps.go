package shrink

import (
	"iter"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A pass yields the cases that are one step of some kind from a case. A query whose
// text it has changed has no tree yet: most have been tried, and need no parsing.
type pass func(Case) iter.Seq[Case]

// Big cuts come first. Constants move towards the same few plain values, so that
// violations with one cause end up alike.
var passes = []pass{
	fewerQueries,
	eachQuery(smallerTexts),
	eachQuery(simplerSites),
	fewerSharedFilters,
	eachQuery(plainerRequirements),
	plainerRetention,
	plainerSources,
}

func fewerQueries(c Case) iter.Seq[Case] {
	return func(yield func(Case) bool) {
		n := len(c.Queries)
		keep := func(kept func(int) bool) bool {
			var numbers []int
			for i := range n {
				if kept(i) {
					numbers = append(numbers, i)
				}
			}
			return len(numbers) == 0 || yield(Case{c.Only(numbers...), max(0, slices.Index(numbers, c.Target))})
		}
		if !keep(func(i int) bool { return i == c.Target }) {
			return
		}
		for size := n / 2; size > 0; size /= 2 {
			for start := 0; start < n; start += size {
				if !keep(func(i int) bool { return i < start || i >= start+size }) {
					return
				}
			}
		}
		keep(func(int) bool { return true }) // drops only the sources that nothing reads
	}
}

// eachQuery is the pass that puts each of a query's edits in its place.
func eachQuery(edits func(*pb.Workload, *pb.Query, lang.Query) []*pb.Query) pass {
	return func(c Case) iter.Seq[Case] {
		return func(yield func(Case) bool) {
			for i := range c.Queries {
				for _, q := range edits(c.Workload, c.Queries[i], c.Trees[i]) {
					edited := c.replace(i, q)
					if !yield(edited) {
						return
					}
					// A violation may need two queries to stay alike.
					twin := slices.IndexFunc(c.Queries[:i], func(other *pb.Query) bool { return other.GetText() == c.Queries[i].GetText() })
					if twin >= 0 && !yield(edited.replace(twin, workload.CopyQuery(q))) {
						return
					}
				}
			}
		}
	}
}

func (c Case) replace(i int, q *pb.Query) Case {
	edited := c.with(workload.Replace(c.Workload, i, q))
	if q.GetText() != c.Queries[i].GetText() {
		edited.Trees = slices.Clone(c.Trees)
		edited.Trees[i] = nil
	}
	return edited
}

func smallerTexts(_ *pb.Workload, q *pb.Query, tree lang.Query) (edits []*pb.Query) {
	for _, site := range tree.Sites() {
		edits = append(edits, workload.Respell(q, site.Alone()))
	}
	for _, text := range tree.Simpler() {
		edits = append(edits, workload.Respell(q, text))
	}
	return edits
}

func simplerSites(w *pb.Workload, q *pb.Query, tree lang.Query) (edits []*pb.Query) {
	for _, site := range tree.Sites() {
		for _, simpler := range slices.Concat(fewerParts(site), keysByName(site, w), plainerConstants(site)) {
			edits = append(edits, workload.Respell(q, simpler.InPlace()))
		}
	}
	return edits
}

func fewerParts(site lang.Site) (simpler []lang.Site) {
	for i := range site.Filters {
		simpler = append(simpler, site.WithoutFilter(i))
	}
	for _, f := range site.Filters {
		for i := 0; len(f.Values) > 1 && i < len(f.Values); i++ {
			simpler = append(simpler, site.Select(lang.Filter{Label: f.Label, Numeric: f.Numeric, Values: slices.Concat(f.Values[:i], f.Values[i+1:])}))
		}
	}
	for _, key := range site.Keys {
		simpler = append(simpler, site.ToggleKey(key))
	}
	return simpler
}

// keysByName turns `without` into a grouping by each label that it keeps.
func keysByName(site lang.Site, w *pb.Workload) (simpler []lang.Site) {
	for _, c := range workload.Source(w, site.Source).GetColumns() {
		if by := site; site.Without && site.GroupsBy(c.GetName()) {
			by.Keys, by.Without = []string{c.GetName()}, false
			simpler = append(simpler, by)
		}
	}
	return simpler
}

func plainerConstants(site lang.Site) (simpler []lang.Site) {
	add := func(edit func(*lang.Site)) {
		edited := site
		edit(&edited)
		simpler = append(simpler, edited)
	}
	if site.Stat.Merges() {
		for _, stat := range plainer(site.Stat, lang.Sum, lang.Average) {
			add(func(s *lang.Site) { s.Stat = stat })
		}
	}
	if site.Window > 0 {
		for _, window := range plainer(site.Window, 5*time.Minute, time.Minute, 10*time.Minute, time.Hour) {
			add(func(s *lang.Site) { s.Window = window })
		}
	}
	if site.Rank != 0 && (site.Stat == lang.Quantile || site.Stat == lang.BucketQuantile) {
		add(func(s *lang.Site) { s.Rank = 0.9 })
	}
	if site.Stat == lang.TopK {
		add(func(s *lang.Site) { s.K = 10 })
	}
	return simpler
}

// plainer returns the choices that come before value, or all if it is none of them.
func plainer[T comparable](value T, choices ...T) []T {
	if i := slices.Index(choices, value); i >= 0 {
		return choices[:i]
	}
	return choices
}

func plainerRequirements(_ *pb.Workload, q *pb.Query, _ lang.Query) (edits []*pb.Query) {
	add := func(edit func(*pb.Query)) {
		edited := workload.CopyQuery(q)
		edit(edited)
		edits = append(edits, edited)
	}
	add(func(q *pb.Query) { q.Range = nil })
	add(func(q *pb.Query) { q.MaxLatencyMs = 0 })
	add(func(q *pb.Query) { q.PhaseMs = 0 })
	add(func(q *pb.Query) { q.Accuracy = nil })
	for _, interval := range plainer[uint32](q.GetIntervalMs(), 60_000, 10_000) {
		add(func(q *pb.Query) { q.IntervalMs = interval })
	}
	return edits
}

func plainerRetention(c Case) iter.Seq[Case] {
	raw, results := workload.Copy(c.Workload), workload.Copy(c.Workload)
	raw.DiscardsRawData, results.RetainsResults = false, false
	return slices.Values([]Case{c.with(raw), c.with(results)})
}

func (c Case) with(w *pb.Workload) Case {
	return Case{workload.Parsed{Workload: w, Trees: c.Trees}, c.Target}
}

func plainerSources(c Case) iter.Seq[Case] {
	return func(yield func(Case) bool) {
		for i, source := range c.Sources {
			for _, edited := range c.sourceEdits(source) {
				w := workload.Copy(c.Workload)
				w.Sources = slices.Clone(c.Sources)
				if w.Sources[i] = edited; !yield(c.with(w)) {
					return
				}
			}
		}
	}
}

func (c Case) sourceEdits(source *pb.Source) (edits []*pb.Source) {
	if source.GetFixed() {
		return nil
	}
	add := func(edit func(*pb.Source)) {
		edited := proto.CloneOf(source)
		edit(edited)
		edits = append(edits, edited)
	}
	for i, column := range source.GetColumns() {
		if !c.mentions(source, column) {
			add(func(s *pb.Source) { s.Columns = slices.Delete(s.Columns, i, i+1) })
		}
		if column.GetDistinctValues() != 0 {
			add(func(s *pb.Source) { s.Columns[i].DistinctValues = 10 })
		}
	}
	add(func(s *pb.Source) { s.NonNegative = false })
	if source.GetSeriesCount() != 0 {
		add(func(s *pb.Source) { s.SeriesCount = 10_000 })
		add(func(s *pb.Source) { s.SampleIntervalMs = 15_000 })
	}
	if source.GetRowsPerSecond() != 0 {
		add(func(s *pb.Source) { s.RowsPerSecond = 1000 })
	}
	return edits
}

// mentions counts in a table's time column, and its last: it must keep one.
func (c Case) mentions(source *pb.Source, column *pb.Column) bool {
	lastOfTable := len(source.GetColumns()) == 1 && column.GetType() != pb.ColumnType_COLUMN_TYPE_UNSPECIFIED
	if lastOfTable || column.GetName() == source.GetTimeColumn() {
		return true
	}
	for _, tree := range c.Trees {
		for _, read := range tree.Reads() {
			if read.Source == source.GetName() && slices.ContainsFunc(read.Labels, func(m lang.Mention) bool { return m.Label == column.GetName() }) {
				return true
			}
		}
	}
	return false
}
