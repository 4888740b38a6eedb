package webpage

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/planfuzz/planfuzz/internal/report/diff"
	"github.com/planfuzz/planfuzz/internal/report/view"
	"github.com/planfuzz/planfuzz/internal/report/viewtest"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

func mustRender(t testing.TB, r *view.Report) []byte {
	t.Helper()
	text, err := Render(r)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestHeadline(t *testing.T) {
	tested := []view.Relation{{Verdicts: view.Verdicts{Holds: 1}}}
	known, better := view.Finding{ID: "k", Known: true}, view.Finding{ID: "i", Change: view.Improvement}
	for want, r := range map[string]view.Report{
		"unsure|Nothing was tested|no check was conclusive|": {Relations: []view.Relation{{Verdicts: view.Verdicts{Inconclusive: 1}}}},
		"good|No findings||":                 {Relations: tested},
		"good|No new findings|1 known|":      {Findings: []view.Finding{known}},
		"bad|1 new finding|1 known|n":        {Findings: []view.Finding{known, {ID: "n"}}},
		"good|No regressions|1 improvement|": {Findings: []view.Finding{better}, Comparison: &view.Comparison{}},
		"bad|2 regressions|1 improvement|a":  {Findings: []view.Finding{{ID: "a"}, {ID: "b"}, better}, Comparison: &view.Comparison{}},
	} {
		h, first := newHeadline(&r, entries(&r)), ""
		if h.First != nil {
			first = h.First.ID
		}
		if got := strings.Join([]string{string(h.Tone), h.Text, h.Aside, first}, "|"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		mustRender(t, &r)
	}
}

func TestNumbers(t *testing.T) {
	got := strings.Join([]string{
		whole(1234567), whole(-123), short(0.0000333333), short(999.7), short(2.5e9), short(math.Inf(1)),
		times(1 - 2e-16), times(1.0004), times(8920.4), times(math.Inf(1)), duration(0.0123), duration(300),
	}, " ")
	if want := "1,234,567 -123 3.33e-5 1,000 2.5e9 no plan 1× 1.0004× 8,920× ∞ 12.3 ms 5m0s"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestQueriesAreMarkedAgainstTheirCounterparts(t *testing.T) {
	side := func(texts ...string) (s view.Side) {
		for _, text := range texts {
			s.Queries = append(s.Queries, view.Query{Text: text})
		}
		return s
	}
	var got []string
	for _, w := range sideBySide(side("min(x)", "up"), side("up", "max(x)", "new")) {
		for _, q := range w.Queries {
			got = append(got, marked(q.Text))
		}
	}
	if want := []string{"min", "", "", "max", "new"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAComparisonShowsEachWorkloadOnceWithItsDifference(t *testing.T) {
	base, related := view.Side{Workload: "Base", Queries: []view.Query{{Text: "min(x)"}}}, view.Side{Workload: "Related", Queries: []view.Query{{Text: "max(x)"}}}
	var got []string
	for _, w := range (entry{Finding: &view.Finding{Sides: []view.Side{base, base, related, related}}}).Workloads() {
		got = append(got, w.Name, marked(w.Queries[0].Text))
	}
	if want := []string{"Base", "min", "Related", "max"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func marked(pieces []diff.Piece) (text string) {
	for _, p := range pieces {
		if p.Changed {
			text += p.Text
		}
	}
	return text
}

func TestNoControlCharacterIsWritten(t *testing.T) {
	text := mustRender(t, viewtest.Saying(viewtest.Hostile))
	if at := bytes.IndexAny(text, "\x1b\x00\x0b\u202e"); at >= 0 || !utf8.Valid(text) {
		t.Errorf("invalid UTF-8, or a control character at %d", at)
	}
}

// wildNumber is in a drawing if a figure that has no place there was converted.
var wildNumber = regexp.MustCompile(`="[^"]*(NaN|Inf|\d{10})[^"]*"[ />]`)

func TestAnyPlannersFiguresAndIndexesAreDrawn(t *testing.T) {
	for _, x := range []float64{0, -1, math.NaN(), math.Inf(1), math.MaxFloat64, math.SmallestNonzeroFloat64} {
		r := viewtest.Saying("text")
		f := &r.Findings[0]
		f.Excess, f.Ratio, f.Sides[2].Cost = x, x, &x
		f.Sides[2].Plan = &pb.Plan{Roots: []uint32{0, math.MaxUint32}, Nodes: []*pb.PlanNode{{Cost: x, Inputs: []uint32{0, 1, 9}}, nil, {Inputs: []uint32{0}}}}
		r.Comparison.Costs = append(r.Comparison.Costs, view.CostPair{A: x, B: 1, Workloads: 1}, view.CostPair{A: x, B: x, Workloads: 1})
		text := string(mustRender(t, r))
		for _, drawing := range regexp.MustCompile(`<svg.*?</svg>`).FindAllString(strings.ReplaceAll(text, "\n", " "), -1) {
			if wild := wildNumber.FindString(drawing); wild != "" {
				t.Errorf("with %g: %s", x, wild)
			}
		}
		if !strings.Contains(text, "Not drawn: 3 edges") {
			t.Errorf("with %g: the page does not say what it left out", x)
		}
	}
}

func TestPlansThatAreTextAreMarkedWordByWord(t *testing.T) {
	r := viewtest.Campaign(1, 2)
	r.Findings[0].Sides[0].Plan, r.Findings[0].Sides[1].Plan = &pb.Plan{Text: "<sort>\n  scan"}, &pb.Plan{Text: "<merge>\n  scan"}
	if text := mustRender(t, r); !bytes.Contains(text, []byte("&lt;<mark>merge</mark>&gt;\n  scan")) || bytes.Contains(text, []byte("Full size")) {
		t.Error("the text is not marked, or there are views of no graph")
	}
}

func TestAHugePlanIsLeftToTheDraft(t *testing.T) {
	text := mustRender(t, viewtest.Campaign(1, maxNodes+1))
	if !bytes.Contains(text, []byte("too large to draw")) || bytes.Contains(text, []byte(`class="node`)) {
		t.Error("it was drawn")
	}
}

func TestTheHistogramCountsEveryWorkloadOnItsSide(t *testing.T) {
	text := string(histogram([]view.CostPair{{A: 1, B: 1.005, Workloads: 70}, {A: 1, B: 1.02, Workloads: 5}, {A: 4, B: 1, Workloads: 2}}))
	got := fmt.Sprint(regexp.MustCompile(`bin \w+|<title>[^<]*`).FindAllString(text, -1))
	want := "[bin good <title>2 workloads: ÷4 to ÷3.73 bin neutral <title>70 workloads: equal to within 1% bin bad <title>5 workloads: 1.01× to 1.07×]"
	if got != want {
		t.Errorf("got %s", got)
	}
}

func BenchmarkRender(b *testing.B) {
	for _, size := range sizes {
		b.Run(size.String(), func(b *testing.B) {
			r, bytes := viewtest.Campaign(size.findings, size.nodes), 0
			for b.Loop() {
				bytes = len(mustRender(b, r))
			}
			b.ReportMetric(float64(bytes)/1e6, "MB")
		})
	}
}

type size struct{ findings, nodes int }

var sizes = []size{{100, 10}, {1000, 10}, {100, 100}}

func (s size) String() string { return fmt.Sprintf("findings=%d/nodes=%d", s.findings, s.nodes) }
