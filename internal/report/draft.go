package report

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/render"
	"github.com/planfuzz/planfuzz/internal/report/diff"
	"github.com/planfuzz/planfuzz/internal/report/view"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// draft is a bug report that can be pasted into a tracker as it is.
func draft(r *view.Report, f *view.Finding) string {
	p := &page{}
	p.paragraph("# %s", f.Title)
	for _, paragraph := range f.Story {
		p.paragraph("%s", prose(paragraph))
	}
	writeWorkloads(p, f.Sides)
	writeCosts(p, r, f)
	writeRuns(p, r, f)
	writePlans(p, f)
	if f.Stderr != "" {
		p.paragraph("## The end of its standard error")
		p.block("text", f.Stderr)
	}
	writeCommands(p, f)
	writeOthers(p, f)
	p.paragraph("---")
	p.paragraph("%s. Found by planfuzz: finding `%s`, relation `%s`, %s, %s", plannersText(r), f.ID, f.Relation, standing(f), f.Origin)
	return p.text()
}

func workloadText(side view.Side) string {
	var b strings.Builder
	for i, q := range side.Queries {
		if b.WriteString(render.QueryName(i)); q.Role != "" {
			fmt.Fprintf(&b, " (%s)", q.Role)
		}
		fmt.Fprintf(&b, "%s\n    %s\n", strings.TrimSpace(": "+q.Requirements), strings.ReplaceAll(q.Text, "\n", "\n    "))
	}
	return b.String() + strings.Join(side.Facts, "\n")
}

// writeWorkloads shows each once. One with an added query shows its base too.
func writeWorkloads(p *page, sides []view.Side) {
	var shown []view.Side
	for _, side := range sides {
		if slices.ContainsFunc(side.Queries, func(q view.Query) bool { return q.Role == view.Added }) {
			shown = []view.Side{side}
			break
		}
		if !slices.ContainsFunc(shown, func(s view.Side) bool { return workloadText(s) == workloadText(side) }) {
			shown = append(shown, side)
		}
	}
	slices.SortStableFunc(shown, func(a, b view.Side) int { return strings.Compare(a.Workload, b.Workload) })
	p.paragraph("## Workload")
	for _, side := range shown {
		if len(shown) > 1 {
			p.paragraph("%s:", side.Workload)
		}
		p.block("text", workloadText(side))
	}
}

func writeCosts(p *page, r *view.Report, f *view.Finding) {
	rows := [][]string{{"Name", "Meaning", "Cost"}}
	if r.CostUnit != "" {
		rows[0][2] += ", in " + code(r.CostUnit)
	}
	for _, cost := range f.Costs {
		rows = append(rows, []string{cost.Name, cost.Meaning, render.Cost(cost.Cost)})
	}
	p.section("Costs", rows)
}

func writeRuns(p *page, r *view.Report, f *view.Finding) {
	rows := [][]string{{"Side", "Median time", "Work, in " + code(r.WorkUnit)}}
	for _, side := range f.Sides {
		switch run := side.Run; {
		case run == nil:
		case run.TimedOut:
			rows = append(rows, []string{side.Name, fmt.Sprintf("stopped after %.3g s", run.Seconds), "unknown"})
		default:
			rows = append(rows, []string{side.Name, fmt.Sprintf("%.4g ms", 1000*run.Seconds), render.Cost(run.Work)})
		}
	}
	p.section("Execution", rows)
}

// writePlans shows the pair with its differences marked, and folds the sides before it away.
func writePlans(p *page, f *view.Finding) {
	if !slices.ContainsFunc(f.Sides, func(side view.Side) bool { return planText(side) != "" }) {
		return
	}
	p.paragraph("## Plans")
	pair, context := f.Pair()
	if pair = slices.Clone(pair); len(pair) == 2 && len(pair[0].Plan.GetNodes()) > 0 && len(pair[1].Plan.GetNodes()) > 0 {
		first, second := diff.Plans(pair[0].Plan, pair[1].Plan)
		pair[0].Plan, pair[1].Plan = marked(pair[0].Plan, first), marked(pair[1].Plan, second)
		p.paragraph("Each node's own cost is on the left. `*` marks a node that the other plan lacks or that reads other nodes there, and `~` one whose figures differ.")
	}
	for _, side := range pair {
		if text := planText(side); text != "" {
			p.paragraph("%s:", side.Name)
			p.block("text", text)
		}
	}
	for _, side := range context {
		if text := planText(side); text != "" {
			p.folded(side.Name, "text", text)
		}
	}
}

func planText(side view.Side) string {
	text := render.Plan(side.Plan, render.QueryName)
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + side.Reason
}

func marked(plan *pb.Plan, marks []diff.Node) *pb.Plan {
	plan = proto.CloneOf(plan)
	for i, node := range plan.GetNodes() {
		switch marks[i].Mark {
		case diff.Same:
		case diff.Unique, diff.Rewired:
			node.Operator = "* " + node.GetOperator()
		default:
			node.Operator = "~ " + node.GetOperator()
		}
	}
	return plan
}

func writeCommands(p *page, f *view.Finding) {
	var lines []string
	for _, command := range f.Commands {
		if line := render.Command(command.Words...); f.Change == "" {
			lines = append(lines, line)
		} else {
			lines = append(lines, "# "+command.Purpose, line)
		}
	}
	p.paragraph("## Reproduce")
	p.block("sh", strings.Join(lines, "\n"))
	for _, input := range f.Inputs {
		p.folded(input.Name, "json", input.Text)
	}
	for _, script := range scripts(f) {
		p.folded(script.Name, strings.TrimPrefix(path.Ext(script.File), "."), script.Text)
	}
}

func writeOthers(p *page, f *view.Finding) {
	if len(f.Others) == 0 {
		return
	}
	p.paragraph("## Also seen")
	p.paragraph("These are taken to have the same cause. Any that has another will be reported once this one is fixed.")
	for _, other := range f.Others {
		p.block("text", other.Name+"\n"+workloadText(other))
	}
}

func plannersText(r *view.Report) string {
	var texts []string
	for build, planner := range r.Planners {
		text := "Planner "
		if len(r.Planners) > 1 {
			text = buildNames[build] + " is "
		}
		if text += code(planner.Name + " " + planner.Version); planner.Search != "" {
			text += ", search " + code(planner.Search)
		}
		if len(planner.DisabledRules) > 0 {
			text += ", without " + code(strings.Join(planner.DisabledRules, ", "))
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, ". ")
}
