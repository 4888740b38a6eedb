package webpage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/render"
	"github.com/planfuzz/planfuzz/internal/report/diff"
	"github.com/planfuzz/planfuzz/internal/report/layout"
	"github.com/planfuzz/planfuzz/internal/report/view"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Past these sizes a drawing helps nobody.
const (
	maxNodes = 300
	maxEdges = 1000
)

// The measures of a drawing, in pixels. Its font is monospaced, so that text can
// be fitted without a browser.
const (
	columns     = 27
	letterWidth = 6.65
	lineHeight  = 14
	padding     = 8
	nodeWidth   = 196
	queryHeight = 22
	margin      = 10
)

// A graph is a plan, with a box for each query and then one for each node.
type graph struct {
	layout.Drawing
	plan     *pb.Plan
	boxes    []layout.Box
	headings []string
	captions [][]caption
	total    float64
	// marks is nil unless the plan is compared with other.
	marks  []diff.Node
	other  *pb.Plan
	second bool
}

// A caption is one line of a node.
type caption struct{ class, text string }

// A scale is what several drawings have in common.
type scale struct {
	width   int
	dearest float64
}

func (s *scale) fit(g *graph) {
	s.width = max(s.width, g.Width)
	for _, node := range g.plan.GetNodes() {
		if positive(node.GetCost()) {
			s.dearest = max(s.dearest, node.GetCost())
		}
	}
}

// newGraph returns nil if there is nothing to draw, or too much.
func newGraph(side view.Side) (g *graph, note string) {
	nodes, roots := side.Plan.GetNodes(), side.Plan.GetRoots()
	edges := len(roots)
	for _, node := range nodes {
		edges += len(node.GetInputs())
	}
	if len(nodes) == 0 {
		return nil, ""
	}
	if len(nodes) > maxNodes || edges > maxEdges {
		return nil, fmt.Sprintf("With %s and %s, this plan is too large to draw. The draft has it.", count(len(nodes), "node", "nodes"), count(edges, "edge", "edges"))
	}
	g = &graph{plan: side.Plan}
	for i, root := range roots {
		g.addQuery(heading(side, i), root)
	}
	for _, node := range nodes {
		g.addNode(node)
	}
	if g.Drawing = layout.Of(g.boxes); g.Dropped > 0 {
		note = "Not drawn: " + count(g.Dropped, "edge that closes a cycle or leads", "edges that close a cycle or lead") + " to no node."
	}
	return g, note
}

func heading(side view.Side, query int) string {
	text := render.QueryName(query)
	if query < len(side.Queries) && side.Queries[query].Role != "" {
		text += " · " + render.Line(string(side.Queries[query].Role))
	}
	return text
}

func width(text string) int { return int(float64(len([]rune(text))) * letterWidth) }

func (g *graph) box(node uint32) int { return len(g.plan.GetRoots()) + int(node) }

func (g *graph) addQuery(heading string, root uint32) {
	g.headings = append(g.headings, heading)
	g.boxes = append(g.boxes, layout.Box{Width: width(heading) + 3*padding, Height: queryHeight, Inputs: []int{g.box(root)}})
}

func (g *graph) addNode(node *pb.PlanNode) {
	captions := slices.Concat(
		wrap("operator", node.GetOperator(), columns-1-len(short(node.GetCost())), 2),
		wrap("detail", node.GetDetail(), columns, 5),
		wrap("rule", strings.Join(node.GetRules(), ", "), columns, 2),
	)
	box := layout.Box{Width: nodeWidth, Height: max(len(captions), 1)*lineHeight + 2*padding + 4}
	for _, input := range node.GetInputs() {
		box.Inputs = append(box.Inputs, g.box(input))
	}
	g.total += node.GetCost()
	g.captions, g.boxes = append(g.captions, captions), append(g.boxes, box)
}

// wrap cuts text short if it takes more than most lines.
func wrap(class, text string, columns, most int) (lines []caption) {
	for rest := []rune(render.Line(text)); len(rest) > 0; {
		if len(rest) <= columns {
			return append(lines, caption{class, string(rest)})
		}
		if len(lines) == most-1 {
			return append(lines, caption{class, string(rest[:columns-1]) + "…"})
		}
		end := breakAt(rest, columns)
		if lines, rest = append(lines, caption{class, string(rest[:end])}), rest[end:]; rest[0] == ' ' {
			rest = rest[1:]
		}
	}
	return lines
}

// breakAt prefers a space, then punctuation, unless that leaves most of a line empty.
func breakAt(text []rune, columns int) int {
	for _, marks := range []string{" ", "({[._"} {
		for i := columns; i > columns/3; i-- {
			if strings.ContainsRune(marks, text[i]) {
				return i
			}
		}
	}
	return columns
}
