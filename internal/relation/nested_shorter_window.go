package relation

import (
	"time"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// q:  sum(sum_over_time(x[10m])) every 1m
// q′: sum(sum_over_time(x[5m])) every 1m
//
// Panes for q are no wider than the common divisor of its window and interval,
// so the newest of them make up any shorter multiple of that.
var nestedShorterWindow = &Relation{
	Name:       "d-nested-shorter-window",
	Change:     "q over a shorter window",
	Derivation: "merge the newest of q's panes",
	Miss:       "A shorter window is not read from the panes of a longer one",
	needs:      []pb.Fact{pb.Fact_FACT_INTERVALS},
	reuse: func(t target) *reuse {
		return t.atSite(func(site lang.Site) *reuse {
			pane := gcd(site.Window, time.Duration(t.query.GetIntervalMs())*time.Millisecond)
			if site.Window <= pane || !site.FitsPanes(workload.IsExact(t.query.GetAccuracy())) {
				return nil
			}
			panes := site.Window / pane
			shorter := site
			shorter.Window = pane * pick(t, panes/2, panes/2, max(1, panes/5), panes-1)
			window := &pb.Window{WindowMs: uint64(shorter.Window.Milliseconds())}
			r := t.derive(site, shorter, pb.Tap_TAP_PANES, &pb.Step{Step: &pb.Step_Window{Window: window}})
			// While it can scan raw data, a planner may rightly keep no panes at all.
			r.farCheaper = t.GetDiscardsRawData() && farLess(t.groups(site)*float64(panes), t.rows(site))
			return r
		})
	},
}

func gcd(a, b time.Duration) time.Duration {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
