package workload

import (
	"cmp"

	"github.com/planfuzz/planfuzz/internal/workload/document"
	"github.com/planfuzz/planfuzz/internal/workload/grafana"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

func (d *draft) readDashboard(root document.Value) error {
	board := grafana.Read(root, d.assumed.sampleInterval())
	if len(board.Queries) == 0 {
		d.notes.add("dashboards with no Prometheus target are passed over", d.path)
		return nil
	}
	interval := d.intervalOr(board.Refresh, "a dashboard with no refresh")
	for _, q := range board.Queries {
		d.addQuery(pb.Language_LANGUAGE_PROMQL, q.Text, q.Place, interval, q.Problem).Range = rangeOf(q.Step, q.Span)
	}
	for _, note := range board.Notes {
		d.notes.add(note.Text, cmp.Or(note.Of, d.path))
	}
	return nil
}
