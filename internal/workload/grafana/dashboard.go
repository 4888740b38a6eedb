// Package grafana finds the PromQL queries of a Grafana dashboard, and gives its
// variables values.
//
//	rows[].panels[].targets[]                   schemas before 16
//	panels[].panels[].targets[]                 later ones, where a collapsed row holds its panels
//	elements.*.spec.data.spec.queries[]         the v2 resource
package grafana

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/planfuzz/planfuzz/internal/workload/document"
)

// A Dashboard is what Grafana would ask of Prometheus to show one.
type Dashboard struct {
	// Refresh is zero if the dashboard does not refresh by itself.
	Refresh time.Duration
	Queries []Query
	Notes   []Note
}

// A Query is one target of a panel.
type Query struct {
	Text, Place string
	// Step and Span are zero in an instant query.
	Step, Span time.Duration
	// Problem is set if the target is known not to be PromQL.
	Problem error
}

// A Note says what was assumed or left out. Of names the variable that it is
// about, and is empty if it is about the dashboard.
type Note struct{ Text, Of string }

// A panel holds what its targets have in common, whatever the schema.
type panel struct {
	title string
	// options has the data source, the least interval and the like.
	options document.Value
}

type target struct {
	panel
	// model has the fields of a Prometheus query.
	model, source document.Value
	name, plugin  string
	hidden        bool
}

type reader struct {
	Dashboard
	targets   []target
	library   map[string]document.Value
	variables *variables
}

// Is reports whether v is a dashboard, or a panel by itself as the library keeps one.
func Is(v document.Value) bool {
	hasPanels := func(v document.Value) bool { return v.Get("panels").Kind == document.List }
	return hasPanels(v) || slices.ContainsFunc(v.Get("rows").Items, hasPanels) ||
		v.Get("elements").Kind == document.Map && (v.Has("layout") || v.Has("timeSettings")) ||
		slices.ContainsFunc(v.Get("elements").Items, func(e document.Value) bool { return e.Word("kind") == "Panel" }) ||
		slices.ContainsFunc(v.Get("targets").Items, func(t document.Value) bool { return t.Has("expr") })
}

// Read reads a dashboard, for a Prometheus that scrapes at the given interval.
func Read(root document.Value, scrape time.Duration) Dashboard {
	r := &reader{library: map[string]document.Value{}}
	for _, element := range root.Get("__elements").Items {
		r.library[cmp.Or(element.Word("uid"), element.Key)] = element.Get("model")
	}
	r.addPanel(root)
	for _, element := range root.Get("elements").Items {
		r.addElement(element)
	}
	settings := first(root.Get("timeSettings"), root.Get("time"))
	c := clock{span: spanOf(settings.Word("from"), settings.Word("to")), scrape: scrape}
	if c.span == 0 {
		c.span = defaultSpan
		r.note("a dashboard with no time range is taken to show " + spell(defaultSpan))
	}
	r.variables = readVariables(root, c)
	r.targets = slices.DeleteFunc(r.targets, func(t target) bool { return t.model.Word("expr") == "" })
	for _, t := range r.targets {
		if r.foreignPlugin(t) == "" {
			r.variables.noteUses(t.model.Word("expr"))
		}
	}
	r.Refresh = duration(cmp.Or(settings.Word("autoRefresh"), root.Word("refresh")))
	for _, t := range r.targets {
		r.Queries = append(r.Queries, r.query(t, c))
	}
	r.Notes = append(r.Notes, r.variables.notes...)
	return r.Dashboard
}

func (r *reader) note(text string) { r.Notes = append(r.Notes, Note{Text: text}) }

// first returns the first value that is there.
func first(values ...document.Value) document.Value {
	return values[max(0, slices.IndexFunc(values, func(v document.Value) bool { return v.Kind != document.Null }))]
}

const libraryNote = "library panels that a dashboard only refers to are left out"

func (r *reader) addPanel(v document.Value) {
	for _, inner := range slices.Concat(v.Get("rows").Items, v.Get("panels").Items) {
		r.addPanel(inner)
	}
	if uid := v.Word("libraryPanel", "uid"); uid != "" && !v.Has("targets") {
		model, exported := r.library[uid]
		if v = model; !exported {
			r.note(libraryNote)
		}
		r.library[uid] = document.Value{} // each use would repeat all its queries
	}
	p := panel{v.Word("title"), v}
	for _, model := range v.Get("targets").Items {
		r.targets = append(r.targets, target{panel: p, model: model, source: model.Get("datasource"), name: model.Word("refId"), hidden: model.Is("hide")})
	}
}

func (r *reader) addElement(element document.Value) {
	if element.Word("kind") == "LibraryPanel" {
		r.note(libraryNote)
	}
	data := element.Get("spec", "data", "spec")
	p := panel{element.Word("spec", "title"), data.Get("queryOptions")}
	for _, item := range data.Get("queries").Items {
		spec, query := item.Get("spec"), item.Get("spec", "query")
		// In v2alpha1 the plugin is the query's kind, and the data source is beside the query.
		r.targets = append(r.targets, target{
			panel: p, model: query.Get("spec"), source: first(query.Get("datasource"), spec.Get("datasource")),
			name: spec.Word("refId"), plugin: cmp.Or(query.Word("group"), strings.TrimPrefix(query.Word("kind"), "DataQuery")), hidden: spec.Is("hidden"),
		})
	}
}

func (r *reader) query(t target, c clock) (q Query) {
	q.Place = fmt.Sprintf("line %d, panel %.80q", t.model.Get("expr").Line, t.title)
	if t.name != "" {
		q.Place += fmt.Sprintf(", query %.20s", t.name)
	}
	if plugin := r.foreignPlugin(t); plugin != "" {
		q.Problem = fmt.Errorf("its data source is %.80s, not Prometheus", plugin)
		return q
	}
	q.Text, q.Problem = r.variables.expand(t.model.Word("expr"))
	if t.hidden {
		r.note("hidden targets are taken as shown")
	}
	if t.options.Word("timeShift") != "" {
		r.note("a panel's time shift is not modelled")
	}
	if t.model.Is("instant") && !t.model.Is("range") {
		return q
	}
	r.note(fmt.Sprintf("a graph is taken to be %d points wide unless its panel says otherwise", defaultPoints))
	option := func(v document.Value, key string) string { return r.variables.plain(v.Word(key)) }
	if from := option(t.options, "timeFrom"); from != "" {
		c.span = cmp.Or(duration(from), spanOf(from, ""), c.span)
	}
	least := cmp.Or(duration(option(t.model, "interval")), duration(option(t.options, "interval")))
	q.Span, q.Step = c.span, c.step(count(option(t.options, "maxDataPoints")), least, count(t.model.Word("intervalFactor")))
	return q
}

// foreignPlugin names the plugin that a target is sent to, unless that may take PromQL.
// A panel's data source is that of all its targets, unless it is the mixed one.
func (r *reader) foreignPlugin(t target) string {
	plugin := cmp.Or(t.plugin, r.plugin(t.options.Get("datasource")), r.plugin(t.source))
	for _, family := range []string{"prometheus", "mimir", "cortex", "thanos", "victoriametrics-metrics", "victoriametrics-datasource"} {
		if strings.Contains(strings.ToLower(plugin), family) {
			return ""
		}
	}
	return plugin
}

// plugin returns the type of a data source, or "" if the dashboard does not tell.
// Old schemas refer to one by name, and new ones by an object.
func (r *reader) plugin(source document.Value) string {
	name := cmp.Or(source.Word(), source.Word("uid"), source.Word("name"))
	switch plugin := cmp.Or(r.variables.plugin(name), source.Word("type")); {
	case name == "-- Mixed --" || plugin == "datasource" || strings.HasPrefix(plugin, "$"):
		return ""
	case plugin == "" && strings.Contains(strings.ToLower(name), "loki"):
		return "loki" // the one common plugin besides that has an expr
	default:
		return plugin
	}
}
