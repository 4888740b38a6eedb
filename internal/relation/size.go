package relation

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Reuse is not always cheaper: filtering a huge result can cost more than a
// narrow scan. With no witness to settle that, these rough sizes decide whether a
// relation is posed. A fact that is missing counts against posing it.

func farLess(derivation, alone float64) bool { return alone > 0 && derivation*10 <= alone }

// rows is how much raw data a site reads, or 0 if the facts do not say.
func (t target) rows(site lang.Site) float64 {
	source := workload.Source(t.Workload, site.Source)
	rows, perSecond := float64(cmp.Or(uint64(source.GetSeriesCount()), source.GetRowsHeld())), source.GetRowsPerSecond()
	if source.GetSeriesCount() > 0 && source.GetSampleIntervalMs() > 0 {
		perSecond = 1000 * rows / float64(source.GetSampleIntervalMs())
	}
	if site.Window > 0 {
		rows = perSecond * site.Window.Seconds()
	}
	return rows * t.share(site)
}

// rowsPerRun is the least raw data that an evaluation of a site could read: only
// the new rows, where panes with one state for each group can hold the rest.
func (t target) rowsPerRun(site lang.Site) float64 {
	if t.repeats() && !site.PerSeries && (site.Inner == lang.None || site.Inner.RollsUp()) && site.FitsPanes(workload.IsExact(t.query.GetAccuracy())) {
		site.Window = min(site.Window, t.interval())
	}
	return t.rows(site)
}

// repeats reports whether the planner knows of intervals. One that does not keeps no
// panes between evaluations.
func (t target) repeats() bool { return slices.Contains(t.planner.GetModels(), pb.Fact_FACT_INTERVALS) }

func (t target) interval() time.Duration {
	return time.Duration(t.query.GetIntervalMs()) * time.Millisecond
}

// share is the fraction of its source that a site's filters keep, as far as the facts say.
func (t target) share(site lang.Site) float64 {
	share := 1.0
	for _, column := range workload.Source(t.Workload, site.Source).GetColumns() {
		if n := float64(column.GetDistinctValues()); n > 0 {
			share *= min(1, float64(valuesKept(site, column))/n)
		}
	}
	return share
}

// valuesKept is the most values of a column that can pass a site's filters.
func valuesKept(site lang.Site, column *pb.Column) (kept int) {
	known := column.GetValues()
	for _, v := range known {
		if site.Allows(column.GetName(), v) {
			kept++
		}
	}
	others := max(0, int(column.GetDistinctValues())-len(known))
	if values, listed := site.Listed(column.GetName()); listed {
		others = min(others, len(values)-kept)
	}
	return kept + others
}

// groups is how many rows a site returns, or +Inf if the facts do not say.
func (t target) groups(site lang.Site) float64 {
	source := workload.Source(t.Workload, site.Source)
	series := cmp.Or(float64(source.GetSeriesCount())*t.share(site), math.Inf(1))
	if site.PerSeries || site.Without || source == nil {
		return series
	}
	groups := 1.0
	for _, key := range site.Keys {
		values, _ := site.Listed(key)
		groups *= cmp.Or(float64(len(values)), float64(workload.Column(source, key).GetDistinctValues()), math.Inf(1))
	}
	return min(groups, series)
}

// dwarfsItsResult reports whether the target reads far more than it returns.
func (t target) dwarfsItsResult() bool {
	var rows, groups float64
	for _, site := range t.Trees[t.index].Sites() {
		if site.Source != "" {
			rows, groups = rows+t.rowsPerRun(site), groups+t.groups(site)
		}
	}
	return farLess(groups, rows)
}
