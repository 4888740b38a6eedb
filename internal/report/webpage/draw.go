package webpage

import (
	"fmt"
	"html/template"
	"math"

	"github.com/planfuzz/planfuzz/internal/render"
	"github.com/planfuzz/planfuzz/internal/report/diff"
	"github.com/planfuzz/planfuzz/internal/report/layout"
)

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
		s.tag("tag", padding-2, tag)
	}
	if part := share(node.GetCost(), g.total); part >= hotShare && g.mark(i) != diff.Same {
		tag := fmt.Sprintf("%.0f%% of cost", math.Floor(100*part))
		s.tag("tag hot", nodeWidth-padding-width(tag)+2, tag)
	}
	s.markup(`</g>`)
}

// hotShare is the share of a plan's cost from which a changed node is pointed out.
const hotShare = 0.4

// tag writes text on a node's top edge.
func (s *svg) tag(class string, x int, text string) {
	s.markup(`<rect class="%s" x="%d" y="-7" width="%d" height="13" rx="6"/>`, class, x, width(text))
	s.text(class, x+width(text)/2, 3, text)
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
	case diff.Resized:
		return "other figures"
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
