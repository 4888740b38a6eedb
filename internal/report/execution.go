package report

import (
	"fmt"

	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/render"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// standing is a finding's evidence, and what execution made of it.
func (r *Report) standing(f *finding.Finding) string {
	switch {
	case f.Confirmed:
		return "confirmed"
	case r.Confirm:
		return string(f.Outcome.Evidence) + ", not confirmed"
	}
	return string(f.Outcome.Evidence)
}

func (r *Report) writeExecution(p *page, f *finding.Finding) {
	measured := f.Outcome.Replies.Measured
	if measured == nil || f.Kind() != finding.KindViolation {
		return
	}
	p.paragraph("## Execution")
	if len(measured.GetMeasurements()) != 2 {
		p.paragraph("**Not confirmed**: the planner did not execute it (%s).", code(measured.GetReason()))
		return
	}
	if f.Confirmed {
		p.paragraph("**Confirmed**: the cheaper side does at least 20%% less work, or takes 20%% less time.")
	} else {
		p.paragraph("**Not confirmed**: the cheaper side saves less than 20%% of both work and time, so the fault may lie in the estimates.")
	}
	rows := [][]string{{"Side", "Median time", "Work, in " + code(r.Description.GetWorkUnit())}}
	for i, side := range measured.GetMeasurements() {
		rows = append(rows, append([]string{sides[2*i]}, spellMeasurement(side)...))
	}
	p.table(rows)
}

func spellMeasurement(m *pb.Measurement) []string {
	if m.GetTimedOut() {
		return []string{fmt.Sprintf("stopped after %.3g s", m.GetSeconds()), "unknown"}
	}
	return []string{fmt.Sprintf("%.4g ms", 1000*m.GetSeconds()), render.Cost(m.GetWork())}
}
