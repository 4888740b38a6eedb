package promql

import (
	"slices"
	"testing"

	"github.com/planfuzz/planfuzz/internal/lang"
)

func TestRewritesThatRoundDifferentlyStayOutOfSteps(t *testing.T) {
	for text, want := range map[string]bool{
		`avg(x) / 2`:                     true,
		`avg(x > 1)`:                     true,
		`rate(x[5m]) + (y > 1)`:          true,
		`avg(x) > avg(x)`:                false,
		`sum(rate(x[5m])) == bool y`:     false,
		`ceil(avg(x))`:                   false,
		`count_values("v", rate(x[5m]))`: false,
	} {
		q, err := Language{}.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		got := slices.ContainsFunc(q.Rewrites(), func(r lang.Rewrite) bool { return r.Name != "a comparison turned round" })
		if got != want {
			t.Errorf("%s has the rewrites %v", text, q.Rewrites())
		}
	}
}
