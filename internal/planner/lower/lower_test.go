package lower

import (
	"strings"
	"testing"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

func lowerText(text string) (*Query, error) {
	if upper := strings.ToUpper(text); strings.HasPrefix(upper, "SELECT") || strings.HasPrefix(upper, "WITH ") {
		return Lower(pb.Language_LANGUAGE_SQL, text)
	}
	return Lower(pb.Language_LANGUAGE_PROMQL, text)
}

// The spellings of a row mean the same, and no two rows do.
var meanings = [][]string{
	{`sum by (a, b) (rate(x{c="1", d!="2"}[5m]))`, `SUM(rate(({__name__="x", d!~"2", c=~"1"}[300s]))) BY (b, a, b)`},
	{`sum by (a) (rate(x{c="1", d!="2"}[5m]))`},
	{`sum without (a) (rate(x{c="1", d!="2"}[5m]))`},
	{`x{a=~"1|2"}`, `x{a=~"2|1|3", a!="3", b=~".*"}`, `x{a=~"1|2", a=~"[0-9]+"}`},
	{`x{a=~"[12]+"}`},
	{`x`, `(x)`},
	{`x offset 5m`},
	{`x @ 100`},
	{`last_over_time(x[5m])`},
	{`x + on (a, b) y`, `y + on (b, a) x`},
	{`x * on (a) group_left y`},
	{`y * on (a) group_left x`},
	{`x - y`},
	{`y - x`},
	{`2 * x`, `x * 2.0`},
	{`2 / x`},
	{`x / 2`},
	{`x > 2`, `2 < x`},
	{`x < 2`},
	{`x > y`},
	{`y < x`},
	{`avg by (a) (x)`, `sum by (a) (x) / count by (a) (x)`},
	{`sum by (a) (x) / count by (a) (y)`},
	{`sum by (a) (x) / on () count by (a) (x)`},
	{`rate(x[5m])`, `increase(x[5m]) / 300`},
	{`increase(x[5m]) / 60`},
	{`x > bool 2`},
	{`x > time() + 1`, `x > 1 + time()`},
	{`scalar(x) * scalar(y)`, `scalar(y) * scalar(x)`},
	{`absent(x > 1)`, `absent(1 < (x))`},
	{`absent(x{a="1"})`, `absent((x{a="1"}))`},
	{`absent(x{a=~"1"})`},
	{`avg without () ({a="1"})`, `sum without () ({a="1"}) / count without () ({a="1"})`},
	{`avg by (__unit__) (x)`},
	{`sum by (__unit__) (x) / count by (__unit__) (x)`},
	{`topk(3, x)`},
	{`topk(4, x)`},
	{`bottomk(3, x)`},
	{`predict_linear(x[1h], 60)`},
	{`predict_linear(x[1h], 120)`},
	{`max_over_time(x[1h:1m])`, `max_over_time(x[1h:])`},
	{`max_over_time(x[1h:2m])`},
	{`max_over_time((time() - x)[10m:1m] offset 1h)`},
	{`max_over_time((time() - x offset 1h)[10m:1m])`},
	{`SELECT count(*) FROM eu.t`},
	{`SELECT count(*) FROM us.t`},
	{`max_over_time(x[1h:1m] offset 1h)`},
	{
		`SELECT a, sum(v) FROM t WHERE ts > now() - INTERVAL '5' MINUTE AND b = 'x' GROUP BY a`,
		`select sum(u.v) AS total, u.a from t u where 'x' = b and (now() - interval '300 seconds' <= ts) group by 2`,
		`SELECT a AS k, sum(v) FROM t WHERE b IN ('x', 'y') AND b <> 'y' AND ts BETWEEN now() - INTERVAL '5 min' AND now() GROUP BY k`,
	},
	{`SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY v) FROM t`, `SELECT approx_percentile_cont(v, .50) FROM t`, `SELECT median(v) FROM t`},
	{`SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY v DESC) FROM t`},
	{`SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY v) FROM t`},
	{`SELECT count(*) FROM t`, `SELECT count(1) FROM t`},
	{
		`SELECT count(*) FROM t WHERE a IN (1, 2) GROUP BY a`, `SELECT count(*) FROM t WHERE a = 2 OR 1 = a GROUP BY a`,
		`SELECT count(*) FROM t WHERE NOT (a NOT IN (1, 2)) GROUP BY a`, `SELECT count(*) FROM t GROUP BY a HAVING a IN (1, 2)`,
	},
	{`SELECT count(*) FROM t WHERE a = 2 OR b = 1 GROUP BY a`},
	{`SELECT count(*) FROM t WHERE a <> 2 OR a <> 1 GROUP BY a`},
	{`SELECT count(*) FROM t WHERE a NOT IN (1, 2) GROUP BY a`, `SELECT count(*) FROM t WHERE NOT (a = 1 OR a = 2) GROUP BY a`},
	{`SELECT count(v) FROM t`},
	{`SELECT count(DISTINCT v) FROM t`, `SELECT approx_distinct(v) FROM t`},
	{`SELECT count(*) FILTER (WHERE v > 1) FROM t`},
	{`SELECT count(*) FROM t WHERE v > 1`},
	{`SELECT count(*) FROM t WHERE 1 > v`},
	{`SELECT count(*) FROM t WHERE v > w`},
	{`SELECT count(*) FROM t GROUP BY lower(a)`, `SELECT lower(a) AS b, count(*) FROM t GROUP BY b`},
	{`SELECT count(*) FROM t GROUP BY a`},
	{`SELECT sum(v), max(v) FROM t`, `SELECT max(v), sum(v) FROM t`},
	{`SELECT sum(v) / max(v) FROM t`},
	{`SELECT max(v) / sum(v) FROM t`},
	{`SELECT a, sum(v) s FROM t GROUP BY a ORDER BY s DESC LIMIT 3`, `SELECT a, sum(v) FROM t GROUP BY a ORDER BY 2 DESC LIMIT 3`},
	{`SELECT a, sum(v) s FROM t GROUP BY a ORDER BY s LIMIT 3`},
}

func TestEqualMeaningsMeetAndNoOthers(t *testing.T) {
	rows := map[[16]byte]int{}
	for i, spellings := range meanings {
		for n, text := range spellings {
			q, err := lowerText(text)
			if err != nil {
				t.Fatalf("%s: %v", text, err)
			}
			if row, seen := rows[q.Expr.ID]; seen && row != i {
				t.Errorf("%s meets %s", text, meanings[row][0])
			} else if !seen && n > 0 {
				t.Errorf("%s does not meet %s", text, spellings[0])
			}
			rows[q.Expr.ID] = i
		}
	}
}

func TestUnsupportedSQLNamesTheConstruct(t *testing.T) {
	for text, want := range map[string]string{
		`SELECT count(*) FROM t JOIN u ON true`:                        "a join",
		`WITH u AS (SELECT 1) SELECT count(*) FROM u`:                  "WITH",
		`SELECT sum(v) OVER () FROM t`:                                 "a window function",
		`SELECT count(*) FROM t WHERE a IN (SELECT 1)`:                 "a subquery",
		`SELECT count(*) FROM t GROUP BY CUBE (a)`:                     "grouping sets",
		`SELECT count(*) FROM t WHERE ts > now() - INTERVAL '1 month'`: "a use of the current time other than a window of fixed length",
		`SELECT sum(CASE WHEN ts > now() THEN 1 END) FROM t`:           "a use of the current time other than a window of fixed length",
		`SELECT a, json_agg(v) FROM t GROUP BY a`:                      "an unknown aggregate, or a column that is neither grouped nor aggregated",
		`SELECT count(*) FROM t GROUP BY a ORDER BY 1 USING > LIMIT 1`: "ORDER BY … USING",
		`SELECT a FROM t`: "a SELECT without aggregation",
		`SELECT count(*) FROM t WHERE ts < now() - INTERVAL '1 hour'`:   "a time window that is empty or has no start",
		`SELECT count(*) FROM t GROUP BY a ORDER BY 1 LIMIT 1 OFFSET 1`: "OFFSET or WITH TIES",
	} {
		if _, err := lowerText(text); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

// FuzzLower checks that lowering is a function of the text, and never panics.
func FuzzLower(f *testing.F) {
	for _, spellings := range meanings {
		f.Add(spellings[len(spellings)-1])
	}
	f.Fuzz(func(t *testing.T, text string) {
		if first, err := lowerText(text); err == nil {
			if second, err := lowerText(text + "\n"); err == nil && first.Expr.ID != second.Expr.ID {
				t.Errorf("%q has two meanings", text)
			}
		}
	})
}
