package webpage

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/render"
	"github.com/planfuzz/planfuzz/internal/report/view"
)

// An entry is a finding in the page's list.
type entry struct {
	*view.Finding
	Report *view.Report
	Labels []label
	// Bar is the excess, as a percentage on a logarithmic scale.
	Bar int
}

// A label is shown on a finding, and can be filtered by.
type label struct {
	Text string
	Tone tone
}

func entries(r *view.Report) []entry {
	bars := axis{math.Inf(1), math.Inf(-1), 0, 100}
	for _, f := range r.Findings {
		if positive(f.Excess) {
			bars.low, bars.high = min(bars.low, math.Log10(f.Excess)-1), max(bars.high, math.Log10(f.Excess))
		}
	}
	anyKnown := slices.ContainsFunc(r.Findings, func(f view.Finding) bool { return f.Known })
	list := make([]entry, len(r.Findings))
	for i := range r.Findings {
		f := &r.Findings[i]
		if list[i] = (entry{f, r, labels(f, anyKnown), 0}); positive(f.Excess) {
			list[i].Bar = bars.at(math.Log10(f.Excess))
		}
	}
	return list
}

// labels calls a finding new only where others are known.
func labels(f *view.Finding, anyKnown bool) (list []label) {
	add := func(applies bool, text string, t tone) {
		if applies {
			list = append(list, label{render.Line(text), t})
		}
	}
	add(f.Known, "known", neutral)
	add(anyKnown && !f.Known, "new", unsure)
	add(f.Change == view.Regression, string(f.Change), bad)
	add(f.Change == view.Improvement, string(f.Change), good)
	add(f.VerdictChanged, "verdict changed", unsure)
	add(f.Kind != view.Violation, string(f.Kind), bad)
	add(f.Confirmation == view.Confirmed, string(f.Confirmation), bad)
	add(f.Confirmation == view.Unconfirmed, string(f.Confirmation), neutral)
	add(f.Evidence != "" && f.Confirmation != view.Confirmed, string(f.Evidence), neutral)
	return list
}

// Tone is that of the finding as a whole.
func (e entry) Tone() tone {
	switch {
	case e.Change == view.Improvement:
		return good
	case e.Known:
		return neutral
	case e.Evidence == view.Likely:
		return unsure
	default:
		return bad
	}
}

// byCost returns the pair's dearer side and its cheaper one, or else its last and
// its first.
func (e entry) byCost() (dearer, cheaper view.Side) {
	pair, _ := e.Pair()
	if len(pair) == 0 {
		return dearer, cheaper
	}
	first, last := pair[0], pair[len(pair)-1]
	if t, _ := tones(first.Cost, last.Cost); t == bad {
		return first, last
	}
	return last, first
}

// Sample is the query that tells this finding from others with the same title.
func (e entry) Sample() string {
	if side, _ := e.byCost(); len(side.Queries) > 0 {
		return render.Line(side.Queries[len(side.Queries)-1].Text)
	}
	return ""
}

// Words is what a search looks through besides the finding's own line.
func (e entry) Words() string {
	texts := []string{e.Stderr}
	for _, paragraph := range e.Story {
		texts = append(texts, paragraph.String())
	}
	for _, side := range slices.Concat(e.Sides, e.Others) {
		for _, q := range side.Queries {
			texts = append(texts, q.Text)
		}
		texts = append(texts, side.Plan.GetText())
		for _, node := range side.Plan.GetNodes() {
			texts = append(append(texts, node.GetOperator(), node.GetDetail()), node.GetRules()...)
		}
	}
	words := strings.Fields(render.Lines(strings.Join(texts, " ")))
	slices.Sort(words)
	return strings.Join(slices.Compact(words), " ")
}

// filters are the ways to narrow the list. A label that every finding has is left out.
type filters struct{ Labels, Relations []filter }

type filter struct {
	Text     string
	Findings int
}

func newFilters(entries []entry) filters {
	labels, relations := map[string]int{}, map[string]int{}
	for _, e := range entries {
		relations[render.Line(e.Relation)]++
		for _, l := range e.Labels {
			labels[l.Text]++
		}
	}
	maps.DeleteFunc(labels, func(_ string, n int) bool { return n == len(entries) })
	return filters{commonestFirst(labels), commonestFirst(relations)}
}

func commonestFirst(counts map[string]int) (list []filter) {
	for text, n := range counts {
		list = append(list, filter{text, n})
	}
	slices.SortFunc(list, func(a, b filter) int { return cmp.Or(b.Findings-a.Findings, cmp.Compare(a.Text, b.Text)) })
	return list
}
