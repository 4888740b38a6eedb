package memo

import (
	"fmt"
	"strings"

	"github.com/planfuzz/planfuzz/internal/planner/algebra"
	"github.com/planfuzz/planfuzz/internal/planner/cost"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Explain returns the plan whose queries are answered by roots, for people to read.
func Explain(roots []*Step) *pb.Plan {
	plan, index := &pb.Plan{}, map[*Step]uint32{}
	walk(roots, func(s *Step) {
		node := &pb.PlanNode{Operator: string(s.operator), Detail: s.detail(), Cost: s.cost, Rules: s.rules.Names()}
		for _, input := range s.inputs {
			node.Inputs = append(node.Inputs, index[input])
		}
		index[s], plan.Nodes = uint32(len(plan.Nodes)), append(plan.Nodes, node)
	})
	for _, root := range roots {
		plan.Roots = append(plan.Roots, index[root])
	}
	return plan
}

func (s *Step) detail() string {
	var words []string
	switch s.key.layer {
	case resultLayer:
		words = s.resultWords()
	case stateLayer:
		words = append(s.summaryWords(), s.dataText(s.key.window))
	case panesLayer:
		words = append(s.summaryWords(), s.dataText(s.view.Window))
		if s.view.Pane > 0 {
			words = append(words, "in panes of "+s.view.Pane.String())
		}
	case rowsLayer:
		words = []string{s.dataText(s.view.Window)}
	}
	if s.key.sweep.Step > 0 {
		words = append(words, fmt.Sprintf("at steps of %s over %s", s.key.sweep.Step, s.key.sweep.Span))
	}
	if at := s.view.Schedule; at.Phase > 0 {
		words = append(words, fmt.Sprintf("every %s from %s", at.Period, at.Phase))
	} else if at.Period > 0 {
		words = append(words, "every "+at.Period.String())
	}
	return strings.Join(words, " ")
}

func (s *Step) resultWords() (words []string) {
	switch e := s.expr; {
	case e.Op == algebra.OpStep:
		words = []string{e.Step.Name}
	case e.Op == algebra.OpTopK:
		words = append([]string{e.Step.Name, fmt.Sprintf("k=%d", s.view.K)}, keyWords(e.Keys)...)
	case perSeries(e):
		words = []string{e.Stat.String(), "per series"}
	default:
		words = append([]string{e.Stat.String()}, keyWords(e.Keys)...)
	}
	if sel := selectionOf(s.expr); s.operator == opFilter {
		words = append(words, "where", sel.String())
	}
	if !s.view.Accuracy.Exact() {
		words = append(words, "within "+s.view.Accuracy.String())
	}
	return words
}

func (s *Step) summaryWords() []string {
	words := []string{s.key.summary.String()}
	switch s.key.summary {
	case cost.KLL:
		words = append(words, fmt.Sprintf("k=%g", s.view.Size))
	case cost.HyperLogLog:
		words = append(words, fmt.Sprintf("m=%g", s.view.Size))
	case cost.CountMin:
		width, depth := cost.CountMinSize(s.view.Accuracy)
		words = append(words, fmt.Sprintf("%g×%g with a heap of %d", width, depth, s.view.K))
	default:
	}
	if len(s.view.Columns) > 0 {
		words = append(words, "of "+strings.Join(s.view.Columns, ", "))
	}
	if perSeries(s.expr) {
		return append(words, "per series", "over")
	}
	return append(append(words, keyWords(s.view.Keys)...), "over")
}

func keyWords(keys algebra.Keys) []string {
	if keys.Equal(algebra.Keys{}) {
		return nil
	}
	return []string{keys.String()}
}

// dataText spells what a node below the result layer takes in.
func (s *Step) dataText(window algebra.Millis) string {
	raw := s.expr.Raw()
	if raw == nil {
		return "its input"
	}
	text := raw.Scan.Source + s.view.Selection.String()
	if window > 0 {
		text += "[" + window.String() + "]"
	}
	if raw.Scan.Offset != 0 {
		text += " offset " + raw.Scan.Offset.String()
	}
	if raw.Scan.Residual != "" {
		text += " " + raw.Scan.Residual
	}
	if s.key.grain == ofValues && raw.Stat.Name != algebra.Latest {
		return raw.Stat.String() + " of " + text
	}
	return text
}
