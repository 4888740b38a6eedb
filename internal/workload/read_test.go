package workload

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/workload/document"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

const (
	rules = `groups:
  - name: fast
    interval: 30s
    rules:
      - record: a
        expr: sum by (zone) (rate(sent{job="api"}[5m]))
  - name: default
    rules:
      - alert: B
        expr: |
          depth > 1
`
	rulesRead = `
		queries {text: "sum by (zone) (rate(sent{job=\"api\"}[5m]))" language: LANGUAGE_PROMQL interval_ms: 30000}
		queries {text: "depth > 1" language: LANGUAGE_PROMQL interval_ms: 60000}
		sources {name: "sent" series_count: 10000 sample_interval_ms: 15000 metric_type: METRIC_TYPE_COUNTER
			columns {name: "job" distinct_values: 1} columns {name: "zone" distinct_values: 10}}
		sources {name: "depth" series_count: 10000 sample_interval_ms: 15000}`

	asap = `{"query_workload": {"language": "promql", "query_batch": null, "repeating_queries": [
  {"query": "sum by (pod) (x)", "demand": {"fixed_interval_at": {"interval": 10000, "evaluation_phase": 500}},
   "requirements": {"accuracy": {"max_error": 0.01, "failure_probability": 0.001}, "max_latency_ms": 200},
   "range_evaluation": {"step_ms": 1000, "span_ms": 6e4}, "predictability": "ad_hoc"},
  {"query": "y", "demand": {"estimated_rate": {"expected_rate": 0.5}}, "requirements": {"accuracy": {"max_error": 0}}, "range_evaluation": null}]},
 "data_workload": {"arrival": {"ingesting": {"rows_per_second": 50}}, "sources": {
  "x": {"series_count": 1e3, "sample_interval": 5000, "metric_type": "gauge", "distinct_values_per_label": {"zone": 3}, "stream_norms": {"l1": 1}}}}}
`
	asapRead = `
		queries {text: "sum by (pod) (x)" language: LANGUAGE_PROMQL interval_ms: 10000 phase_ms: 500 max_latency_ms: 200
			accuracy {max_error: 0.01 failure_probability: 0.001} range {step_ms: 1000 span_ms: 60000}}
		queries {text: "y" language: LANGUAGE_PROMQL interval_ms: 2000}
		sources {name: "x" series_count: 1000 sample_interval_ms: 5000 metric_type: METRIC_TYPE_GAUGE
			columns {name: "zone" distinct_values: 3} columns {name: "pod"}}
		sources {name: "y" sample_interval_ms: 15000 rows_per_second: 50}`

	tableJSON = `{"name": "t", "time_index": 0, "columns": [{"name": "ts", "type": "timestamp", "nullable": false}, {"name": "k", "type": "utf8"}]}`
	asapSQL   = `{"query_workload": {"language": {"sql": "datafusion_sql"}, "repeating_queries": [
  {"query": "SELECT k, count(*) FROM t GROUP BY k", "demand": {"fixed_interval": 1000}}]},
 "data_workload": {"arrival": "at_rest", "sources": {"t": {"rows_held": 500, "distinct_values_per_label": {"k": 4}}}}}
`
	sqlRead = `
		queries {text: "SELECT k, count(*) FROM t GROUP BY k" language: LANGUAGE_SQL interval_ms: 1000}
		sources {name: "t" rows_held: 500 time_column: "ts"
			columns {name: "ts" type: COLUMN_TYPE_TIMESTAMP not_null: true} columns {name: "k" type: COLUMN_TYPE_STRING distinct_values: 4}}`
)

// folder writes files, given as a name and then its text.
func folder(t testing.TB, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for file := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, file[0])
		_ = os.MkdirAll(filepath.Dir(path), 0o777)
		if err := os.WriteFile(path, []byte(file[1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func expect(t *testing.T, dir string, given *Given, want string) *Input {
	t.Helper()
	input, err := Read([]string{dir}, given)
	if err != nil {
		t.Fatal(err)
	}
	wanted := &pb.Workload{}
	if err := prototext.Unmarshal([]byte(want), wanted); err != nil {
		t.Fatal(err)
	}
	if got, conflicts := input.Merged(); conflicts != nil || !proto.Equal(got.Workload, wanted) {
		t.Errorf("got %v, %v\nwant %v", got.Workload, conflicts, wanted)
	}
	return input
}

func TestFormatsHoweverTheyAreSaved(t *testing.T) {
	utf16 := func(text string) string {
		text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return text
	}
	resource := "null\n---\nkind: Service\nspec: {ports: []}\n---\nkind: PrometheusRule\nspec:\n  " + strings.ReplaceAll(rules, "\n", "\n  ")
	for _, file := range []struct{ name, text, comment, want string }{
		{"rules.yml", rules, "#", rulesRead},
		{"resource.yaml", resource, "#", rulesRead},
		{"asap.json", asap, "//", asapRead},
		{"wrapped.json", `{"tables": [` + tableJSON + `], "workload": ` + asapSQL + "}\n", "//", sqlRead},
		{"native.yaml", native, "#", nativeRead},
		{"dashboard.json", dashboard, "//", dashboardRead},
		{"api.json", `{"meta": {}, "dashboard": ` + dashboard + "}", "//", dashboardRead},
		{"configmaps.yaml", configMaps, "#", dashboardRead},
		{"queries.log", log, "#", logRead},
		{"queries.log.1", log, "#", logRead},
		{"log.json", log, "//", logRead},
		{"queries.promql", promqlFile, "#", promqlRead},
		{"queries.sql", sqlFile, "--", sqlFileRead},
	} {
		comment := file.comment + " a comment; it's here\n"
		for how, text := range map[string]string{
			"clean":       file.text,
			"BOM":         "\ufeff" + file.text,
			"CRLF":        strings.ReplaceAll(file.text, "\n", "\r\n"),
			"UTF-16":      utf16(file.text),
			"comments":    "\n\n" + comment + file.text + "\n" + comment,
			"blank lines": strings.ReplaceAll(file.text, "\n", "\n\n"),
			"key order":   reordered(t, file.name, file.text),
			"case":        strings.NewReplacer("groups", "Groups", "expr", "EXPR", "panels", "Panels", `"promql"`, `"PromQL"`, `"gauge"`, `"Gauge"`, `"utf8"`, `"Utf8"`, `"query"`, `"Query"`).Replace(file.text),
		} {
			t.Run(file.name+" "+how, func(t *testing.T) {
				expect(t, folder(t, "a folder/"+strings.ToUpper(file.name), text), nil, file.want)
			})
		}
	}
}

// reordered reverses the keys of each map of a JSON or YAML file, or of each line of a log.
func reordered(t *testing.T, name, text string) string {
	var reverse func(v document.Value) document.Value
	reverse = func(v document.Value) document.Value {
		for i, item := range v.Items {
			v.Items[i] = reverse(item)
		}
		if v.Line = 0; v.Kind == document.Map {
			slices.Reverse(v.Items)
		}
		return v
	}
	parts := []string{text}
	if text == log {
		parts = strings.Split(text, "\n")
	} else if syntaxOf(name) != jsonOrYAML {
		return text
	}
	var out []string
	for _, part := range parts {
		documents, err := new(document.Parser).Parse(name, []byte(part))
		if err != nil {
			t.Fatal(err)
		}
		for _, root := range documents {
			out = append(out, string(reverse(root).JSON()))
		}
	}
	return strings.Join(out, map[bool]string{true: "\n", false: "\n---\n"}[text == log])
}

func TestTablesFromBesideOrFromFlags(t *testing.T) {
	expect(t, folder(t, "w.json", asapSQL, "tables.json", "["+tableJSON+"]"), nil, sqlRead)
	given, err := Flags{Table: []string{tableJSON}}.Given()
	if err != nil {
		t.Fatal(err)
	}
	expect(t, folder(t, "w.json", asapSQL), given, sqlRead)

	// An index outlasts the next file's reading of tables.json, but not its column.
	for dir, want := range map[string]string{
		folder(t, "a.sql", "CREATE INDEX ON t (k)", "b.sql", "SELECT k FROM t", "tables.json", "["+tableJSON+"]"): "t(ts k) index[k]",
		folder(t, "a.sql", "CREATE TABLE t (gone int UNIQUE REFERENCES t (gone)); SELECT k FROM t"):               "t(ts k)",
	} {
		if input, err := Read([]string{dir}, given); err != nil || tableOutline(input.Workloads[0].Sources[0]) != want {
			t.Errorf("got %v, %v; want %s", input, err, want)
		}
	}
}

func TestLinksAreFollowedOnce(t *testing.T) {
	dir, elsewhere := t.TempDir(), folder(t, "rules.yaml", rules)
	for name, target := range map[string]string{"a": elsewhere, "b.yaml": elsewhere + "/rules.yaml", "loop": dir} {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	expect(t, dir, nil, rulesRead)
	if err := os.Remove(filepath.Join(dir, "b.yaml")); err != nil {
		t.Fatal(err)
	}
	expect(t, dir, nil, rulesRead)
}

func TestNativeFilesRoundTrip(t *testing.T) {
	for _, want := range []string{rulesRead, asapRead, sqlRead + " discards_raw_data: true retains_results: true"} {
		w := &pb.Workload{}
		_ = prototext.Unmarshal([]byte(want), w)
		text, err := Marshal(w)
		if err != nil || !strings.Contains(string(text), `"format_version": 1`) {
			t.Fatalf("%s, %v", text, err)
		}
		expect(t, folder(t, "w.json", string(text)), nil, want)
	}
}

func TestASAPFilesRoundTrip(t *testing.T) {
	for _, test := range []struct{ kept, more, lost string }{
		{kept: asapRead},
		{kept: dashboardRead},
		{kept: sqlRead},
		{sqlRead, " retains_results: true", "ASAP JSON cannot hold that results are retained"},
	} {
		w := &pb.Workload{}
		_ = prototext.Unmarshal([]byte(strings.Replace(test.kept+test.more, "rows_held: 500", "rows_held: 500 non_negative: true", 1)), w)
		out, err := MarshalASAP(w)
		if err != nil || strings.Join(out.Lost, "\n") != test.lost {
			t.Fatalf("%v, %v", out, err)
		}
		text, _ := out.File()
		w.RetainsResults = false
		if notes := expect(t, folder(t, "w.json", string(text)), nil, prototext.Format(w)).Notes; len(notes) > 0 {
			t.Error(notes)
		}
	}
}

func TestOneBadQueryLosesNothingElse(t *testing.T) {
	dir := folder(t,
		"rules.yaml", rules+"      - expr: sum(\n      - alert: NoExpr\n      - null\n  - interval: often\n    rules: [{expr: up}]\n",
		"broken.yaml", "groups: [", "other.json", `{"name": "not a workload"}`, "null.yaml", "null", "notes.txt", "groups", ".hidden/rules.yaml", rules)
	input := expect(t, dir, nil, rulesRead)
	remarks := strings.ReplaceAll(strings.Join(input.Remarks(), "\n"), dir+"/", "")
	for _, want := range []string{
		"skipped rules.yaml: line 12: 1:5: parse error", "skipped rules.yaml: line 13: the query is empty",
		`skipped rules.yaml: line 16: its group's interval "often", on line 15`,
		"passed over broken.yaml: yaml: line 1", "passed over other.json: not a workload",
	} {
		if !strings.Contains(remarks, want) {
			t.Errorf("no %q in:\n%s", want, remarks)
		}
	}
	if input.Account() != "queries: 5 read, 2 usable, 3 skipped" {
		t.Error(input.Account())
	}
}

func TestUnreadFieldsAreNamedOnce(t *testing.T) {
	input, err := Read([]string{folder(t, "a.json", asap, "b.json", strings.NewReplacer("max_latency_ms", "max_latency", `"predictability"`, `"accuracy"`).Replace(asap))}, nil)
	if err != nil {
		t.Fatal(err)
	}
	notes := strings.Join(input.Notes, "\n")
	if strings.Count(notes, `"stream_norms" is not modelled`) != 1 || !strings.Contains(notes, `"max_latency"`) ||
		!strings.Contains(notes, `"accuracy" is not modelled: in repeating_queries`) || strings.Contains(notes, `"zone"`) {
		t.Error(notes)
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"w.json", strings.Replace(asap, "1e3", `"many"`, 1), "line 7: data_workload.sources.x.series_count: did not expect a string"},
		{"w.json", strings.Replace(asap, "1e3", "-5", 1), `sources["x"]: series_count is -5`},
		{"w.json", strings.Replace(asap, `"gauge"`, `"gague"`, 1), `metric_type is "gague"`},
		{"w.json", strings.Replace(asap, `"promql"`, `"cobol"`, 1), "query_workload.language must be"},
		{"w.json", asapSQL, `repeating_queries[0]: table "t" is not declared`},
		{"w.json", `{"format_version": 2, "queries": [], "new": 1}`, "format version 2 is newer"},
		{"w.json", "{\"queries\": [\n{\"txet\": \"x\"}]}", `line 2: unknown field "txet"`},
		{"w.json", `{"queries": [{"text": "x", "interval_ms": 1}]}`, "queries[0]: the query has no language"},
		{"w.json", `{"queries": [{"text": "x", "language": "promql"}]}`, "queries[0]: the query has no interval"},
		{"w.yaml", "queries: [{text: x, language: promql, interval_ms: 1, accuracy: {max_error: 5}}]", "max_error is 5"},
		{"w.json", `{"queries": [], "sources": [{"name": "x"}, {"name": "x"}]}`, `source "x" is declared twice`},
		{"w.json", strings.Repeat("[", 100_000), "nested more deeply than the limit"},
		{"w.yaml", "groups:\n  - rules: 5", "line 2: a group's rules must be a list"},
		{"w.yaml", "a: &a [x, x, x, x, x, x, x, x]\n" + aliases(12), "aliases expand to more than the limit"},
		{"w.yaml", "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a, ", 100) + "]", "aliases expand to more than the limit"},
		{"w.yaml", strings.Repeat("1,", 5_000_001), "more values or lines than the limit"},
		{"w.yaml", "a: &a [*a]", "nested more deeply than the limit"},
		{"w.yaml", strings.Repeat("[", 100_000), "exceeded max depth"},
		{"w.yaml", "queries:\n- text: x\n  interval: 5", `line 3: unknown field "interval"`},
		{"w.yaml", "queries: []\nsources: [{name: t, keys: [{columns: [a]}]}]", `the key ["a"] is not of its columns`},
		{"w.log", "level=info msg=started", "not a query log: line 1: it is not JSON"},
		{"w.sql", "\nSELECT a FROM t;", `line 2: table "t" is not declared`},
		{"w.sql", "CREATE TABLE t (a int); DELETE FROM t", "line 1: the statement is not a SELECT"},
		{"w.promql", strings.Repeat("(", 3000) + "x", "more than the limit of 2000 operators"},
		{"w.promql", strings.Repeat("x", 300_000), "longer than the limit"},
		{"w.sql", "SELECT 'caf\xe9'", "line 1: the query is not UTF-8 text"},
		{"w.yaml", "groups:\n# caf\xe9\n", "line 2 is not UTF-8 text"},
		{"w.yaml", "{{- if .Values.rules }}\ngroups: []\n{{- end }}", "line 1: it is a Helm template"},
		{"w.yaml", "just text", "not a workload"},
		{"w.yaml", "", "no query"},
	} {
		_, err := Read([]string{filepath.Join(folder(t, test.name, test.text), test.name)}, nil)
		if err == nil || !strings.Contains(err.Error(), test.want) || !strings.Contains(err.Error(), test.name) {
			t.Errorf("got %v, want %s", err, test.want)
		}
	}
}

// aliases repeats the anchor a eight times, and that eight times, and so on.
func aliases(levels int) (text string) {
	for name := "a"; len(name) <= levels; name += "a" {
		text += name + "a: &" + name + "a [" + strings.Repeat("*"+name+", ", 8) + "]\n"
	}
	return text
}

// FuzzRead checks that whatever is read can be written, and read back the same.
func FuzzRead(f *testing.F) {
	names := []string{"w.yaml", "w.json", "w.log", "w.promql", "w.sql"}
	for name, texts := range [][]string{
		{rules, native, configMaps},
		{asap, dashboard, `{"tables": [` + tableJSON + `], "workload": ` + asapSQL + "}"},
		{log}, {promqlFile}, {sqlFile, dump},
	} {
		for _, text := range texts {
			f.Add(text, uint8(name))
		}
	}
	f.Fuzz(func(t *testing.T, text string, name uint8) {
		input, err := Read([]string{folder(t, names[int(name)%len(names)], text)}, nil)
		if err != nil {
			return
		}
		for _, w := range input.Workloads {
			native, err := Marshal(w.Workload)
			if err != nil {
				t.Fatal(err)
			}
			again, err := Read([]string{folder(t, "w.json", string(native))}, nil)
			if err != nil || !proto.Equal(again.Workloads[0].Workload, w.Workload) {
				t.Fatalf("%s does not read back: %v", native, err)
			}
		}
	})
}
