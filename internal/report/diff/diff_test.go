package diff

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

func spell(pieces []Piece, open, shut string) string {
	var b strings.Builder
	for _, p := range pieces {
		if p.Changed {
			p.Text = open + p.Text + shut
		}
		b.WriteString(p.Text)
	}
	return b.String()
}

func TestWords(t *testing.T) {
	plain := strings.NewReplacer("«", "", "»", "")
	for _, want := range [][2]string{
		{"sum by (zone«, job») (x)", "sum by (zone) (x)"},
		{"quantile(«0.95», x[«5m»])", "quantile(«0.99», x[«15m»])"},
		{"SELECT a\n  FROM t", "SELECT a FROM t «WHERE größe > 1»"},
		{"sum(x)", "sum« »(x)"},
		{"", "«up»"},
		{"same", "same"},
	} {
		a, b := Words(plain.Replace(want[0]), plain.Replace(want[1]))
		if got := [2]string{spell(a, "«", "»"), spell(b, "«", "»")}; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzWordsLoseNothingAndMissNothing(f *testing.F) {
	f.Add("a  b\xff", "a b\u00a0c")
	f.Add(" ", "\v")
	f.Fuzz(func(t *testing.T, a, b string) {
		inA, inB := Words(a, b)
		marked := slices.ContainsFunc(slices.Concat(inA, inB), func(p Piece) bool { return p.Changed })
		if spell(inA, "", "") != a || spell(inB, "", "") != b || marked != (a != b) {
			t.Errorf("got %v and %v", inA, inB)
		}
	})
}

func node(operator string, cost float64, inputs ...uint32) *pb.PlanNode {
	return &pb.PlanNode{Operator: operator, Cost: cost, Inputs: inputs}
}

func TestPlans(t *testing.T) {
	type nodes = []*pb.PlanNode
	for name, c := range map[string]struct {
		a, b nodes
		want string
	}{
		"a node is put in": {
			nodes{node("top", 1, 1), node("scan", 1)},
			nodes{node("top", 1, 1), node("sort", 1, 2), node("scan", 2)},
			"[{same 0} {repriced 2}] [{same 0} {unique 0} {repriced 1}]",
		},
		"an estimate changes": {
			nodes{{Detail: "on t1; rows 10"}, {Detail: "on t2; rows 10"}},
			nodes{{Detail: "on t3; rows 10"}, {Detail: "on t1; rows 2.5"}},
			"[{resized 1} {unique 0}] [{unique 0} {resized 0}]",
		},
		"a join is turned round": {
			nodes{node("join", 1, 1, 2), node("x", 1), node("y", 1)},
			nodes{node("join", 1, 1, 2), node("y", 1), node("x", 1)},
			"[{rewired 0} {same 2} {same 1}] [{rewired 0} {same 2} {same 1}]",
		},
		"nodes that look alike pair up by what they read": {
			nodes{node("sum", 1, 2), node("sum", 1, 3), node("x", 1), node("y", 1)},
			nodes{node("sum", 1, 1), node("y", 1)},
			"[{unique 0} {same 0} {unique 0} {same 1}] [{same 1} {same 3}]",
		},
	} {
		if got := fmt.Sprint(Plans(&pb.Plan{Nodes: c.a}, &pb.Plan{Nodes: c.b})); got != c.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestTwinsOfAnyPlansAreMutual(t *testing.T) {
	plans := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) *pb.PlanNode {
		return node(rapid.StringMatching("[abc]").Draw(t, "operator"), 1, rapid.SliceOfN(rapid.Uint32Max(12), 0, 3).Draw(t, "inputs")...)
	}), 0, 10)
	rapid.Check(t, func(t *rapid.T) {
		a, b := &pb.Plan{Nodes: plans.Draw(t, "a")}, &pb.Plan{Nodes: plans.Draw(t, "b")}
		inA, inB := Plans(a, b)
		for i, n := range inA {
			if n.Mark != Unique && (inB[n.Twin] != Node{n.Mark, i} || a.Nodes[i].Operator != b.Nodes[n.Twin].Operator) {
				t.Fatalf("node %d: %v and %v", i, inA, inB)
			}
		}
		if self, _ := Plans(a, a); slices.ContainsFunc(self, func(n Node) bool { return n.Mark != Same }) {
			t.Fatalf("a plan differs from itself: %v", self)
		}
	})
}
