package webpage

import (
	"cmp"
	"fmt"
	"html/template"
	"maps"
	"math"
	"slices"

	"github.com/planfuzz/planfuzz/internal/report/view"
)

// plots shows how two builds priced the same workloads.
type plots struct {
	Scatter, Histogram template.HTML
	// Unplotted counts the workloads that either build prices at zero or has no plan for.
	Unplotted int
}

// The frame of a plot, in pixels.
const (
	plotWidth  = 560
	plotHeight = 340
	plotLeft   = 70
	plotRight  = plotWidth - 34
	plotTop    = 12
	plotBottom = plotHeight - 42
)

// newPlots returns nil if there is nothing to plot.
func newPlots(r *view.Report) *plots {
	if r.Comparison == nil {
		return nil
	}
	p, pairs := &plots{}, []view.CostPair{}
	for _, pair := range r.Comparison.Costs {
		if plottable(pair) {
			pairs = append(pairs, pair)
		} else {
			p.Unplotted += pair.Workloads
		}
	}
	if len(pairs) == 0 {
		return nil
	}
	p.Scatter, p.Histogram = scatter(pairs, r.Findings), histogram(pairs)
	return p
}

func plottable(p view.CostPair) bool { return positive(p.A) && positive(p.B) && p.Workloads > 0 }

// decades is how far B's cost is above A's, in powers of ten.
func decades(p view.CostPair) float64 { return math.Log10(p.B) - math.Log10(p.A) }

// level is the gap in decades, 1%, up to which two costs are drawn as equal.
const level = 0.00432

func lean(decades float64) tone {
	switch {
	case decades > level:
		return bad
	case decades < -level:
		return good
	default:
		return neutral
	}
}

// An axis maps a range of logarithms to a range of pixels.
type axis struct {
	low, high float64
	from, to  int
}

func (a axis) at(log float64) int {
	return a.from + int(math.Round((log-a.low)/(a.high-a.low)*float64(a.to-a.from)))
}

// powers returns a few whole logarithms in the axis's range.
func (a axis) powers() (logs []float64) {
	const most = 7
	step := math.Ceil((a.high - a.low) / most)
	for log := math.Ceil(a.low/step) * step; log <= a.high; log += step {
		logs = append(logs, log)
	}
	return logs
}

// power spells a power of ten in few enough letters for a tick.
func power(log float64) string {
	if math.Abs(log) > 4 {
		return fmt.Sprint("1e", log)
	}
	return short(math.Pow(10, log))
}

func (s *svg) frame(label, xName, yName string, y axis) {
	s.open(plotWidth, plotHeight, label)
	for _, log := range y.powers() {
		s.markup(`<path class="grid" d="M%d %dH%d"/>`, plotLeft, y.at(log), plotRight)
		s.text("tick y", plotLeft-6, y.at(log)+4, power(log))
	}
	s.text("name", (plotLeft+plotRight)/2, plotHeight-4, xName)
	s.markup(`<g transform="rotate(-90)">`)
	s.text("name", -(plotTop+plotBottom)/2, 12, yName)
	s.markup(`</g>`)
}

func (s *svg) xTick(x int, text string) {
	s.markup(`<path class="grid" d="M%d %dV%d"/>`, x, plotTop, plotBottom)
	s.text("tick", x, plotBottom+16, text)
}

// findingPair returns the costs of a finding's last two sides, which are A and B.
func findingPair(f *view.Finding) (view.CostPair, bool) {
	pair, _ := f.Pair()
	if len(pair) < 2 || pair[0].Cost == nil || pair[1].Cost == nil {
		return view.CostPair{}, false
	}
	costs := view.CostPair{A: *pair[0].Cost, B: *pair[1].Cost, Workloads: 1}
	return costs, plottable(costs)
}

// findingsPlotted is how many findings are ringed. More would hide the dots.
const findingsPlotted = 30

func scatter(pairs []view.CostPair, findings []view.Finding) template.HTML {
	findings = findings[:min(len(findings), findingsPlotted)]
	x := axis{math.Inf(1), math.Inf(-1), plotLeft, plotRight}
	for _, p := range pairs {
		x.cover(p)
	}
	for i := range findings {
		if p, ok := findingPair(&findings[i]); ok {
			x.cover(p)
		}
	}
	y := axis{x.low, x.high, plotBottom, plotTop}

	var s svg
	s.frame("B's cost against A's, on logarithmic scales", "cost in A", "cost in B", y)
	for _, log := range x.powers() {
		s.xTick(x.at(log), power(log))
	}
	s.markup(`<path class="equal" d="M%d %dL%d %d"/>`, plotLeft, plotBottom, plotRight, plotTop)
	s.text("hint bad", plotLeft+10, plotTop+18, "B is dearer")
	s.text("hint good end", plotRight-10, plotBottom-10, "B is cheaper")
	s.dots(pairs, x, y)
	for i, f := range slices.Backward(findings) {
		if p, ok := findingPair(&findings[i]); ok {
			s.markup(`<a href="#%s" tabindex="-1">`, escape(f.ID))
			s.title(f.ID + ": " + f.Title)
			s.markup(`<circle class="ring %s" cx="%d" cy="%d" r="5"/></a>`, lean(decades(p)), x.at(math.Log10(p.A)), y.at(math.Log10(p.B)))
		}
	}
	return s.close()
}

// cover widens the axis to the whole decades around both costs.
func (a *axis) cover(p view.CostPair) {
	a.low, a.high = min(a.low, math.Floor(math.Log10(min(p.A, p.B)))), max(a.high, math.Floor(math.Log10(max(p.A, p.B)))+1)
}

// dots merges pairs that fall on one spot, so that the page does not grow with them.
func (s *svg) dots(pairs []view.CostPair, x, y axis) {
	const spacing = 2
	type spot struct {
		tone tone
		x, y int
	}
	spots := map[spot]bool{}
	for _, p := range pairs {
		spots[spot{lean(decades(p)), x.at(math.Log10(p.A)) / spacing * spacing, y.at(math.Log10(p.B)) / spacing * spacing}] = true
	}
	sorted := slices.SortedFunc(maps.Keys(spots), func(a, b spot) int { return cmp.Or(a.x-b.x, a.y-b.y) })
	for _, t := range []tone{neutral, good, bad} {
		s.markup(`<path class="dots %s" d="`, t)
		for _, at := range sorted {
			if at.tone == t {
				s.markup(`M%d %dh0`, at.x, at.y)
			}
		}
		s.markup(`"/>`)
	}
}

// sideBins is how many bars stand on each side of the one for equal costs.
const sideBins = 20

// histogram counts on a logarithmic scale, or the equal costs would dwarf the rest.
func histogram(pairs []view.CostPair) template.HTML {
	reach := reach(pairs)
	step := reach / sideBins
	var bins [2*sideBins + 1]int
	for _, p := range pairs {
		bin := 0
		if d := decades(p); lean(d) != neutral {
			bin = int(math.Copysign(min(math.Ceil(math.Abs(d)/step), sideBins), d))
		}
		bins[sideBins+bin] += p.Workloads
	}
	y := axis{-0.3, math.Floor(math.Log10(float64(slices.Max(bins[:])))) + 1, plotBottom, plotTop}
	const barWidth = (plotRight - plotLeft) / len(bins)
	const middle = (plotLeft + plotRight) / 2

	var s svg
	s.frame("How many workloads have each ratio of B's cost to A's", "cost in B ÷ cost in A", "workloads", y)
	s.xTick(middle, "1×")
	for _, bin := range []int{sideBins / 2, sideBins} {
		s.xTick(middle+barWidth/2+bin*barWidth, times(math.Pow(10, float64(bin)*step)))
		s.xTick(middle-barWidth/2-bin*barWidth, "÷"+short(math.Pow(10, float64(bin)*step)))
	}
	for i, n := range bins {
		if bin := i - sideBins; n > 0 {
			top := y.at(math.Log10(float64(n)))
			s.markup(`<rect class="bin %s" x="%d" y="%d" width="%d" height="%d">`, lean(float64(bin)), middle+bin*barWidth-barWidth/2+1, top, barWidth-1, plotBottom-top)
			s.title(count(n, "workload", "workloads") + ": " + binText(bin, step))
			s.markup(`</rect>`)
		}
	}
	return s.close()
}

// reach is the decades that each half of the histogram spans. Its ends and their
// halves are round ratios.
func reach(pairs []view.CostPair) float64 {
	widest := 0.0
	for _, p := range pairs {
		widest = max(widest, math.Abs(decades(p)))
	}
	for _, half := range []float64{1.2, 1.5, 2, 3, 5, 10, 20, 50} {
		if widest <= 2*math.Log10(half) {
			return 2 * math.Log10(half)
		}
	}
	return 2 * math.Ceil(widest/2)
}

func binText(bin int, step float64) string {
	if bin == 0 {
		return "equal to within 1%"
	}
	outer := float64(bin) * step
	inner := math.Copysign(max(math.Abs(outer)-step, level), outer)
	return times(math.Pow(10, min(inner, outer))) + " to " + times(math.Pow(10, max(inner, outer)))
}
