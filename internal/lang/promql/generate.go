package promql

import (
	"fmt"
	"math/rand/v2"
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
}

// Generate writes a site, and sometimes operators around it.
func (Language) Generate(r *rand.Rand, sources []*pb.Source, features lang.Features) string {
	g := over(r, features, lang.Pick(r, sources...))
	if g.Roll(r, lang.Arithmetic, 0.12) {
		other := over(r, features, lang.Pick(r, sources...))
		keys := slices.DeleteFunc(g.keys(), func(key string) bool {
			return !slices.ContainsFunc(other.labels, func(c *pb.Column) bool { return c.GetName() == key })
		})
		return g.aggregate(keys, false) + lang.Pick(r, " / ", " / ", " - ", " + ", " > ", " and ", " or ") + other.aggregate(keys, false)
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
	return generator{r, features, source, slices.DeleteFunc(lang.KeyColumns(source), func(c *pb.Column) bool { return c.GetName() == "le" })}
}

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
	return g.selector() + g.offset()
}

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
	var filters []lang.Filter
	for _, c := range lang.Some(g.r, lang.Pick(g.r, 0, 0, 1, 1, 2), g.labels) {
		values := lang.Some(g.r, 2, lang.Values(c))
		matcher := func(kind labels.MatchType, value string) {
			filters = append(filters, lang.Filter{Text: spellMatcher(c.GetName(), kind, value)})
		}
		switch {
		case g.Roll(g.r, lang.ListFilter, 0.2):
			filters = append(filters, lang.OneOf(c, values...))
		case g.Roll(g.r, lang.NotEqualFilter, 0.2):
			matcher(labels.MatchNotEqual, values[0])
		case g.Roll(g.r, lang.PatternFilter, 0.2):
			matcher(lang.Pick(g.r, labels.MatchRegexp, labels.MatchNotRegexp), values[0]+".*")
		case g.Has(lang.EqualFilter):
			filters = append(filters, lang.OneOf(c, values[0]))
		}
	}
	return spellSelector(g.source.GetName(), filters)
}
