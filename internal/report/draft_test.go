package report

import (
	"strings"
	"testing"

	"github.com/planfuzz/planfuzz/internal/report/viewtest"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

func TestADraftMarksWhatDiffersInItsPairOfPlans(t *testing.T) {
	r := viewtest.Campaign(1, 4)
	f := &r.Findings[0]
	base := f.Sides[0]
	base.Name, base.Plan, base.Reason = "Base", &pb.Plan{Text: "as printed"}, "a reason"
	f.Sides = append(append(f.Sides[:0:0], base), f.Sides...)
	text := draft(r, f)
	for _, want := range []string{"─ * scan again", "─ * roll up", "<details><summary>Base</summary>\n\n```text\nas printed\na reason\n```"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
	if strings.Count(text, "─ * ") != 2 || f.Sides[2].Plan.Nodes[3].Operator != "roll up" {
		t.Errorf("too much is marked, or the report's own plan is:\n%s", text)
	}
}
