package generate

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

const second = 1000

func (b *builder) setSchedule(q *pb.Query) {
	q.IntervalMs, q.PhaseMs, q.Range = second*lang.Pick[uint32](b.r, 10, 10, 30, 30, 60, 60, 300), 0, nil
	if b.Roll(b.r, lang.UnevenWindows, 0.2) {
		q.IntervalMs = second * lang.Pick[uint32](b.r, 15, 20, 40, 45)
	}
	if b.Roll(b.r, lang.Phases, 0.08) {
		q.PhaseMs = 5 * second
	}
	if q.GetLanguage() == pb.Language_LANGUAGE_PROMQL && b.Roll(b.r, lang.RangeEvaluation, 0.05) {
		q.Range = &pb.RangeEvaluation{StepMs: 60 * second, SpanMs: second * lang.Pick[uint64](b.r, 600, 1800)}
	}
}

func (b *builder) setTargets(q *pb.Query) {
	q.Accuracy, q.MaxLatencyMs = nil, 0
	if b.Has(lang.Approximation) {
		q.Accuracy = lang.Pick(b.r, workload.Targets()...)
	}
	if b.Roll(b.r, lang.LatencyBounds, 0.15) {
		q.MaxLatencyMs = lang.Pick[uint32](b.r, 200, 1000, 5000)
	}
}

// setRetention comes last. Without raw data, a query that panes cannot answer
// would leave the whole case with no plan, and so with nothing to check.
func (b *builder) setRetention() {
	b.w.RetainsResults = b.w.GetRetainsResults() || b.Roll(b.r, lang.ResultRetention, 0.2)
	if !b.Roll(b.r, lang.NoRawRetention, 0.35) {
		return
	}
	for i, tree := range b.w.Trees {
		exact := workload.IsExact(b.w.Queries[i].GetAccuracy())
		if slices.ContainsFunc(tree.Sites(), func(s lang.Site) bool { return s.Source != "" && !s.FitsPanes(exact) }) {
			return
		}
	}
	b.w.DiscardsRawData = true
}
