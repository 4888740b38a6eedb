package grafana

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/jsonfile"
	"github.com/planfuzz/planfuzz/internal/parse"
	"github.com/planfuzz/planfuzz/internal/workload/document"
)

const (
	allValue = "$__all"
	// maxNesting is how many variables may stand between a query and a value.
	maxNesting = 20
)

// A variable has one value throughout its dashboard.
type variable struct {
	name string
	// plugin is set if it stands for a data source.
	plugin string
	// chosen and options are as saved. label is what the menu shows for chosen.
	chosen, options []string
	label           string
	// multi is set if Grafana takes its values as a list, and escapes them for a pattern.
	multi bool
	// all is set if All is chosen, and custom is then what the author gives for that.
	all    bool
	custom string

	// These follow from its uses.
	role   role
	single bool

	settled bool
}

type variables struct {
	byName map[string]*variable
	notes  []Note
	// spent counts the text that values have added.
	spent int
}

func readVariables(root document.Value, c clock) *variables {
	vs := &variables{byName: map[string]*variable{}}
	for name, value := range c.builtIns() {
		vs.add(&variable{name: name, chosen: []string{value}})
	}
	vs.add(&variable{name: "__dashboard", chosen: root.Get("title").Texts()})
	for _, input := range root.Get("__inputs").Items {
		vs.add(&variable{name: input.Word("name"), plugin: input.Word("pluginId"), chosen: nonEmpty(input.Get("value").Texts())})
	}
	for _, spec := range root.Get("templating", "list").Items {
		vs.declare(spec.Word("type"), spec, c)
	}
	vs.declareResources(root, c)
	if slices.ContainsFunc(root.Get("annotations", "list").Items, func(a document.Value) bool { return a.Word("expr") != "" }) {
		vs.notes = append(vs.notes, Note{Text: "the queries of annotations are left out"})
	}
	return vs
}

func (vs *variables) add(v *variable) { vs.byName[v.name] = v }

// declareResources reads the variables of a v2 dashboard, and of its rows and tabs.
func (vs *variables) declareResources(section document.Value, c clock) {
	for _, resource := range section.Get("variables").Items {
		vs.declare(strings.TrimSuffix(resource.Word("kind"), "Variable"), resource.Get("spec"), c)
	}
	layout := section.Get("layout", "spec")
	for _, inner := range slices.Concat(layout.Get("rows").Items, layout.Get("tabs").Items) {
		vs.declareResources(inner.Get("spec"), c)
	}
}

func (vs *variables) declare(kind string, spec document.Value, c clock) {
	v := &variable{name: spec.Word("name"), label: strings.Join(spec.Get("current", "text").Texts(), " + ")}
	v.multi, v.custom = spec.Is("multi") || spec.Is("includeAll"), spec.Get("allValue").Text
	v.chosen = nonEmpty(first(spec.Get("current", "value"), spec.Get("current")).Texts())
	for _, option := range spec.Get("options").Items {
		if value := option.Get("value").Text; value != allValue && option.Word("text") != "All" && !option.Is("isNone") {
			v.options = append(v.options, value)
		}
	}
	switch query := spec.Get("query").Text; strings.ToLower(kind) {
	case "datasource":
		v.plugin = cmp.Or(spec.Word("pluginId"), query)
	case "constant":
		v.options = []string{query}
		if query != "" {
			v.chosen = v.options
		}
	case "textbox", "text":
		v.options = []string{query}
	case "custom":
		if options := customOptions(query); len(options) > 0 {
			v.options = options
		}
	case "interval":
		v.chooseInterval(spec, c)
	case "switch":
		v.options = append(spec.Get("disabledValue").Texts(), v.options...)
	case "adhoc":
		v.options = []string{""}
		if len(spec.Get("filters").Items) > 0 {
			vs.notes = append(vs.notes, Note{Text: "ad hoc filters are not applied"})
		}
	}
	// With nothing saved Grafana takes the first of the menu, which is All if it has that.
	v.all = slices.Contains(v.chosen, allValue) || spec.Is("includeAll") && (len(v.chosen) == 0 || v.label == "All")
	vs.add(v)
}

func nonEmpty(values []string) []string {
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}

var customOption = regexp.MustCompile(`(?:\\,|[^,])+`)

// customOptions reads "a, b\, c, label : d".
func customOptions(list string) (values []string) {
	if strings.HasPrefix(list, "[{") {
		return nil // JSON, of which the saved options are the values
	}
	for _, option := range customOption.FindAllString(list, -1) {
		if i := strings.LastIndex(option, " : "); i >= 0 {
			option = option[i+len(" : "):]
		}
		values = append(values, strings.TrimSpace(strings.ReplaceAll(option, `\,`, ",")))
	}
	return values
}

func (v *variable) chooseInterval(spec document.Value, c clock) {
	if len(v.options) == 0 {
		v.options = customOptions(spec.Word("query"))
	}
	if choice := slices.Concat(v.chosen, v.options, []string{"auto"})[0]; choice == "auto" || strings.HasPrefix(choice, "$__auto") {
		v.chosen = []string{spell(c.step(cmp.Or(count(spec.Word("auto_count")), 30), duration(cmp.Or(spec.Word("auto_min"), "10s")), 1))}
	}
}

// plugin returns the type of the data source that a variable stands for, or "".
func (vs *variables) plugin(reference string) string {
	if found := mentions(reference); len(found) == 1 && vs.byName[found[0].name] != nil {
		return vs.byName[found[0].name].plugin
	}
	return ""
}

// of returns the variable that is used, or nil if the text only looks like one.
func (vs *variables) of(u use) *variable {
	if vs.byName[u.name] == nil && u.role != replacement {
		vs.add(&variable{name: u.name})
	}
	return vs.byName[u.name]
}

// noteUses must see every query before any is expanded.
func (vs *variables) noteUses(query string) {
	if len(query) > parse.MaxQueryBytes {
		return
	}
	for u := range uses(query) {
		if v := vs.of(u); v != nil {
			v.role, v.single = max(v.role, u.role), v.single || !u.takesSeveral()
		}
	}
}

// settle leaves v with the values that all its uses get. A variable that is used
// where only one value fits, as in a repeated panel, gets its first.
func (vs *variables) settle(v *variable, depth int) {
	if v.settled {
		return
	}
	v.settled = true
	switch fits := v.role == pattern && !v.single; {
	case v.all && fits && (v.custom != "" || len(v.options) == 0):
		v.chosen = []string{cmp.Or(v.custom, ".+")}
	case v.all:
		v.chosen, v.all = v.options, false
	case len(v.chosen) == 0:
		v.chosen = v.options[:min(1, len(v.options))]
	}
	if v.single {
		v.chosen = v.chosen[:min(1, len(v.chosen))]
	}
	if len(v.chosen) == 0 || v.chosen[0] == "" && !v.role.mayBeEmpty() {
		v.chosen, v.label = []string{v.role.standIn(v.name)}, ""
		vs.notes = append(vs.notes, Note{"a variable with no saved value gets one that fits its place", "$" + v.name})
	}
	values := make([]string, len(v.chosen))
	for i, value := range v.chosen {
		values[i] = vs.nested(value, v.role, depth+1)
	}
	v.chosen = values
}

// plain expands the variables of a text that is no query.
func (vs *variables) plain(text string) string { return vs.nested(text, window, 0) }

func (vs *variables) nested(text string, outer role, depth int) string {
	if depth > maxNesting {
		return text
	}
	expanded, err := vs.replace(text, mentions(text), func(u use) string {
		v := vs.of(u)
		v.role = cmp.Or(v.role, outer)
		vs.settle(v, depth)
		return strings.Join(v.chosen, "|")
	})
	if err != nil {
		return tooLong
	}
	return expanded
}

// expand returns a query as Prometheus gets it.
func (vs *variables) expand(query string) (string, error) {
	if len(query) > parse.MaxQueryBytes {
		return query, nil // to be refused as it is
	}
	return vs.replace(query, slices.Collect(uses(query)), func(u use) string {
		v := vs.of(u)
		if v == nil {
			return query[u.start:u.end]
		}
		vs.settle(v, 0)
		if vs.spent += len(v.chosen) * (u.end - u.start); vs.spent > jsonfile.MaxBytes { // a format can repeat itself for each value
			return ""
		}
		return v.spell(u)
	})
}

// tooLong stands for a value past the limit, so that each query that uses it is refused.
var tooLong = strings.Repeat(" ", parse.MaxQueryBytes+1)

var errTooLong = fmt.Errorf("variables expand to more than the limit of %d bytes for a query, or %d MiB for a dashboard", parse.MaxQueryBytes, jsonfile.MaxBytes>>20)

func (vs *variables) replace(text string, found []use, value func(use) string) (string, error) {
	var b strings.Builder
	done := 0
	for _, u := range found {
		added := value(u)
		if vs.spent += len(added); b.Len()+len(added) > parse.MaxQueryBytes || vs.spent > jsonfile.MaxBytes {
			return "", errTooLong
		}
		b.WriteString(text[done:u.start] + added)
		done = u.end
	}
	return b.String() + text[done:], nil
}
