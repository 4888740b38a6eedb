package oracle

import (
	"fmt"

	"github.com/planfuzz/planfuzz/internal/jsonfile"
	"github.com/planfuzz/planfuzz/internal/planner/cost"
	"github.com/planfuzz/planfuzz/internal/render"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// planned is what the plan command prints.
type planned struct {
	workload *pb.Workload
	reply    *pb.Reply
	search   string
	// apart is the cost of planning each query alone, if each then has a plan.
	apart *float64
}

func (p planned) headline() string {
	proof := "not proven optimal"
	if p.reply.GetOptimal() {
		proof = "optimal"
	} else if p.reply.Gap != nil {
		proof = fmt.Sprintf("within %.2g%% of optimal", 100*p.reply.GetGap())
	}
	return fmt.Sprintf("cost %s %s (%s, %s)", render.Cost(p.reply.GetCost()), cost.Unit, p.search, proof)
}

func (p planned) heading(i int) string {
	q := p.workload.GetQueries()[i]
	return fmt.Sprintf("query %d, %s: %s", i+1, render.Requirements(q), render.Line(q.GetText()))
}

func (p planned) text() (string, error) {
	text := p.headline() + "\n"
	if p.apart != nil && *p.apart > 0 && len(p.workload.GetQueries()) > 1 {
		saving := max(0, *p.apart-p.reply.GetCost())
		text += fmt.Sprintf("each query planned alone: %s, so sharing saves %.1f%%\n", render.Cost(*p.apart), 100*saving / *p.apart)
	}
	return text + "\n" + render.Plan(p.reply.GetPlan(), p.heading), nil
}

func (p planned) json() (string, error) {
	var gap *float64
	if p.reply.GetOptimal() || p.reply.Gap != nil {
		gap = new(p.reply.GetGap())
	}
	text, err := jsonfile.Encode(struct {
		Cost    float64                    `json:"cost"`
		Unit    string                     `json:"unit"`
		Optimal bool                       `json:"optimal"`
		Gap     *float64                   `json:"gap"`
		Search  string                     `json:"search"`
		Apart   *float64                   `json:"cost_apart"`
		Plan    jsonfile.Message[*pb.Plan] `json:"plan"`
	}{p.reply.GetCost(), cost.Unit, p.reply.GetOptimal(), gap, p.search, p.apart, jsonfile.Full(p.reply.GetPlan())})
	return string(text), err
}

func (p planned) dot() (string, error) {
	return render.Dot(p.reply.GetPlan(), p.headline(), p.heading), nil
}
