package grafana

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/planfuzz/planfuzz/internal/parse"
	"github.com/planfuzz/planfuzz/internal/workload/document"
)

// read takes YAML, which is shorter to write.
func read(t testing.TB, text string) Dashboard {
	t.Helper()
	documents, err := new(document.Parser).Parse("", []byte(text))
	if err != nil || !Is(documents[0]) {
		t.Fatalf("%v: no dashboard in %s", err, text)
	}
	return Read(documents[0], 15*time.Second)
}

func withVariables(t testing.TB, variables string, queries ...string) Dashboard {
	var targets []map[string]string
	for _, q := range queries {
		targets = append(targets, map[string]string{"expr": q})
	}
	list, _ := json.Marshal(targets)
	return read(t, fmt.Sprintf("{title: T, time: {from: now-1d}, templating: {list: [%s]}, panels: [{targets: %s}]}", variables, list))
}

func TestVariables(t *testing.T) {
	const two = `{name: v, multi: true, current: {text: [A, B], value: [a.1, b]}}`
	for _, test := range []struct{ variables, query, want string }{
		{`{name: v, current: {value: a}}`, `$v{l="${v}", m="[[v]]", n="${v.field}"} # $w`, `a{l="a", m="a", n="a"} # $w`},
		{`{name: v, current: {value: 'C:\ "x"'}}`, "x{l=\"$v\", m=`$v`}", "x{l=\"C:\\\\ \\\"x\\\"\", m=`C:\\ \"x\"`}"},
		{two, `x{l=~"$v", m!~'${v:regex}', n=~"[[v:pipe]]"}`, `x{l=~"(a\\.1|b)", m!~'(a\\.1|b)', n=~"a.1|b"}`},
		{two, `x{l=~"${v:csv} ${v:raw} ${v:join:-} ${v:text} ${v:glob} ${v:distributed} ${v:singlequote} ${v:queryparam} ${v:percentencode}"}`,
			`x{l=~"a.1,b a.1,b a.1-b A + B {a.1,b} a.1,v=b 'a.1','b' var-v=a.1&var-v=b %7Ba.1%2Cb%7D"}`},
		{two, `sum by (${v:doublequote}) (x{l=~'${v:json}'})`, `sum by ("a.1","b") (x{l=~'["a.1","b"]'})`},
		{two, `x{l="$v", m=~"$v"}`, `x{l="a.1", m=~"a\\.1"}`},
		{`{name: v, multi: true, current: {value: [a, b]}}`, `sum by ($v) (x)`, `sum by (a, b) (x)`},
		{`{name: v, includeAll: true, allValue: '.*', current: {value: [$__all]}}`, `x{l=~"${v:regex}"}`, `x{l=~".*"}`},
		{`{name: v, includeAll: true, options: [{value: $__all}, {value: a}, {value: b}]}`, `x{l=~"$v"}`, `x{l=~"(a|b)"}`},
		{`{name: v, includeAll: true, current: {}}`, `x{l=~"$v"}`, `x{l=~".+"}`},
		{`{name: v, includeAll: true, allValue: '.*'}`, `x{l="$v"}`, `x{l="v"}`},
		{`{name: v, type: custom, query: 'p99 : 0.99, 0.5', includeAll: true}`, `quantile($v, x)`, `quantile(0.99, x)`},
		{`{name: v, type: constant, query: a, current: {value: stale}}`, `${v}_total`, `a_total`},
		{`{name: v, type: textbox, query: ''}`, `${v}x{l="$v"$v}`, `x{l=""}`},
		{`{name: v, type: textbox, query: ''}`, `topk($v, x)`, `topk(5, x)`},
		{`{name: v, type: textbox, query: 'l="$w"'}, {name: w, current: {value: a}}`, `x{$v}`, `x{l="a"}`},
		{`{name: v, current: {value: $v}}`, `x{l="$v"}`, `x{l="$v"}`},
		{`{name: v, type: interval, query: '2m,1h'}`, `rate(x[[[v]]])`, `rate(x[2m])`},
		{`{name: v, type: interval, current: {value: $__auto_interval_v}, auto_count: 24}`, `rate(x[$v])`, `rate(x[1h])`},
		{`{name: v, type: custom, query: $__rate_interval}`, `rate(x[$v])`, `rate(x[1m15s])`},
		{``, `sum_over_time(x[$__range:$__interval] @ ${__to:date:seconds}) / $__range_s * $__interval_ms`, `sum_over_time(x[86400s:1m] @ 1735689600) / 86400 * 60000`},
		{``, `x{l="${__from:date:YYYY-MM}", m="$__dashboard", n="${__user.login}"} > $__from`, `x{l="2024-12", m="T", n="user"} > 1735603200000`},
		{`{name: v, current: {value: a}}`, `label_replace(x, "l", "$1-${2}-$name-$v", "m", "(.)(?P<name>.)$")`, `label_replace(x, "l", "$1-${2}-$name-a", "m", "(.)(?P<name>.)$")`},
		{``, `x{l=~"[[:alpha:]]+$"}`, `x{l=~"[[:alpha:]]+$"}`},

		// With no value, a variable gets one that fits its place.
		{``, `$agg by ($group) ($f(${prefix}_total{$label="$value", $more, l=$quoted, m $op "a"}[$w] offset ${n}d))`,
			`sum by (a_group) (rate(prefix_total{label="value", more="more", l="quoted", m =~ "a"}[5m] offset 5d))`},
		{``, `topk by (a) ($k, histogram_quantile($q, $metric)) $op clamp_max(x $shift, $most) * on (a) $info{q="$q"}`,
			`topk by (a) (5, histogram_quantile(0.9, metric)) > clamp_max(x , 5) * on (a) info{q="0.9"}`},
		{``, `quantile(0.$p, ${s}_over_time(x[1$unit:$step])) > bool $t`, `quantile(0.5, sum_over_time(x[1m:5m])) > bool 5`},
		{``, `sum $by (x) and $y`, `sum  (x) and y`},
	} {
		got := withVariables(t, test.variables, test.query).Queries[0]
		if _, err := parse.PromQL(got.Text); got.Text != test.want || err != nil {
			t.Errorf("%s:\ngot  %s (%v)\nwant %s", test.query, got.Text, err, test.want)
		}
	}
}

func TestAVariableHasOneValueThroughoutADashboard(t *testing.T) {
	got := withVariables(t, `{name: v, includeAll: true}`, `x{l=~"$v"}`, `rate(x[$v])`).Queries
	if got[0].Text != `x{l=~"5m"}` || got[1].Text != `rate(x[5m])` {
		t.Error(got)
	}
}

func TestVariablesThatMultiplyAreRefused(t *testing.T) {
	variables := []string{`{name: v0, current: {value: xxxxxxxx}}`}
	for i := range 18 {
		variables = append(variables, fmt.Sprintf(`{name: v%d, current: {value: %s}}`, i+1, strings.Repeat(fmt.Sprint("$v", i), 10)))
	}
	if got := withVariables(t, strings.Join(variables, ", "), "$v18", "$v1").Queries; got[0].Problem == nil || len(got[1].Text) != 80 {
		t.Errorf("%.100v", got)
	}
}

func TestSchemas(t *testing.T) {
	for _, test := range []struct{ dashboard, want string }{
		{`{refresh: false, rows: [{panels: [{targets: [{expr: a, intervalFactor: 2}, {expr: ""}, {target: graphite}]}]}]}`, "0s: a 40s/6h0m0s"},
		{`{refresh: 1d, panels: [{type: row, collapsed: true, panels: [{targets: [{expr: a, instant: true, hide: true}, {expr: b, instant: true, range: true}]}]}]}`,
			"24h0m0s: a 0s/0s, b 20s/6h0m0s"},
		{`{time: {from: now/d, to: now/d}, panels: [{interval: ">5m", targets: [{expr: a}, {expr: b, interval: 2m}]}, {timeFrom: 1h, maxDataPoints: "6.0", targets: [{expr: c}]}]}`,
			"0s: a 5m0s/24h0m0s, b 2m0s/24h0m0s, c 10m0s/1h0m0s"},
		{`{time: {from: "2020-01-01T00:00:00.000Z", to: "2020-01-01T02:00:00.000Z"}, panels: [{targets: [{expr: a}]}]}`, "0s: a 15s/2h0m0s"},
		{`{__elements: {u: {model: {targets: [{expr: a}]}}}, panels: [{libraryPanel: {uid: u}}, {libraryPanel: {uid: elsewhere}}]}`, "0s: a 20s/6h0m0s"},
		{`{targets: [{expr: a}]}`, "0s: a 20s/6h0m0s"},
		{`{__inputs: [{name: DS, pluginId: loki}, {name: VAR_M, value: a}], templating: {list: [{name: ds, type: datasource, query: prometheus}, {name: m, type: constant, query: "${VAR_M}"}]},
		  panels: [{datasource: "${DS}", targets: [{expr: x}]}, {datasource: {uid: $ds}, targets: [{expr: $m}]}, {datasource: My Loki, targets: [{expr: x}]},
		    {datasource: {type: datasource, uid: -- Mixed --}, targets: [{expr: x, datasource: {type: loki}}, {expr: b, datasource: {type: grafana-amazonprometheus-datasource}}]}]}`,
			"0s: loki, a 20s/6h0m0s, loki, loki, b 20s/6h0m0s"},
		{`{timeSettings: {from: now-1h, to: now, autoRefresh: 5s},
		  variables: [{kind: IntervalVariable, spec: {name: w, query: 3m}}, {kind: SwitchVariable, spec: {name: s, current: "1"}}],
		  layout: {spec: {rows: [{spec: {variables: [{kind: ConstantVariable, spec: {name: m, query: a}}]}}]}},
		  elements: {p: {kind: Panel, spec: {data: {spec: {queryOptions: {interval: 1m}, queries: [
		    {spec: {query: {kind: DataQuery, group: prometheus, spec: {expr: "rate($m[$w]) * $s"}}}},
		    {spec: {query: {kind: prometheus, spec: {expr: b, instant: true}}}},
		    {spec: {query: {kind: DataQuery, group: loki, spec: {expr: x}}}}]}}}}}}`,
			"5s: rate(a[3m]) * 1 1m0s/1h0m0s, b 0s/0s, loki"},
	} {
		board := read(t, test.dashboard)
		var got []string
		for _, q := range board.Queries {
			if q.Problem != nil && strings.Contains(q.Problem.Error(), "its data source is loki") {
				got = append(got, "loki")
			} else {
				got = append(got, fmt.Sprintf("%s %v/%v", q.Text, q.Step, q.Span))
			}
		}
		if got := fmt.Sprint(board.Refresh, ": ", strings.Join(got, ", ")); got != test.want {
			t.Errorf("%s:\ngot  %s\nwant %s", test.dashboard, got, test.want)
		}
	}
}

// FuzzVariables checks that a value in a matcher stays a value, whatever it holds.
func FuzzVariables(f *testing.F) {
	f.Add(`a"} or b{c="\`, `sum by ($v) (x{l=~"[[v:pipe]]"}[${v}m]) # $v`)
	f.Fuzz(func(t *testing.T, value, query string) {
		c := clock{defaultSpan, time.Second}
		expand := func(query string) string {
			vs := readVariables(document.Value{}, c)
			vs.add(&variable{name: "v", chosen: []string{value}})
			vs.noteUses(query)
			text, _ := vs.expand(query)
			return text
		}
		expand(query)
		if strings.ContainsAny(value, "$[\uFFFD") || len(value) > 1000 {
			return
		}
		text := expand(`x{l="$v"}`)
		if tree, err := parse.PromQL(text); err != nil || tree.String() != fmt.Sprintf("x{l=%q}", value) {
			t.Errorf("%q gives %s: %v", value, text, err)
		}
	})
}
