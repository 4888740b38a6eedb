package relation

import (
	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// base: sum(x{zone="a"}) and sum(x{zone="b"}), in place of q
// q′:   sum(x{zone=~"a|b"})
//
// No row has two values for one label, so each row of q′ is in just one half.
var unionOfSelections = &Relation{
	Name:       "k-union-of-selections",
	Change:     "the union of two disjoint selections that are both in the workload",
	Derivation: "merge their states",
	Applies:    "a site that aggregates away a label with several values",
	Miss:       "A union of two selections is computed again instead of being merged from them",
	builtOn:    []*Relation{filterOnGroupKey, coarserGrouping},
	reuse: func(t target) *reuse {
		return t.atSite(func(site lang.Site) *reuse {
			if !site.Stat.Merges() {
				return nil
			}
			for _, column := range t.columns(site, false) {
				if values := t.values(site, column); len(values) > 1 {
					return t.union(site, column, values[0], values[1])
				}
			}
			return nil
		})
	},
}

func (t target) union(site lang.Site, column *pb.Column, a, b string) *reuse {
	half := func(value string) *pb.Query {
		return workload.Respell(t.query, site.Select(lang.OneOf(column, value)).Alone())
	}
	whole := site.Select(lang.OneOf(column, min(a, b), max(a, b)))
	r := t.derive(whole, whole, pb.Tap_TAP_STATE)
	r.sites = []lang.Site{site.Select(lang.OneOf(column, a)), site.Select(lang.OneOf(column, b)), whole}
	r.base = workload.Add(workload.Replace(t.Workload, t.index, half(a)), half(b))
	r.inputs = []*pb.Input{{Query: uint32(t.index)}, {Query: uint32(len(t.Queries))}}
	r.farCheaper = r.farCheaper && !site.Stat.KeepsValues()
	return r
}
