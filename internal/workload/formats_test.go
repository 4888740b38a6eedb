package workload

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/testenv"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

const (
	assumedX = ` sources {name: "x" series_count: 10000 sample_interval_ms: 15000`

	native = `format_version: 1
queries:
  - &first {text: x, language: promql, interval_ms: 1_000}
  - {<<: *first, text: x > 1}
sources: [{name: x, series_count: 5, metric_type: gauge}]
`
	nativeRead = `
		queries {text: "x" language: LANGUAGE_PROMQL interval_ms: 1000}
		queries {text: "x > 1" language: LANGUAGE_PROMQL interval_ms: 1000}
		sources {name: "x" series_count: 5 metric_type: METRIC_TYPE_GAUGE}`

	dashboard = `{"refresh": "10s", "time": {"from": "now-1h", "to": "now"},
  "templating": {"list": [{"name": "job", "type": "query", "current": {"value": "api"}}]},
  "panels": [{"title": "A", "targets": [{"expr": "x{job=\"$job\"}"}]}]}
`
	dashboardRead = `queries {text: "x{job=\"api\"}" language: LANGUAGE_PROMQL interval_ms: 10000 range {step_ms: 15000 span_ms: 3600000}}` +
		assumedX + ` columns {name: "job" distinct_values: 1}}`

	log = `{"params": {"query": "x", "start": "2025-01-01T00:00:00Z", "end": "2025-01-01T01:00:00Z", "step": 30}, "ts": "2025-01-01T01:00:00.011Z"}
{"params": {"query": "x", "start": "2025-01-01T00:00:20Z", "end": "2025-01-01T01:00:20Z", "step": 30}, "time": "2025-01-01T02:00:20.123456+01:00"}
`
	logRead = `queries {text: "x" language: LANGUAGE_PROMQL interval_ms: 20000 range {step_ms: 30000 span_ms: 3600000}}` + assumedX + "}"

	promqlFile = "sum(x) # all\nmax(\n  x\n)\n"
	promqlRead = `
		queries {text: "sum(x)" language: LANGUAGE_PROMQL interval_ms: 60000}
		queries {text: "max(\n  x\n)" language: LANGUAGE_PROMQL interval_ms: 60000}` + assumedX + "}"

	sqlFile = `SELECT k, count(*) -- of each
FROM t WHERE ts > now() - INTERVAL '5' MINUTE GROUP BY k;
CREATE TABLE t (made timestamp, ts timestamptz NOT NULL, k text);
`
	sqlFileRead = `
		queries {text: "SELECT k, count(*)\nFROM t WHERE ts > now() - INTERVAL '5' MINUTE GROUP BY k" language: LANGUAGE_SQL interval_ms: 60000}
		sources {name: "t" rows_held: 1000000 rows_per_second: 1000 time_column: "ts" columns {name: "made" type: COLUMN_TYPE_TIMESTAMP}
			columns {name: "ts" type: COLUMN_TYPE_TIMESTAMP not_null: true} columns {name: "k" type: COLUMN_TYPE_STRING distinct_values: 10}}`

	dump = `\restrict abc
SET statement_timeout = 0;
SELECT pg_catalog.set_config('search_path', '', false);
CREATE FUNCTION public.f() RETURNS int LANGUAGE sql AS $_$ SELECT 1; SELECT $$;$$; $_$;
CREATE FUNCTION g() RETURNS int LANGUAGE sql BEGIN ATOMIC SELECT 1; SELECT 2;
END;
CREATE TABLE public.shops (id serial, code character varying(8) UNIQUE, tags text[]);
CREATE TABLE public."Sales" (
    id bigint NOT NULL, shop integer REFERENCES shops, buyer integer, gone int UNIQUE, price numeric(8,2), -- it's net
    CONSTRAINT both_ UNIQUE (shop, buyer)
);
ALTER TABLE public.shops_id_seq OWNER TO me;
COPY public.shops (id, code) FROM stdin;
1	it's; odd
\.
ALTER TABLE ONLY public.shops ADD CONSTRAINT shops_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public."Sales" ADD CONSTRAINT b FOREIGN KEY (buyer) REFERENCES public.shops(id) NOT VALID;
ALTER TABLE "Sales" ALTER COLUMN price SET NOT NULL, DROP CONSTRAINT both_, DROP COLUMN gone;
CREATE INDEX by_shop ON public."Sales" USING btree (shop, price);
CREATE UNIQUE INDEX only_some ON public."Sales" (id) WHERE price > 0;
CREATE UNIQUE INDEX lowered ON public.shops (id, lower(code));
CREATE UNIQUE INDEX undone ON "Sales" (buyer); DROP INDEX public.undone;
SELECT 1 FROM shops;
`
	dumpRead = `queries {text: "SELECT 1 FROM shops" language: LANGUAGE_SQL interval_ms: 60000}
		sources {name: "shops" rows_held: 1000000
			columns {name: "id" type: COLUMN_TYPE_INTEGER not_null: true distinct_values: 1000000}
			columns {name: "code" type: COLUMN_TYPE_STRING distinct_values: 1000000} columns {name: "tags" type: COLUMN_TYPE_OTHER}
			keys {columns: "code"} keys {columns: "id"} indexes {table: "shops" columns: "code"} indexes {table: "shops" columns: "id"}}
		sources {name: "Sales" rows_held: 1000000
			columns {name: "id" type: COLUMN_TYPE_INTEGER not_null: true distinct_values: 10} columns {name: "shop" type: COLUMN_TYPE_INTEGER distinct_values: 10}
			columns {name: "buyer" type: COLUMN_TYPE_INTEGER distinct_values: 10} columns {name: "price" type: COLUMN_TYPE_FLOAT not_null: true}
			foreign_keys {columns: "shop" table: "shops" referenced_columns: "id"} indexes {table: "Sales" columns: ["shop", "price"]}}`
)

var configMaps = "kind: List\nitems:\n- kind: ConfigMap\n  data:\n    broken.json: '{\"expr\": '\n    a.json: |\n      " + strings.ReplaceAll(dashboard, "\n", "\n      ") + "\n"

// outline reads one file, and lists its queries and then the places of its skips.
func outline(t *testing.T, name, text string, show func(*pb.Query) string) string {
	t.Helper()
	given, _ := Flags{Table: []string{tableJSON}}.Given()
	input, err := Read([]string{filepath.Join(folder(t, name, text), name)}, given)
	if err != nil {
		return err.Error()
	}
	var parts []string
	for _, q := range input.Workloads[0].Queries {
		parts = append(parts, show(q))
	}
	for _, skip := range input.Skipped {
		parts = append(parts, "!"+skip.Place)
	}
	return strings.Join(parts, " | ")
}

func schedule(q *pb.Query) string {
	return strings.TrimSuffix(fmt.Sprintf("%s %v+%v", q.GetText(), time.Duration(q.GetIntervalMs())*time.Millisecond, time.Duration(q.GetPhaseMs())*time.Millisecond), "+0s")
}

func TestStatementsAreSplitAsMeant(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"q.promql", "a\n-b\nsum(\nc\n", "a | -b | c | !line 3"},
		{"q.promql", "a\n-b; c{d=\";#\"};;\n\nsum(\n e", "a\n-b | c{d=\";#\"} | !line 4"},
		{"q.promql", "a\n  / b\n  # why\n  > 1\nc", "a\n  / b\n  > 1 | c"},
		{"q.promql", "  a\n  b{c=\"\n  d", "a | d | !line 2"},
		{"q.promql", "a\nb\nsum(\nc;\n", "a | b | c | !line 3"},
		{"q.promql", "a\n/\nb\n\nsum by (c)\n(d) >\n1\nand e\nf\n- g", "a\n/\nb | sum by (c)\n(d) >\n1\nand e | f\n- g"},
		{"q.promql", "e{f=\"; g", "g | !line 1"},
		{"q.promql", "a\r b\rc{d='\xe9'}", "a | b | !line 3"},
		{"q.sql", "SELECT k\nFROM t\nSELECT\nts\nFROM t\nUNION\nSELECT ts FROM t", "SELECT k\nFROM t | SELECT\nts\nFROM t\nUNION\nSELECT ts FROM t"},
		{"q.sql", "SELECT k\nFROM t WHERE (\nSELECT ts FROM t", "SELECT ts FROM t | !line 1"},
		{"q.sql", "SELECT 'a \n\nb', $$;$$, a$$ FROM (SELECT 1 a$$) u \\g\n;", "SELECT 'a \n\nb', $$;$$, a$$ FROM (SELECT 1 a$$) u"},
		{"q.sql", "COPY t FROM stdin;\n1\t'\n\\.\nSELEC;\nSELECT k FROM t;", "SELECT k FROM t | !line 4"},
		{"q.sql", "SELECT k\nFROM t\nGROUP BY k", "SELECT k\nFROM t\nGROUP BY k"},
		{"q.sql", "SELECT k FROM t\nSELEC oops\nSELECT ts FROM t\n", "SELECT k FROM t | SELECT ts FROM t | !line 2"},
		{"q.sql", "SELECT 'a;b''--', E'\\';' FROM t; /* a /* b; */ c; */\nSELECT \"k\" FROM t", "SELECT 'a;b''--', E'\\';' FROM t | SELECT \"k\" FROM t"},
		{"q.sql", "SELECT 'open FROM t;\nSELECT 'shut' FROM t;\nSELECT k\nFROM t WHERE (;", "SELECT 'shut' FROM t | !line 1 | !line 3"},
	} {
		if got := outline(t, test.name, test.text, (*pb.Query).GetText); got != test.want {
			t.Errorf("%q:\ngot  %q\nwant %q", test.text, got, test.want)
		}
	}
}

func TestADumpDeclaresOnlyWhatHoldsForEveryRow(t *testing.T) {
	if input := expect(t, folder(t, "dump.sql", dump), nil, dumpRead); len(input.Skipped) > 0 {
		t.Error(input.Skipped)
	}
}

func TestMigrationsAreFollowed(t *testing.T) {
	for text, want := range map[string]string{
		"CREATE TABLE t (a int PRIMARY KEY, b int); ALTER TABLE t RENAME a TO c; ALTER TABLE t RENAME b TO a":                          "t(c a) key[c] index[c]",
		"CREATE TABLE t (a int UNIQUE); ALTER TABLE t DROP a; ALTER TABLE t ADD a int, ADD IF NOT EXISTS a int UNIQUE":                 "t(a)",
		"CREATE TABLE t (a int UNIQUE); DROP TABLE t; CREATE TABLE IF NOT EXISTS t (b int)":                                            "t(b)",
		"CREATE TABLE p (PRIMARY KEY (a), a int); CREATE TABLE t (b int REFERENCES p); ALTER TABLE p RENAME TO q":                      "q(a) key[a] index[a], t(b) [b]->q[a]",
		"CREATE TABLE t (b int REFERENCES p); CREATE TABLE p (a int); ALTER TABLE p ADD PRIMARY KEY (a)":                               "t(b) [b]->p[a], p(a) key[a] index[a]",
		"CREATE TABLE p (a int UNIQUE); CREATE TABLE t (b int REFERENCES p (a)); DROP TABLE p CASCADE":                                 "t(b)",
		"CREATE TABLE x.t (a int); CREATE TABLE y.t (a int, b int); ALTER TABLE y.t ADD UNIQUE (a); DROP TABLE y.t":                    "t(a)",
		"CREATE TABLE t (a int UNIQUE); CREATE TABLE c () INHERITS (t)":                                                                "t(a), c(a)",
		"CREATE TABLE t (a int UNIQUE) PARTITION BY LIST (a); CREATE TABLE c PARTITION OF t DEFAULT":                                   "t(a) key[a] index[a], c(a)",
		"CREATE TABLE t (a int UNIQUE, CONSTRAINT c CHECK (a > 0)); ALTER TABLE t DROP CONSTRAINT c; CREATE INDEX ON t USING brin (a)": "t(a) key[a] index[a]",
	} {
		input, err := Read([]string{folder(t, "m.sql", text+"; SELECT 1 FROM t")}, nil)
		if err != nil {
			t.Fatal(text, err)
		}
		var tables []string
		for _, s := range input.Workloads[0].Sources {
			tables = append(tables, tableOutline(s))
		}
		if got := strings.Join(tables, ", "); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func tableOutline(s *pb.Source) string {
	parts := []string{s.Name + "(" + strings.Join(namesOf(s.Columns), " ") + ")"}
	for _, key := range s.Keys {
		parts = append(parts, fmt.Sprint("key", key.Columns))
	}
	for _, index := range s.Indexes {
		parts = append(parts, fmt.Sprint("index", index.Columns))
	}
	for _, key := range s.ForeignKeys {
		parts = append(parts, fmt.Sprintf("%v->%s%v", key.Columns, key.Table, key.ReferencedColumns))
	}
	return strings.Join(parts, " ")
}

func TestThePlannersTablesNeedNoDeclaration(t *testing.T) {
	files, err := Load([]string{folder(t, "q.sql", "CREATE TABLE own (stale int); SELECT a FROM own")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := files.Input(nil); err == nil {
		t.Error("the column a was found")
	}
	own := &pb.Source{Name: "own", Fixed: true, Columns: []*pb.Column{{Name: "a", Type: pb.ColumnType_COLUMN_TYPE_INTEGER}}}
	if input, err := files.Input([]*pb.Source{own}); err != nil || !proto.Equal(input.Workloads[0].Sources[0], own) {
		t.Errorf("got %v, %v", input, err)
	}
}

func TestRulesWhereverTheyAreKept(t *testing.T) {
	for _, test := range []struct{ text, want string }{
		{"groups: [{interval: 1m, query_offset: 70s, rules: [{expr: a}, {expr: 1}]}]", "a 1m0s+50s | 1 1m0s+50s"},
		{"name: mimir\ninterval: 5m\nrules: [{expr: a}]", "a 5m0s"},
		{"additionalPrometheusRulesMap: {mine: {groups: [{rules: [{expr: a}]}]}}", "a 1m0s"},
		{"kind: ConfigMap\ndata:\n  alerts: |\n    groups:\n    - rules:\n      - expr: a\n      - expr: (\n", "a 1m0s | !line 7"},
		{`{"status": "success", "data": {"groups": [{"interval": 30, "rules": [{"query": "a"}]}]}}`, "a 30s"},
		{"groups: [{interval: 2m, rules: [{data: [{model: {expr: a}}, {model: {type: reduce}}]}]}]", "a 2m0s"},
		{"groups:\n- {type: graphite, rules: [{expr: a}]}\n- {rules: [{expr: b}]}", "b 1m0s | !line 2"},
		{"groups: [{rules: [{expr: a}], rules: [{expr: b, expr: c}]}]\ngroups: [{rules: [{expr: d}]}]", "a 1m0s | b 1m0s | c 1m0s | d 1m0s"},
		{"kind: ClusterRole\nrules: [{verbs: [get]}]\n---\n[{spec: {groups: [{rules: [{expr: a}]}]}}]", "a 1m0s"},
	} {
		if got := outline(t, "r.yaml", test.text, schedule); got != test.want {
			t.Errorf("%s:\ngot  %s\nwant %s", test.text, got, test.want)
		}
	}
}

func logOf(query string, millis ...int) (text string) {
	for _, ms := range millis {
		at := time.UnixMilli(1e12 + int64(ms)).UTC()
		end := at.Truncate(time.Second).Format(time.RFC3339)
		text += fmt.Sprintf(`{"params":{"end":%q,"query":%q,"start":%q,"step":0},"ts":%q}`+"\n", end, query, end, at.Format(time.RFC3339Nano))
	}
	return text
}

func TestALogsIntervalsAreItsUsualGaps(t *testing.T) {
	text := logOf("paused", 0, 30_040, 60_010, 9_000_000, 9_030_000) + logOf("twice", 0, 5, 10_000, 10_007, 20_000, 20_003) +
		"cut off {\n" + logOf("unsorted", 120_000, 0, 240_000) + `{"params": {"query": "` + strings.Repeat("x", maxLogLine) + "\"}}\n" + logOf("once", 0) + logOf("sum(", 0, 1000)
	if got, want := outline(t, "q.log", text, schedule), "paused 30s | twice 10s | unsorted 2m0s | once 1m0s | !line 12 | !line 16 | !line 18"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestALogPastTheLimitsSaysWhatIsLeftOut(t *testing.T) {
	var text strings.Builder
	for i := range maxLogQueries + 3 {
		fmt.Fprintf(&text, `{"params": {"query": "%d"}}`+"\n", i)
	}
	input, err := Read([]string{folder(t, "q.log", text.String()+strings.Repeat("?\n", maxBadLines+7))}, nil)
	if err != nil {
		t.Fatal(err)
	}
	notes := strings.Join(input.Notes, "\n")
	if input.Usable != maxLogQueries || !strings.Contains(notes, "3 lines are left out") || !strings.Contains(notes, "7 more lines cannot be read") {
		t.Error(input.Account(), notes)
	}
}

func TestFactsOverrideWhatIsAssumed(t *testing.T) {
	for _, test := range []struct{ facts, want string }{
		{
			"defaults: {interval_ms: 5000, sample_interval_ms: 1000, distinct_values: 3}\nlabels: {a: 7, b: 8}\n" +
				"sources: [{name: x, series_count: 99, metric_type: gauge, columns: [{name: b, distinct_values: 9}]}]",
			`queries {text: "sum by (a, b, c) (x)" language: LANGUAGE_PROMQL interval_ms: 5000}
			sources {name: "x" series_count: 99 sample_interval_ms: 1000 metric_type: METRIC_TYPE_GAUGE
				columns {name: "a" distinct_values: 7} columns {name: "b" distinct_values: 9} columns {name: "c" distinct_values: 3}}`,
		}, {
			`{"data": {"seriesCountByMetricName": [{"name": "x", "value": 42}, {"name": "y", "value": 1}], "labelValueCountByLabelName": [{"name": "a", "value": 6}]}}`,
			`queries {text: "sum by (a, b, c) (x)" language: LANGUAGE_PROMQL interval_ms: 60000}
			sources {name: "x" series_count: 42 sample_interval_ms: 15000
				columns {name: "a" distinct_values: 6} columns {name: "b" distinct_values: 10} columns {name: "c" distinct_values: 10}}`,
		},
	} {
		dir := folder(t, "q.promql", "sum by (a, b, c) (x)", "facts.yaml", test.facts)
		given, err := Flags{Facts: filepath.Join(dir, "facts.yaml")}.Given()
		if err != nil {
			t.Fatal(err)
		}
		if notes := expect(t, dir, given, test.want).Notes; len(notes) != 1 {
			t.Errorf("want only the note on the interval: %q", notes)
		}
	}
}

func TestBadFactsNameTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		"labels: {a: 1}\nsource: []":                  `line 2: unknown field "source"`,
		"defaults:\n  series: 5":                      `line 2: defaults: unknown field "series"`,
		"labels:\n  a: -1":                            "line 2: labels.a: did not expect -1",
		"sources:\n- name: x\n- name: y\n  series: 5": `line 4: unknown field "series"`,
		"sources: [{name: x, rows_per_second: -1}]":   "rows_per_second is -1",
		"sources: [{series_count: 1}]":                "source 1 has no name",
		"format_version: 2":                           "format version 2 is newer",
	} {
		if _, err := (Flags{Facts: filepath.Join(folder(t, "f.yaml", text), "f.yaml")}).Given(); err == nil || !strings.Contains(err.Error(), "f.yaml: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestMergedKeepsTheFirstOfTwoFacts(t *testing.T) {
	input, err := Read([]string{folder(t, "a.promql", "x{zone='a'}", "b.yaml", native, "c.yaml", strings.Replace(native, "count: 5", "count: 6", 1))}, nil)
	if err != nil {
		t.Fatal(err)
	}
	want := &pb.Source{}
	_ = prototext.Unmarshal([]byte(`name: "x" series_count: 5 sample_interval_ms: 15000 metric_type: METRIC_TYPE_GAUGE columns {name: "zone" distinct_values: 1}`), want)
	if all, conflicts := input.Merged(); !proto.Equal(all.Sources[0], want) || !slices.Equal(conflicts, []string{"the files give different facts: x"}) {
		t.Error(all.Sources, conflicts)
	}
}

func TestTheCorpusIsUsable(t *testing.T) {
	corpus := testenv.Corpus(t)
	input, err := Read([]string{corpus + "/rules", corpus + "/dashboards"}, nil)
	if err != nil || input.Account() != "queries: 1009 read, 1009 usable, 0 skipped" {
		t.Fatal(err, input.Remarks())
	}
	w, _ := input.Merged()
	asap, _ := MarshalASAP(w.Workload)
	native, _ := Marshal(w.Workload)
	for _, text := range [][]byte{asap.Workload, native} {
		if again, err := Read([]string{folder(t, "w.json", string(text))}, nil); err != nil || !proto.Equal(Sorted(again.Workloads[0].Workload), Sorted(w.Workload)) {
			t.Errorf("it does not read back: %v", err)
		}
	}
	if input, err = Read([]string{corpus + "/query-logs"}, nil); err != nil || input.Usable != 6 || len(input.Skipped) != 2 ||
		input.Skipped[0].Place != "line 2" || input.Skipped[1].Place != "line 4" {
		t.Error(err, input.Remarks())
	}
}
