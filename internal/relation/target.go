package relation

import (
	"cmp"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A target is the query of a case that a relation is applied to.
type target struct {
	workload.Parsed
	index   int
	query   *pb.Query
	choice  uint64
	planner *pb.Description
}

// changed is the change that puts q in the target's place.
func (t target) changed(q *pb.Query) *Check {
	return &Check{Base: t.Workload, Related: workload.Replace(t.Workload, t.index, q)}
}

// toggled is the change from a workload with a retention flag off to one with it
// on. The case itself is whichever side it already is.
func (t target) toggled(flag func(*pb.Workload) *bool) *Check {
	other := workload.Copy(t.Workload)
	if *flag(other) = !*flag(other); *flag(other) {
		return &Check{Base: t.Workload, Related: other}
	}
	return &Check{Base: other, Related: t.Workload}
}

// replanned is the change that asks for the same workload with other options.
func (t target) replanned(options *pb.Options, variant string) *Check {
	return &Check{Base: t.Workload, Related: workload.Copy(t.Workload), Options: options, Variant: variant}
}

// pick returns one of the options.
func pick[T any](t target, options ...T) T { return options[t.choice%uint64(len(options))] }

// shuffled orders names by a hash. Unlike a pick by position, the first stays
// first when shrinking takes others away.
func (t target) shuffled(names []string) []string {
	rank := func(name string) uint64 { return (xxhash.Sum64String(name) ^ t.choice) * 0x9e3779b97f4a7c15 }
	names = slices.Clone(names)
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	return names
}

// columns returns the labels of a site's source that it does or does not group by.
func (t target) columns(site lang.Site, keys bool) (columns []*pb.Column) {
	source := workload.Source(t.Workload, site.Source)
	var names []string
	for _, c := range lang.KeyColumns(source) {
		if site.GroupsBy(c.GetName()) == keys && c.GetDistinctValues() != 1 {
			names = append(names, c.GetName())
		}
	}
	for _, name := range t.shuffled(names) {
		columns = append(columns, workload.Column(source, name))
	}
	return columns
}

// values returns values of a column that the site selects. Those that the
// workload's own queries use come last: with one of them, q′ may be in it already.
func (t target) values(site lang.Site, column *pb.Column) []string {
	label := column.GetName()
	if listed, ok := site.Listed(label); ok {
		return t.shuffled(listed)
	}
	var used []string
	for _, tree := range t.Trees {
		for _, other := range tree.Sites() {
			if listed, _ := other.Listed(label); other.Source == site.Source {
				used = append(used, listed...)
			}
		}
	}
	var values []string
	for _, v := range slices.Concat(t.shuffled(lang.Values(column)), t.shuffled(used), site.Examples(label)) {
		if site.Allows(label, v) && !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	return values
}
