package webpage

import (
	"fmt"
	"html/template"
	"math"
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
	text := fmt.Sprint("query ", query+1)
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
	g.captions, g.boxes = append(g.captions, captions), append(g.boxes, box)
}

// wrap breaks text after spaces and punctuation where it can, and cuts it short.
func wrap(class, text string, columns, most int) (lines []caption) {
	for rest := []rune(render.Line(text)); len(rest) > 0; {
		if len(rest) <= columns {
			return append(lines, caption{class, string(rest)})
		}
		if len(lines) == most-1 {
			return append(lines, caption{class, string(rest[:columns-1]) + "…"})
		}
		end := columns
		for i := columns; i > columns/3; i-- {
			if rest[i] == ' ' || strings.ContainsRune("({[,", rest[i-1]) {
				end = i
				break
			}
		}
		if lines, rest = append(lines, caption{class, string(rest[:end])}), rest[end:]; rest[0] == ' ' {
			rest = rest[1:]
		}
	}
	return lines
}

func (g *graph) draw(common scale, name string) template.HTML {
	var s svg
	s.open(common.width+2*margin, g.Height+2*margin, "Plan: "+name)
	s.markup(`<g transform="translate(%d %d)">`, margin+(common.width-g.Width)/2, margin)
	for _, edge := range g.Edges {
		g.drawEdge(&s, edge)
	}
	for i, heading := range g.headings {
		at, box := g.Corners[i], g.boxes[i]
		s.markup(`<rect class="query" x="%d" y="%d" width="%d" height="%d" rx="11"/>`, at.X, at.Y, box.Width, box.Height)
		s.text("heading", at.X+box.Width/2, at.Y+15, heading)
	}
	for i := range g.captions {
		g.drawNode(&s, i, common.dearest)
	}
	s.markup(`</g>`)
	return s.close()
}

// mark is Same for a query's box, and in a plan that is compared with none.
func (g *graph) mark(node int) diff.Mark {
	if g.marks == nil || node < 0 {
		return diff.Same
	}
	return g.marks[node].Mark
}

func (g *graph) drawEdge(s *svg, edge layout.Edge) {
	class, from, to := "edge", g.mark(edge.From-len(g.headings)), g.mark(edge.To-len(g.headings))
	if from == diff.Unique || from == diff.Rewired || to == diff.Unique {
		class += " changed"
	}
	at := edge.Route[0]
	s.markup(`<path class="%s" d="M%d %d`, class, at.X, at.Y)
	for _, next := range edge.Route[1:] {
		if next.X != at.X {
			s.markup(`C%d %d %d %[2]d %[3]d %d`, at.X, (at.Y+next.Y)/2, next.X, next.Y)
		} else if next.Y != at.Y {
			s.markup(`V%d`, next.Y)
		}
		at = next
	}
	s.markup(`"/>`)
}

func (g *graph) drawNode(s *svg, i int, dearest float64) {
	node, at, height := g.plan.Nodes[i], g.Corners[len(g.headings)+i], g.boxes[len(g.headings)+i].Height
	s.markup(`<g class="node %s" transform="translate(%d %d)"`, g.mark(i), at.X, at.Y)
	if twins, ok := g.twins(i); ok {
		s.markup(` data-twins="%d"`, twins)
	}
	s.markup(`>`)
	s.title(render.Node(node) + "\ncost " + render.Cost(node.GetCost()))
	s.markup(`<rect width="%d" height="%d" rx="6"/>`, nodeWidth, height)
	for line, c := range g.captions[i] {
		s.text(c.class, padding, padding+11+line*lineHeight, c.text)
	}
	s.text("cost", nodeWidth-padding, padding+11, short(node.GetCost()))
	if bar := math.Round(share(node.GetCost(), dearest) * (nodeWidth - 2*padding)); bar > 0 {
		s.markup(`<path class="share" d="M%d %dh%d"/>`, padding, height-6, int(bar))
	}
	if tag := g.tag(i); tag != "" {
		s.markup(`<rect class="tag" x="%d" y="-7" width="%d" height="13" rx="6"/>`, padding-2, width(tag)+4)
		s.text("tag", padding+width(tag)/2, 3, tag)
	}
	s.markup(`</g>`)
}

// twins is a number that a node has in common with its twin alone.
func (g *graph) twins(node int) (int, bool) {
	switch {
	case g.marks == nil || g.mark(node) == diff.Unique:
		return 0, false
	case g.second:
		return g.marks[node].Twin, true
	default:
		return node, true
	}
}

// tag says in words what a node's colour says.
func (g *graph) tag(node int) string {
	switch g.mark(node) {
	case diff.Unique:
		return "only here"
	case diff.Rewired:
		return "other inputs"
	case diff.Repriced:
		if ratio := g.plan.Nodes[node].GetCost() / g.other.Nodes[g.marks[node].Twin].GetCost(); positive(ratio) {
			return "cost " + times(ratio)
		}
		return "other cost"
	default:
		return ""
	}
}

func (g *graph) size() string {
	text, changed := count(len(g.captions), "node", "nodes"), 0
	for _, node := range g.marks {
		if node.Mark != diff.Same {
			changed++
		}
	}
	if g.marks != nil {
		text += ", " + whole(changed) + " changed"
	}
	return text
}
