package render

import (
	"fmt"
	"strings"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// dotColumns is where a label's lines are wrapped.
const dotColumns = 48

// Dot draws a plan for Graphviz, with each query above the node that answers it.
func Dot(plan *pb.Plan, title string, heading func(query int) string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "digraph plan {\n  label=%s; labelloc=t;\n  node [shape=box];\n", dotLabel(title))
	for i, root := range plan.GetRoots() {
		fmt.Fprintf(&b, "  q%d [shape=note, label=%s];\n  q%d -> n%d;\n", i, dotLabel(heading(i)), i, root)
	}
	for i, node := range plan.GetNodes() {
		fmt.Fprintf(&b, "  n%d [label=%s];\n", i, dotLabel(Node(node), "cost "+Cost(node.GetCost())))
		for _, input := range node.GetInputs() {
			fmt.Fprintf(&b, "  n%d -> n%d;\n", i, input)
		}
	}
	return b.String() + "}\n"
}

// dotLabel quotes paragraphs so that Graphviz reads no escape or entity in them.
func dotLabel(paragraphs ...string) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")
	var b strings.Builder
	for _, paragraph := range paragraphs {
		width := 0
		for word := range strings.FieldsSeq(Line(paragraph)) {
			if width += 1 + len(word); width > dotColumns && width > 1+len(word) {
				b.WriteString(`\l`)
				width = 1 + len(word)
			}
			b.WriteString(escape.Replace(word) + " ")
		}
		b.WriteString(`\l`)
	}
	return `"` + b.String() + `"`
}
