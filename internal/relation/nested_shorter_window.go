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
// so the newest of them make up any shorter multiple of that. A planner of single
// evaluations can cut q's one scan in two panes.
var nestedShorterWindow = &Relation{
	Name:       "d-nested-shorter-window",
	Change:     "q over a shorter window",
	Derivation: "merge the newest of q's panes",
	Applies:    "a window of several panes, and a statistic that panes can hold",
	Miss:       "A shorter window is not read from the panes of a longer one",
	reuse: func(t target) *reuse {
		return t.atSite(func(site lang.Site) *reuse {
			panes := t.panes(site)
			if panes < 2 {
				return nil
			}
			kept := pick(t, panes/2, panes/2, max(1, panes/5), panes-1)
			return t.rewindow(site, site, site.Window/time.Duration(panes)*time.Duration(kept))
		})
	},
}

// panes is how many panes a site's window has at least, or 0 if panes cannot answer it.
func (t target) panes(site lang.Site) int64 {
	if !site.FitsPanes(workload.IsExact(t.query.GetAccuracy())) {
		return 0
	}
	return int64(site.Window / gcd(site.Window, t.interval()))
}

// rewindow is the reuse that merges from's panes into a window, and then takes the
// steps that lead to the site `to`.
func (t target) rewindow(from, to lang.Site, window time.Duration, steps ...*pb.Step) *reuse {
	to.Window = window
	merge := &pb.Step{Step: &pb.Step_Window{Window: &pb.Window{WindowMs: uint64(window.Milliseconds())}}}
	r := t.derive(from, to, pb.Tap_TAP_PANES, append([]*pb.Step{merge}, steps...)...)
	if !t.repeats() {
		return r
	}
	// A planner may rightly keep no panes while it can scan raw data, answer q from a
	// neighbour's finer ones, or keep wider ones for a window that allows them.
	r.farCheaper = t.GetDiscardsRawData() && t.sitesOn(from.Source) == 1 && gcd(window, t.interval()) == gcd(from.Window, t.interval()) &&
		farLess(t.groups(from)*float64(t.panes(from)), t.rows(from))
	return r
}

func (t target) sitesOn(source string) (n int) {
	for _, tree := range t.Trees {
		for _, site := range tree.Sites() {
			if site.Source == source {
				n++
			}
		}
	}
	return n
}

func gcd(a, b time.Duration) time.Duration {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
