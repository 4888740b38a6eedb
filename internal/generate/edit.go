package generate

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// edit returns a query that differs a little from the ith, so that the two overlap.
func (b *builder) edit(i int) *pb.Query {
	q, tree := workload.CopyQuery(b.w.Queries[i]), b.w.Trees[i]
	switch sites := tree.Sites(); {
	case b.Roll(b.r, lang.TopKs, 0.08):
		if text, ok := tree.Wrap(pb.Operator_OPERATOR_TOP_K, lang.NewK(b.r)); ok {
			q.Text = text
		}
	case len(sites) > 0 && b.r.IntN(8) > 0:
		site := b.editSite(lang.Pick(b.r, sites...))
		if b.r.IntN(3) == 0 {
			site = b.editSite(site)
		}
		q.Text = site.InPlace()
	}
	if b.r.IntN(3) == 0 {
		b.setSchedule(q)
	}
	if b.r.IntN(3) == 0 {
		b.setTargets(q)
	}
	return q
}

func (b *builder) editSite(site lang.Site) lang.Site {
	switch site.Stat {
	case lang.TopK:
		site.K = lang.NewK(b.r)
		return site
	case lang.BucketQuantile:
		site.Rank = lang.Pick(b.r, lang.Ranks()...)
		return site
	default:
		return lang.Pick(b.r, b.editFilters, b.editFilters, b.editKeys, b.editKeys, b.editWindow, b.editStatistic)(site)
	}
}

func (b *builder) column(site lang.Site) *pb.Column {
	if columns := lang.KeyColumns(workload.Source(b.w.Workload, site.Source)); len(columns) > 0 {
		return lang.Pick(b.r, columns...)
	}
	return nil
}

func (b *builder) editFilters(site lang.Site) lang.Site {
	if len(site.Filters) > 0 && b.r.IntN(3) == 0 {
		return site.WithoutFilter(b.r.IntN(len(site.Filters)))
	}
	column := b.column(site)
	if column == nil {
		return site
	}
	// A new list takes the place of the old ones, but must not contradict the other filters.
	values := slices.DeleteFunc(lang.Values(column), func(v string) bool { return !site.Select(lang.OneOf(column, v)).Allows(column.GetName(), v) })
	switch {
	case len(values) > 0 && b.Roll(b.r, lang.ListFilter, 0.3):
		return site.Select(lang.OneOf(column, lang.Some(b.r, 2+b.r.IntN(2), values)...))
	case len(values) > 0 && b.Has(lang.EqualFilter):
		return site.Select(lang.OneOf(column, lang.Pick(b.r, values...)))
	}
	return site
}

func (b *builder) editKeys(site lang.Site) lang.Site {
	switch column := b.column(site); {
	case site.PerSeries || !b.Has(lang.Grouping):
		return site
	case column != nil && column.GetName() != "le":
		return site.ToggleKey(column.GetName())
	case len(site.Keys) > 0:
		return site.ToggleKey(lang.Pick(b.r, site.Keys...))
	}
	return site
}

func (b *builder) editWindow(site lang.Site) lang.Site {
	if site.Window > 0 {
		site.Window = lang.NewWindow(b.r, b.Features)
	}
	return site
}

func (b *builder) editStatistic(site lang.Site) lang.Site {
	plain := []lang.Statistic{lang.Sum, lang.Count, lang.Average, lang.Min, lang.Max}
	switch {
	case site.Stat == lang.Quantile:
		site.Rank = lang.Pick(b.r, lang.Ranks()...)
	case !slices.Contains(plain, site.Stat):
	case b.Roll(b.r, lang.Quantiles, 0.2):
		site.Stat, site.Rank = lang.Quantile, lang.Pick(b.r, lang.Ranks()...)
	default:
		site.Stat = lang.Pick(b.r, plain...)
	}
	return site
}
