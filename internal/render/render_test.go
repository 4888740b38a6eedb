package render

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

func TestAShellReadsTheSameWords(t *testing.T) {
	words := []string{"", "#x", "a b", "it's", `"$(exit 1)"`, "`exit 1`", "~", "*", "a|b;c&", `\`, "{a,b}", "!x", "é\n"}
	output, err := exec.Command("sh", "-c", `printf '%s\0' `+Command(words...)).Output()
	if got := strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00"); err != nil || !slices.Equal(got, words) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestControlCharactersAreSpelledOut(t *testing.T) {
	if got, want := Line("a\x1b[2J\r\nb\u202e\u009b\x00é"), `a\x1b[2J b\u202e\u009b\x00é`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCosts(t *testing.T) {
	for cost, want := range map[float64]string{0.00123456789: "0.00123457", 3326.25: "3326.25", 999999.7: "1000000", 86611055.4: "86611055", 2.5e15: "2.5e+15"} {
		if got := Cost(cost); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestABrokenPlanStillDraws(t *testing.T) {
	plan := &pb.Plan{Text: "\a", Roots: []uint32{0}, Nodes: []*pb.PlanNode{{Operator: "loop", Cost: 1, Inputs: []uint32{0, 7}}}}
	want := `             q
1            └─ [1] loop
                ├─ reads [1]
                └─ (a node that is not in the plan)
\a`
	if got := Plan(plan, func(int) string { return "q" }); got != want {
		t.Errorf("got:\n%s", got)
	}
}
