package render

import (
	"fmt"
	"strings"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Plan draws a tree for each query, with each node's own cost in front. A node
// with several readers is numbered, and drawn only the first time.
//
//	             query 1
//	0            └─ estimate: sum every 1m
//	0.0002          └─ [1] aggregate: accumulators over x every 1m
//	             query 2
//	0            └─ estimate: count every 1m
//	                └─ reads [1]
//
// heading gives the line that starts each query's tree. The plan may be any
// planner's, so its indexes are not trusted.
func Plan(plan *pb.Plan, heading func(query int) string) string {
	d := drawing{nodes: plan.GetNodes(), readers: map[uint32]int{}, numbers: map[uint32]int{}}
	for _, node := range d.nodes {
		for _, input := range node.GetInputs() {
			d.readers[input]++
		}
	}
	for _, root := range plan.GetRoots() {
		d.readers[root]++
	}
	for i, root := range plan.GetRoots() {
		d.line("", heading(i))
		d.tree(root, "", true)
	}
	return d.text.String() + Lines(plan.GetText())
}

// QueryName is the plainest heading: it counts from 1, as drafts do.
func QueryName(query int) string { return fmt.Sprint("query ", query+1) }

type drawing struct {
	nodes   []*pb.PlanNode
	readers map[uint32]int
	numbers map[uint32]int
	text    strings.Builder
}

func (d *drawing) line(cost, text string) { fmt.Fprintf(&d.text, "%-12s %s\n", cost, text) }

func (d *drawing) tree(index uint32, indent string, last bool) {
	branch, below := indent+"├─ ", indent+"│  "
	if last {
		branch, below = indent+"└─ ", indent+"   "
	}
	switch {
	case int(index) >= len(d.nodes):
		d.line("", branch+"(a node that is not in the plan)")
		return
	case d.numbers[index] > 0:
		d.line("", fmt.Sprintf("%sreads [%d]", branch, d.numbers[index]))
		return
	case d.readers[index] > 1:
		d.numbers[index] = len(d.numbers) + 1
		branch += fmt.Sprintf("[%d] ", d.numbers[index])
	}
	node := d.nodes[index]
	d.line(Cost(node.GetCost()), branch+Node(node))
	for i, input := range node.GetInputs() {
		d.tree(input, below, i == len(node.GetInputs())-1)
	}
}

// Node spells what one node does.
func Node(node *pb.PlanNode) string {
	text := node.GetOperator()
	if node.GetDetail() != "" {
		text += ": " + node.GetDetail()
	}
	if len(node.GetRules()) > 0 {
		text += " (" + strings.Join(node.GetRules(), ", ") + ")"
	}
	return Line(text)
}
