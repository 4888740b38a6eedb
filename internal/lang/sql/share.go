package sql

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

const unionAll = "\nUNION ALL\n"

// sharedName returns a name for a WITH that hides none of the query's tables.
func (q *query) sharedName() string {
	var names tree.Aliases
	for _, table := range q.names.tables {
		names.New(table.GetRelname())
	}
	return names.New("common")
}

// ShareResult is for a statement that aggregates a table. Another may well be as
// quick to run again as to store. A planner must call random() as often as it is written.
func (q *query) ShareResult(operator pb.Operator) (lang.Sharing, bool) {
	const k = 3
	if !slices.ContainsFunc(q.sites, q.isOnTop) || q.mayBeVolatile() {
		return lang.Sharing{}, false
	}
	text, name := q.spell(span{0, len(q.tokens)}), q.sharedName()
	columns := make([]string, len(q.top.targets))
	for i := range columns {
		columns[i] = fmt.Sprint("c", i+1)
	}
	list, last := strings.Join(columns, ", "), columns[len(columns)-1]
	all := "SELECT " + list + " FROM " + name
	added, reader, ok := text, all, true
	if operator != pb.Operator_OPERATOR_UNSPECIFIED {
		added, ok = q.Wrap(operator, k)
		reader = map[pb.Operator]string{
			pb.Operator_OPERATOR_TOP_K:      "(" + ranked(all, len(columns), k) + ")",
			pb.Operator_OPERATOR_ARITHMETIC: fmt.Sprintf("SELECT %s * %d FROM %s", list, k, name),
			pb.Operator_OPERATOR_COMPARISON: fmt.Sprintf("%s WHERE %s > %d", all, last, k),
		}[operator]
	}
	return lang.Sharing{
		Plain:  "(" + text + ")" + unionAll + "(" + added + ")",
		Shared: fmt.Sprintf("WITH %s (%s) AS (%s)\n%s%s%s", name, list, text, all, unionAll, reader),
	}, ok
}

// A sharer spells one grouping that is fine and wide enough for several sites, and
// reads each from that.
type sharer struct {
	*syntax
	sites []lang.Site
	// outputs are the keys of the first site, which has all that any has.
	outputs, keys []string
	// own holds, for each site, the filters that not all of them have.
	own      [][]string
	widest   time.Duration
	measures []string
	names    tree.Aliases
}

func (q *query) ShareSites(sites []lang.Site) (lang.Sharing, bool) {
	if len(sites) == 0 || q.mayBeVolatile() {
		return lang.Sharing{}, false
	}
	s, ok := sites[0].Syntax.(*syntax)
	if !ok || len(s.fixedKeys) > 0 {
		return lang.Sharing{}, false
	}
	sh := &sharer{syntax: s, sites: sites, outputs: sites[0].Keys, keys: slices.Clone(sites[0].Keys)}
	fine, ok := sh.widen()
	var plain, readers []string
	for i, site := range sites {
		reader, fits := sh.reader(i, q.sharedName())
		plain, readers, ok = append(plain, s.assemble(site, append(sh.padded(site), s.aggregate(site)))), append(readers, reader), ok && fits
	}
	shared := s.assemble(fine, append(s.keys(fine), sh.measures...))
	return lang.Sharing{
		Plain:  strings.Join(plain, unionAll),
		Shared: fmt.Sprintf("WITH %s AS (%s)\n%s", q.sharedName(), shared, strings.Join(readers, unionAll)),
	}, ok
}

// widen returns a site with the rows of all of them, and with a key for each
// filter on which they differ. It fails unless those are lists of values.
func (sh *sharer) widen() (fine lang.Site, ok bool) {
	inAll := func(f lang.Filter) bool {
		return !slices.ContainsFunc(sh.sites, func(site lang.Site) bool {
			return !slices.ContainsFunc(site.Filters, func(other lang.Filter) bool { return condition(other) == condition(f) })
		})
	}
	fine, ok = sh.sites[0], true
	fine.Filters = slices.DeleteFunc(slices.Clone(fine.Filters), func(f lang.Filter) bool { return !inAll(f) })
	var either []string
	for _, site := range sh.sites {
		var own []string
		for _, f := range slices.DeleteFunc(slices.Clone(site.Filters), inAll) {
			if ok = ok && f.Label != "" && f.Values != nil; !slices.Contains(sh.keys, f.Label) {
				sh.keys = append(sh.keys, f.Label)
			}
			f.Text = "" // which may name the table
			own = append(own, condition(f))
		}
		sh.own, either, sh.widest = append(sh.own, own), append(either, strings.Join(own, " AND ")), max(sh.widest, site.Window)
	}
	if !slices.Contains(either, "") {
		fine.Filters = append(fine.Filters, lang.Filter{Text: "(" + strings.Join(either, " OR ") + ")"})
	}
	for _, key := range sh.keys {
		sh.names.New(key)
	}
	fine.Keys, fine.Window = sh.keys, sh.widest
	return fine, ok
}

// padded spells the keys of the statement, with NULL for those that site lacks.
func (sh *sharer) padded(site lang.Site) (keys []string) {
	for _, key := range sh.outputs {
		if site.GroupsBy(key) {
			keys = append(keys, tree.Identifier(key))
		} else {
			keys = append(keys, "NULL")
		}
	}
	return keys
}

// measure returns the column of the shared grouping that holds an aggregate over a window.
func (sh *sharer) measure(call string, window time.Duration) string {
	if window < sh.widest {
		call += " FILTER (WHERE " + sh.windowPrefix + interval(window) + ")"
	}
	for _, known := range sh.measures {
		if name, ok := strings.CutPrefix(known, call+" AS "); ok {
			return name
		}
	}
	name := sh.names.New("m")
	sh.measures = append(sh.measures, call+" AS "+name)
	return name
}

// reader spells the ith site over the shared grouping, unless its groups cannot be merged.
func (sh *sharer) reader(i int, from string) (string, bool) {
	site, conditions := sh.sites[i], sh.own[i]
	if site.Window < sh.widest && len(site.Keys) > 0 { // a group may have rows only in the wider window
		conditions = append(slices.Clip(conditions), sh.measure("count(*)", site.Window)+" > 0")
	}
	of := func(stat lang.Statistic) string {
		other := site
		other.Stat = stat
		return sh.measure(sh.aggregate(other), site.Window)
	}
	value, keys := "", sh.syntax.keys(site)
	switch {
	case len(site.Keys) == len(sh.keys):
		value, keys = of(site.Stat), nil
	case site.Stat == lang.Count:
		value = "coalesce(sum(" + of(lang.Count) + "), 0)"
	case site.Stat.RollsUp():
		value = aggregate(site.Stat, 0, of(site.Stat))
	case site.Stat == lang.Average: // not from sums: that of reals is rounded to a real, and their average is not
		value = "sum(" + of(lang.Average) + " * " + of(lang.Count) + ") / nullif(sum(" + of(lang.Count) + "), 0)"
	}
	return statement(append(sh.padded(site), value), "FROM "+from, conditions, keys), value != ""
}
