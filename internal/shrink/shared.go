package shrink

import (
	"iter"
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/workload"
)

// fewerSharedFilters drops a filter from all the sites that have it. A violation that
// needs one selection to lie within another survives no smaller step.
func fewerSharedFilters(c Case) iter.Seq[Case] {
	return func(yield func(Case) bool) {
		seen := map[string]int{}
		for _, tree := range c.Trees {
			for _, site := range tree.Sites() {
				for _, f := range site.Filters {
					if seen[f.Text]++; seen[f.Text] == 2 && !yield(c.withoutFilter(f.Text)) {
						return
					}
				}
			}
		}
	}
}

func (c Case) withoutFilter(text string) Case {
	for i := range c.Queries {
		// Each edit is parsed anew, because it moves the sites that come after it.
		for n := 0; n < len(c.Trees[i].Sites()); n++ { //nolint:intrange // an edit can change their number
			site := c.Trees[i].Sites()[n]
			if at := slices.IndexFunc(site.Filters, func(f lang.Filter) bool { return f.Text == text }); at >= 0 {
				if edited := c.replace(i, workload.Respell(c.Queries[i], site.WithoutFilter(at).InPlace())); edited.parses() {
					c = edited
				}
			}
		}
	}
	return c
}
