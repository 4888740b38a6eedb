package proof

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"

	"github.com/planfuzz/planfuzz/internal/lang"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

const (
	// All times are multiples of tick, so that data often lies just on the edge of
	// a window or a pane.
	tick = 5 * time.Second
	// Data is dense this close to the epoch, for the shortest windows.
	dense = 6 * time.Minute
	// It reaches back for three of the longest windows, after the longest offset.
	history = 4*time.Hour + dense
)

// epoch is a multiple of every generated interval.
func epoch() time.Time { return time.Unix(1_080_000_000, 0) }

func ticks(r *rand.Rand, below time.Duration) time.Duration {
	return tick * time.Duration(r.Int64N(int64(below/tick)))
}

// randomPresent leaves some data in the future, where no query may see it.
func randomPresent(r *rand.Rand) time.Time { return epoch().Add(ticks(r, dense-time.Minute)) }

// randomSize is at times nothing or next to nothing.
func randomSize(r *rand.Rand, usual int) int {
	return lang.Pick(r, 0, 2, usual/4, usual, usual, usual, usual, usual, usual, usual)
}

// randomKey returns a value that queries name, or v10, which only their patterns match.
func randomKey(r *rand.Rand) string {
	return lang.Pick(r, "v1", "v1", "v1", "v2", "v2", "v2", "v3", "v3", "v4", "v4", "v10")
}

// randomSeries returns a metric's series, some of which lack labels.
func randomSeries(r *rand.Rand, source *pb.Source) (all []promql.Series) {
	sets := []labels.Labels{}
	seen := map[string]bool{}
	for range randomSize(r, 24) {
		if set := randomLabels(r, source); !seen[set.String()] {
			sets, seen[set.String()] = append(sets, set), true
		}
	}
	for _, set := range sets {
		all = append(all, seriesOf(r, source, set)...)
	}
	return all
}

func seriesOf(r *rand.Rand, source *pb.Source, set labels.Labels) []promql.Series {
	points := randomPoints(r, source)
	if strings.HasSuffix(source.GetName(), "_bucket") && !set.Has("le") {
		return randomBuckets(r, set, points)
	}
	return []promql.Series{{Metric: set, Floats: points}}
}

func randomLabels(r *rand.Rand, source *pb.Source) labels.Labels {
	set := labels.NewBuilder(labels.FromStrings(nameLabel, source.GetName()))
	for _, c := range source.GetColumns() {
		if c.GetName() != "le" && r.IntN(8) > 0 {
			set.Set(c.GetName(), randomKey(r))
		}
	}
	return set.Labels()
}

// randomPoints returns samples with gaps and, for a counter, resets.
func randomPoints(r *rand.Rand, source *pb.Source) (points []promql.FPoint) {
	value, scale := 0.0, lang.Pick(r, 1.0, 50, 400)
	for at := -history; at < dense; at += randomStep(r, at) {
		switch counter := source.GetMetricType() == pb.MetricType_METRIC_TYPE_COUNTER; {
		case counter && r.IntN(12) > 0:
			value += scale * r.Float64()
		case counter || source.GetNonNegative():
			value = scale * r.Float64()
		default:
			value = scale * (r.Float64() - 0.3)
		}
		points = append(points, promql.FPoint{T: epoch().Add(at).UnixMilli(), F: value})
	}
	return points
}

func randomStep(r *rand.Rand, at time.Duration) time.Duration {
	if at < -2*dense || r.IntN(40) == 0 {
		return tick + ticks(r, 8*time.Minute) // may be longer than Prometheus looks back
	}
	return tick + ticks(r, 30*time.Second)
}

// randomBuckets splits a counter into a histogram's buckets, of which some are missing.
func randomBuckets(r *rand.Rand, set labels.Labels, total []promql.FPoint) (buckets []promql.Series) {
	share := 1.0
	for _, le := range []string{"+Inf", "4", "3", "2", "1"} {
		bucket := promql.Series{Metric: labels.NewBuilder(set).Set("le", le).Labels()}
		for _, p := range total {
			bucket.Floats = append(bucket.Floats, promql.FPoint{T: p.T, F: p.F * share})
		}
		if r.IntN(20) > 0 {
			buckets = append(buckets, bucket)
		}
		share *= 1 - r.Float64()*r.Float64()*r.Float64()
	}
	return buckets
}

// randomRows returns a table's rows in the text format of COPY.
func randomRows(r *rand.Rand, source *pb.Source) string {
	var rows strings.Builder
	for range randomSize(r, 300) {
		var cells []string
		for _, c := range source.GetColumns() {
			cells = append(cells, randomCell(r, c))
		}
		rows.WriteString(strings.Join(cells, "\t") + "\n")
	}
	return rows.String()
}

func randomCell(r *rand.Rand, column *pb.Column) string {
	if !column.GetNotNull() && r.IntN(5) == 0 {
		return `\N`
	}
	switch column.GetType() {
	case pb.ColumnType_COLUMN_TYPE_TIMESTAMP:
		age := ticks(r, lang.Pick(r, 2*dense, 2*dense, time.Hour, history))
		return epoch().Add(dense - age).UTC().Format(time.RFC3339)
	case pb.ColumnType_COLUMN_TYPE_INTEGER:
		return strconv.Itoa(1 + r.IntN(6))
	case pb.ColumnType_COLUMN_TYPE_FLOAT:
		value := lang.Pick(r, 4.0, 40) * r.Float64()
		if !column.GetNonNegative() {
			value -= 2
		}
		return strconv.FormatFloat(value, 'g', -1, 64)
	default:
		return randomKey(r)
	}
}
