package webpage

import (
	"html/template"
	"slices"

	"github.com/planfuzz/planfuzz/internal/render"
	"github.com/planfuzz/planfuzz/internal/report/diff"
	"github.com/planfuzz/planfuzz/internal/report/view"
)

// A pane shows one side's plan.
type pane struct {
	view.Side
	// Tone is bad for the dearer of a pair, and good for the cheaper.
	Tone     tone
	WorkUnit string
	Graph    template.HTML
	// Tree is the graph as text, and Printed the plan of a planner that gives no graph.
	Tree    string
	Printed []diff.Piece
	// Size counts the nodes, and Note says what is not drawn.
	Size, Note string
}

// plans holds the panes of a finding's pair, and of the sides before it.
type plans struct{ Pair, Context []pane }

// Plans returns nil if no side has anything to show.
func (e entry) Plans() *plans {
	if !slices.ContainsFunc(e.Sides, func(s view.Side) bool { return s.Plan != nil || s.Reason != "" || s.Cost != nil || s.Run != nil }) {
		return nil
	}
	pair, context := e.Pair()
	return &plans{e.panes(pair, true), e.panes(context, false)}
}

// panes draws sides on one scale, so that they can be compared by eye.
func (e entry) panes(sides []view.Side, compare bool) []pane {
	panes, graphs := make([]pane, len(sides)), make([]*graph, len(sides))
	var common scale
	for i, side := range sides {
		panes[i] = pane{Side: side, Tone: neutral, WorkUnit: e.Report.WorkUnit}
		if graphs[i], panes[i].Note = newGraph(side); graphs[i] != nil {
			common.fit(graphs[i])
		} else if text := side.Plan.GetText(); text != "" {
			panes[i].Printed = uniform(text, false)
		}
	}
	if compare && len(sides) == 2 {
		panes[0].Tone, panes[1].Tone = tones(sides[0].Cost, sides[1].Cost)
		if panes[0].Printed != nil && panes[1].Printed != nil {
			panes[0].Printed, panes[1].Printed = words(sides[0].Plan.GetText(), sides[1].Plan.GetText())
		}
		if a, b := graphs[0], graphs[1]; a != nil && b != nil {
			a.marks, b.marks = diff.Plans(a.plan, b.plan)
			a.other, b.other, b.second = b.plan, a.plan, true
		}
	}
	for i, g := range graphs {
		if g != nil {
			panes[i].Graph, panes[i].Size = g.draw(common, sides[i].Name), g.size()
			panes[i].Tree = render.Plan(g.plan, render.QueryName)
		}
	}
	return panes
}

func tones(a, b *float64) (tone, tone) {
	switch {
	case a == nil || b == nil || *a == *b:
		return unsure, unsure
	case *a > *b:
		return bad, good
	default:
		return good, bad
	}
}

// Drawn is whether there is a graph to choose a view of.
func (p *plans) Drawn() bool {
	return slices.ContainsFunc(slices.Concat(p.Pair, p.Context), func(p pane) bool { return p.Graph != "" })
}

// Total spells the side's cost.
func (p pane) Total() string {
	if p.Cost == nil {
		return "no answer"
	}
	return render.Cost(*p.Cost)
}
