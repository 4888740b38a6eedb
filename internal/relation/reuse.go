package relation

import (
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A reuse is q′ and its derivation.
type reuse struct {
	added *pb.Query
	// from is the site that is tapped, or nil for the whole target.
	from  *lang.Site
	tap   pb.Tap
	steps []*pb.Step
	// sites are those that it reads, and then that of q′. There are none if from is nil.
	sites []lang.Site
	// base and inputs are set only if the case itself is not the base.
	base   *pb.Workload
	inputs []*pb.Input

	farCheaper bool
}

func (r *reuse) check(t target) *Check {
	switch {
	case r == nil:
		return nil
	case sharesInText(t.planner):
		return r.spelled(t)
	}
	c := &Check{Base: r.base, FarCheaper: r.farCheaper}
	c.Derivation = &pb.Derivation{Inputs: r.inputs, Tap: r.tap, Steps: r.steps}
	if r.from != nil {
		// A witness shows more than that nothing is saved, and panes need no raw data.
		c.Shape, c.Rereads = r.from.Stat, r.readsTheSame() && !t.planner.GetPrices() && !t.repeats()
	}
	if r.base == nil {
		input := &pb.Input{Query: uint32(t.index)}
		if r.from != nil {
			input.Site = r.from.Alone()
		}
		if input.GetSite() == t.query.GetText() {
			input.Site = ""
		}
		c.Base, c.Derivation.Inputs = t.Workload, []*pb.Input{input}
	}
	c.Related = workload.Add(c.Base, r.added)
	return c
}

func (r *reuse) readsTheSame() bool {
	return len(r.inputs) == 0 && !slices.ContainsFunc(r.steps, func(s *pb.Step) bool { return s.GetFilter() != nil || s.GetWindow() != nil })
}

// read is the reuse in which q′ has q's own answer.
func read(added *pb.Query) *reuse {
	return &reuse{added: added, tap: pb.Tap_TAP_RESULT, farCheaper: true}
}

// derive is the reuse in which q′ is an edited site, as a query of its own.
func (t target) derive(from, to lang.Site, tap pb.Tap, steps ...*pb.Step) *reuse {
	reads := t.groups(from)
	if tap != pb.Tap_TAP_RESULT && from.Stat.KeepsValues() && len(from.Keys) != len(to.Keys) {
		reads = t.rows(from) // a planner that keeps values must merge them all
	}
	// A sketch can answer an approximate top-k without ever computing what it ranks.
	sketched := !workload.IsExact(t.query.GetAccuracy()) && slices.ContainsFunc(t.Trees[t.index].Sites(), func(s lang.Site) bool { return s.Stat == lang.TopK })
	return &reuse{
		added: workload.Respell(t.query, to.Alone()), from: &from, sites: []lang.Site{from, to}, tap: tap, steps: steps,
		farCheaper: !sketched && farLess(reads, t.rowsPerRun(to)),
	}
}

// atSite returns what apply makes of one of the target's sites, or nil if it
// applies to none.
func (t target) atSite(apply func(lang.Site) *reuse) *reuse {
	sites := t.Trees[t.index].Sites()
	for i := range sites {
		if r := apply(sites[(uint64(i)+t.choice>>32)%uint64(len(sites))]); r != nil {
			return r
		}
	}
	return nil
}
