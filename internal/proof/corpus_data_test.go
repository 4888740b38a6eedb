package proof

import (
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// loadFor replaces all data with up to n series for each selector of the queries. A
// real query is too particular to find anything in data that is only random.
func (p *prometheus) loadFor(r *rand.Rand, w *pb.Workload, queries []string, n int) {
	var selectors []*parser.VectorSelector
	named := map[string][]string{}
	for _, text := range queries {
		parser.Inspect(p.parse(text), func(node parser.Node, _ []parser.Node) error {
			if s, ok := node.(*parser.VectorSelector); ok {
				selectors = append(selectors, s)
				for _, m := range s.LabelMatchers {
					named[m.Name] = append(named[m.Name], valuesNamed(m)...)
				}
			}
			return nil
		})
	}
	// Every selector starts from the same few targets, so that joins find matches.
	p.series = nil
	targets, seen := r.Uint64(), map[string]bool{}
	for _, s := range selectors {
		for i := range uint64(n) {
			source := workload.Source(w, s.Name)
			for _, series := range seriesOf(r, source, selected(s, source, named, targets+i)) {
				if key := series.Metric.String(); !seen[key] {
					p.series, seen[key] = append(p.series, series), true
				}
			}
		}
	}
}

// valuesNamed leaves it to the engine's own matchers to say which of them fit.
func valuesNamed(m *labels.Matcher) []string {
	q, _ := workload.Language(pb.Language_LANGUAGE_PROMQL).Parse("x{" + labels.MustNewMatcher(m.Type, "a", m.Value).String() + "}")
	listed, _ := q.Sites()[0].Listed("a")
	return append(listed, q.Sites()[0].Examples("a")...)
}

// selected returns the labels of a target, as far as the selector allows them.
func selected(s *parser.VectorSelector, source *pb.Source, named map[string][]string, target uint64) labels.Labels {
	names := map[string]bool{}
	for _, c := range source.GetColumns() {
		names[c.GetName()] = c.GetName() != "le"
	}
	for _, m := range s.LabelMatchers {
		names[m.Name] = true
	}
	set := labels.NewBuilder(labels.EmptyLabels())
	for _, name := range slices.Sorted(maps.Keys(names)) {
		r := rand.New(rand.NewPCG(target, labels.FromStrings(name, name).Hash()))
		options := slices.Concat(named[name], named[name], []string{"v1", "v2", "v3", ""})
		for _, value := range lang.Some(r, len(options), options) {
			if names[name] && !slices.ContainsFunc(s.LabelMatchers, func(m *labels.Matcher) bool { return m.Name == name && !m.Matches(value) }) {
				set.Set(name, value)
				break
			}
		}
	}
	return set.Labels()
}
