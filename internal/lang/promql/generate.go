package promql

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/prometheus/prometheus/model/labels"

	"github.com/planfuzz/planfuzz/internal/lang"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// NewSource invents a gauge, a counter or a histogram.
func (Language) NewSource(r *rand.Rand, n int, features lang.Features) *pb.Source {
	source := &pb.Source{
		Name:             []string{"queue_depth", "memory_bytes", "temperature"}[n],
		MetricType:       pb.MetricType_METRIC_TYPE_GAUGE,
		NonNegative:      r.IntN(2) == 0,
		SeriesCount:      lang.Pick[uint32](r, 100, 1000, 10_000, 10_000, 100_000, 1_000_000),
		SampleIntervalMs: lang.Pick[uint32](r, 1000, 5000, 15_000, 15_000, 60_000),
	}
	for _, label := range lang.Some(r, 2+r.IntN(3), []string{"job", "zone", "tenant", "pod", "status"}) {
		source.Columns = append(source.Columns, &pb.Column{Name: label, DistinctValues: lang.Pick[uint32](r, 2, 3, 5, 10, 25, 100)})
	}
	switch {
	case features.Roll(r, lang.Histograms|lang.Rates, 0.2):
		source.Name = []string{"request_seconds_bucket", "response_bytes_bucket", "wait_seconds_bucket"}[n]
		source.MetricType = pb.MetricType_METRIC_TYPE_COUNTER
		source.Columns = append(source.Columns, &pb.Column{Name: "le", DistinctValues: 12})
	case features.Roll(r, lang.Rates, 0.4):
		source.Name = []string{"requests_total", "errors_total", "bytes_sent_total"}[n]
		source.MetricType = pb.MetricType_METRIC_TYPE_COUNTER
	}
	return source
}

// CanQuery reports whether source is a metric.
func (Language) CanQuery(source *pb.Source) bool {
	return !slices.ContainsFunc(source.GetColumns(), func(c *pb.Column) bool {
		return c.GetType() != pb.ColumnType_COLUMN_TYPE_UNSPECIFIED
	})
}

// Trivial sums a metric.
func (Language) Trivial(source *pb.Source) string {
	return "sum(" + spellSelector(source.GetName(), nil) + ")"
}

type generator struct {
	r *rand.Rand
	lang.Features
	source *pb.Source
	// labels leaves out le.
	labels []*pb.Column
	// scope is the matchers that every selector starts with.
	scope []lang.Filter
}

// Generate writes a site, and sometimes operators around it.
func (Language) Generate(r *rand.Rand, sources []*pb.Source, features lang.Features) string {
	sources = lang.Some(r, 2, sources)
	g := over(r, features, sources[0])
	if g.Roll(r, lang.Arithmetic, 0.25) {
		return g.binary(over(r, features, lang.Pick(r, sources[0], sources[len(sources)-1], sources[len(sources)-1])))
	}
	text := g.site()
	switch {
	case g.Roll(r, lang.TopKs, 0.2):
		return fmt.Sprintf("%s(%d, %s)", lang.Pick(r, "topk", "topk", "bottomk"), lang.NewK(r), text)
	case g.Roll(r, lang.Arithmetic, 0.15):
		return text + lang.Pick(r, " * 8", " / 1024", " > 100", " < bool 1")
	case g.Roll(r, lang.Subqueries|lang.OverTime, 0.05):
		return "max_over_time((" + text + ")[" + lang.Pick(r, "10m:1m", "30m:5m") + "])"
	}
	return text
}

func over(r *rand.Rand, features lang.Features, source *pb.Source) generator {
	columns := slices.DeleteFunc(lang.KeyColumns(source), func(c *pb.Column) bool { return c.GetName() == "le" })
	return generator{r: r, Features: features, source: source, labels: columns}
}

// binary never matches many series with many, unless the operator is one of sets.
func (g generator) binary(other generator) string {
	both := g
	both.labels = slices.DeleteFunc(slices.Clone(g.labels), func(c *pb.Column) bool {
		return !slices.ContainsFunc(other.labels, func(o *pb.Column) bool { return o.GetName() == c.GetName() })
	})
	switch n := g.r.IntN(3); {
	case n == 0: // the operands are parts of one selection, as in an error ratio
		g.scope = both.filters()
		other.scope = g.scope
	case n == 1 && len(both.labels) > 0: // each restricts one label in its own way
		label := lang.Pick(g.r, both.labels...)
		g.scope, other.scope = g.filtersOn(label), g.filtersOn(label)
	}
	keys := both.keys()
	arithmetic, set := lang.Pick(g.r, " / ", " / ", " - ", " + ", " * ", " > "), lang.Pick(g.r, " and ", " or ", " unless ")
	operator, on := lang.Pick(g.r, arithmetic, arithmetic, set), "on"+strings.TrimPrefix(grouping(keys, true), " without")
	switch g.r.IntN(9) {
	case 0, 1, 2:
		return g.instant() + operator + other.instant()
	case 3:
		return g.series() + operator + other.series()
	case 4:
		return g.operand() + set + on + other.operand()
	case 5:
		return g.operand() + arithmetic + on + "group_left () " + other.aggregate(keys, false)
	}
	return g.aggregate(keys, false) + operator + other.aggregate(lang.Some(g.r, len(keys), keys), false)
}

func (g generator) operand() string { return lang.Pick(g.r, g.instant, g.series)() }

func (g generator) site() string {
	switch {
	case strings.HasSuffix(g.source.GetName(), "_bucket") && g.Roll(g.r, lang.Histograms|lang.Rates|lang.Grouping, 0.8):
		buckets := "sum" + grouping(append(g.keys(), "le"), false) + "(rate(" + g.matrix() + "))"
		return "histogram_quantile(" + spellNumber(lang.Pick(g.r, lang.Ranks()...)) + ", " + buckets + ")"
	case g.r.IntN(5) == 0:
		return g.series()
	case g.Roll(g.r, lang.WithoutGrouping|lang.Grouping, 0.25):
		return g.aggregate(g.keys(), true)
	}
	return g.aggregate(g.keys(), false)
}

func (g generator) keys() (keys []string) {
	if g.Has(lang.Grouping) {
		for _, c := range lang.Some(g.r, lang.Pick(g.r, 0, 1, 1, 2, 2, 3), g.labels) {
			keys = append(keys, c.GetName())
		}
	}
	return keys
}

func (g generator) aggregate(keys []string, without bool) string {
	if g.Roll(g.r, lang.Quantiles, 0.12) {
		return "quantile" + grouping(keys, without) + "(" + spellNumber(lang.Pick(g.r, lang.Ranks()...)) + ", " + g.series() + ")"
	}
	operator := lang.Pick(g.r, "sum", "sum", "sum", "avg", "avg", "max", "min", "count", "stddev")
	if g.source.GetMetricType() != pb.MetricType_METRIC_TYPE_COUNTER && slices.Contains([]string{"sum", "min", "max"}, operator) && g.Roll(g.r, lang.OverTime, 0.5) {
		// One accumulator serves a whole group here, which makes panes worth having.
		return operator + grouping(keys, without) + "(" + operator + "_over_time(" + g.matrix() + "))"
	}
	return operator + grouping(keys, without) + "(" + g.series() + ")"
}

func (g generator) series() string {
	counter := g.source.GetMetricType() == pb.MetricType_METRIC_TYPE_COUNTER
	switch {
	case counter && g.Roll(g.r, lang.OtherFunctions, 0.08):
		return lang.Pick(g.r, "irate(", "resets(") + g.matrix() + ")"
	case counter && g.Roll(g.r, lang.Rates, 0.95):
		return lang.Pick(g.r, "rate(", "rate(", "increase(") + g.matrix() + ")"
	case g.Roll(g.r, lang.OtherFunctions, 0.08):
		return lang.Pick(g.r, "deriv(", "changes(", "delta(", "present_over_time(", "absent_over_time(") + g.matrix() + ")"
	case g.Roll(g.r, lang.Quantiles|lang.OverTime, 0.25):
		return overTime(lang.Quantile, lang.Pick(g.r, lang.Ranks()...), g.matrix())
	case g.Roll(g.r, lang.OverTime, 0.8):
		return lang.Pick(g.r, "sum", "avg", "avg", "min", "max", "count", "stddev", "stdvar", "last") + "_over_time(" + g.matrix() + ")"
	}
	return g.instant()
}

func (g generator) instant() string { return g.selector() + g.offset() }

func (g generator) matrix() string {
	return g.selector() + "[" + spellDuration(lang.NewWindow(g.r, g.Features)) + "]" + g.offset()
}

func (g generator) offset() string {
	if g.Roll(g.r, lang.Offsets, 0.08) {
		return lang.Pick(g.r, " offset 5m", " offset 1h")
	}
	return ""
}

func (g generator) selector() string {
	return spellSelector(g.source.GetName(), slices.Concat(g.scope, g.filters()))
}

// filters are on labels that the scope leaves free, so that they do not contradict it.
func (g generator) filters() (filters []lang.Filter) {
	for _, c := range lang.Some(g.r, lang.Pick(g.r, 0, 0, 1, 1, 2), g.labels) {
		if !slices.ContainsFunc(g.scope, func(f lang.Filter) bool { return f.Label == c.GetName() }) {
			filters = append(filters, g.filtersOn(c)...)
		}
	}
	return filters
}

func (g generator) filtersOn(c *pb.Column) []lang.Filter {
	values := lang.Some(g.r, 2, lang.Values(c))
	matcher := func(kind labels.MatchType, value string) lang.Filter {
		return lang.Filter{Label: c.GetName(), Text: spellMatcher(c.GetName(), kind, value)}
	}
	switch {
	case len(values) > 1 && g.Roll(g.r, lang.NotEqualFilter, 0.15):
		return []lang.Filter{matcher(labels.MatchNotEqual, values[0]), matcher(labels.MatchNotEqual, values[1])}
	case !c.GetNotNull() && g.Roll(g.r, lang.EqualFilter|lang.NotEqualFilter, 0.2): // whether it is set
		return []lang.Filter{matcher(lang.Pick(g.r, labels.MatchEqual, labels.MatchNotEqual), "")}
	case g.Roll(g.r, lang.PatternFilter, 0.08): // a dashboard's "All"
		return []lang.Filter{matcher(labels.MatchRegexp, lang.Pick(g.r, ".+", ".*"))}
	case g.Roll(g.r, lang.ListFilter, 0.2):
		return []lang.Filter{lang.OneOf(c, values...)}
	case g.Roll(g.r, lang.NotEqualFilter, 0.2):
		return []lang.Filter{matcher(labels.MatchNotEqual, values[0])}
	case g.Roll(g.r, lang.PatternFilter, 0.2):
		return []lang.Filter{matcher(lang.Pick(g.r, labels.MatchRegexp, labels.MatchNotRegexp), regexp.QuoteMeta(values[0])+".*")}
	case g.Has(lang.EqualFilter):
		return []lang.Filter{lang.OneOf(c, values[0])}
	}
	return nil
}
