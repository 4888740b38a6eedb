package relation

import (
	"time"

	"github.com/planfuzz/planfuzz/internal/lang"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// q:  sum(sum_over_time(x[5m])) every 1m
// q′: sum(sum_over_time(x[10m])) every 1m
//
// The panes that make up q's window, if they are kept for longer, make up any
// multiple of it.
var longerWindow = &Relation{
	Name:       "m-longer-window",
	Change:     "q over a multiple of its window",
	Derivation: "keep more of q's panes",
	Applies:    "a window, and a statistic that panes can hold",
	Miss:       "A longer window gets panes of its own instead of keeping more of a shorter one's",
	needs:      []pb.Fact{pb.Fact_FACT_INTERVALS},
	builtOn:    []*Relation{nestedShorterWindow},
	reuse: func(t target) *reuse {
		return t.atSite(func(site lang.Site) *reuse { return t.lengthen(site, site) })
	},
}

func (t target) lengthen(from, to lang.Site, steps ...*pb.Step) *reuse {
	const longest = 366 * 24 * time.Hour
	if t.panes(from) == 0 || from.Window > longest {
		return nil
	}
	return t.rewindow(from, to, from.Window*pick[time.Duration](t, 2, 3), steps...)
}
