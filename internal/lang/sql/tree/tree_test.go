package tree

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/planfuzz/planfuzz/internal/parse"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// statements has every clause and every kind of expression, with some that have no node.
var statements = []string{
	`SELECT a, t.b AS "B c", -1, 1.5, 'it''s', NULL, true, B'1', $1, t.* FROM t`,
	`SELECT DISTINCT ON (a) a - -b * (c + 1), NOT (a AND b OR c) FROM t ORDER BY a DESC NULLS LAST, b USING < LIMIT 3 OFFSET 2`,
	`SELECT CASE WHEN a > 1 THEN f(b) ELSE (SELECT 1) END, (a + 1)::text, ARRAY[a, 2], ARRAY(SELECT 1), (a, b) IN (SELECT 1, 2), nullif(a, 1) FROM t`,
	`SELECT extract(year FROM a), a AT TIME ZONE 'utc', a LIKE 'x%', a NOT BETWEEN 1 AND 2, a = ANY (b), (a IS NULL) IS NOT TRUE, (a).b[1], s.t.c FROM s.t`,
	`SELECT count(*), count(DISTINCT a) FILTER (WHERE b), array_agg(a ORDER BY b), percentile_cont(0.5) WITHIN GROUP (ORDER BY a), "left"(a, 1) FROM t HAVING count(*) > 1`,
	`SELECT sum(a) OVER (PARTITION BY b ORDER BY c ROWS BETWEEN 1 PRECEDING AND CURRENT ROW), rank() OVER w, max(a) OVER (w ROWS 1 PRECEDING) FROM t WINDOW w AS (ORDER BY a)`,
	`SELECT a, grouping(a) FROM t GROUP BY GROUPING SETS ((a, b), c, ()), ROLLUP (a), CUBE (b, (a, c))`,
	`SELECT 1 FROM a, b LEFT JOIN (c JOIN d USING (x)) ON b.x = c.x CROSS JOIN e FULL JOIN f ON true, LATERAL (SELECT a.x) g (y), generate_series(1, 2) h, ONLY i, (j NATURAL JOIN k)`,
	`SELECT 1 FROM t TABLESAMPLE system(1) WHERE a NOT IN (1, 2) AND b NOT IN (SELECT 1) AND c > ALL (SELECT 1) AND NOT EXISTS (SELECT) AND a IS DISTINCT FROM b FOR UPDATE`,
	`WITH RECURSIVE w (n) AS MATERIALIZED (VALUES (1) UNION ALL SELECT n FROM w), v AS (SELECT 1) SELECT * FROM w`,
	`(SELECT 1 LIMIT 1) UNION SELECT 2 INTERSECT ALL SELECT 3 EXCEPT (SELECT 4 EXCEPT SELECT 5) ORDER BY 1`,
	`SELECT a FROM t ORDER BY a FETCH FIRST 1 ROWS WITH TIES`,
	`SELECT 1, 2 UNION (VALUES (1, 2) UNION SELECT (f(a))[1], (ARRAY(SELECT 1))[1] FROM d.s.t)`,
}

func read(t testing.TB, text string) *Query {
	t.Helper()
	stmt, err := parse.SQL(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	q := Read(stmt)
	if q == nil {
		t.Fatalf("%s was not read", text)
	}
	return q
}

// canonical is how PostgreSQL itself prints a statement.
func canonical(t *testing.T, text string) string {
	t.Helper()
	stmt, err := parse.SQL(text)
	if err == nil {
		text, err = parse.PrintSQL(stmt)
	}
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return text
}

func TestPrintingKeepsTheStatement(t *testing.T) {
	for _, text := range statements {
		if got, want := canonical(t, read(t, text).String()), canonical(t, text); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

// shrunk takes the first smaller statement that still has all of some words, until there is none.
func shrunk(t *testing.T, text string, words ...string) string {
	for {
		smaller := Simpler(read(t, text))
		i := slices.IndexFunc(smaller, func(q *Query) bool {
			_, err := parse.SQL(q.String())
			return err == nil && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(q.String(), word) })
		})
		if i < 0 {
			return strings.Join(strings.Fields(text), " ")
		}
		text = smaller[i].String()
	}
}

func TestAnyStatementShrinks(t *testing.T) {
	for _, test := range []struct {
		statement int
		words     []string
		want      string
	}{
		{2, []string{"f(b)"}, "SELECT f(b)"},
		{4, []string{"WITHIN"}, "SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY a) FROM t"},
		{5, []string{"PARTITION"}, "SELECT sum(a) OVER (PARTITION BY b) FROM t"},
		{6, []string{"CUBE (b"}, "SELECT count(*) FROM t GROUP BY CUBE (b)"},
		{7, []string{"LATERAL"}, "SELECT 1 FROM LATERAL ( SELECT a.x) g (y)"},
		{8, []string{"ALL"}, "SELECT 1 FROM t TABLESAMPLE system(1) WHERE c > ALL ( SELECT 1)"},
		{9, []string{"VALUES"}, "VALUES (1)"},
		{10, []string{"INTERSECT"}, "SELECT 2 INTERSECT ALL SELECT 3"},
	} {
		if got := shrunk(t, statements[test.statement], test.words...); got != test.want {
			t.Errorf("keeping %q gives %s, want %s", test.words, got, test.want)
		}
	}
}

func TestALongListShrinksByHalves(t *testing.T) {
	text := "SELECT a FROM t WHERE a IN (" + strings.Repeat("1, ", 20_000) + "7, 2)"
	if n := len(Simpler(read(t, text))); n > 10 {
		t.Fatalf("there are %d cuts", n)
	}
	if got, want := shrunk(t, text, "7"), "SELECT a FROM t WHERE a = 7"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestShrinkingMakesNoProduct(t *testing.T) {
	for _, q := range Simpler(read(t, "SELECT a.x, c.x FROM a JOIN b ON b.x = a.x AND b.y > 1 JOIN c ON c.y = b.y")) {
		for _, item := range q.From[1:] {
			if !slices.ContainsFunc(item.On, func(e *Expr) bool { return e.Is(Infix, "=") }) {
				t.Errorf("%s", q)
			}
		}
	}
}

func TestHasOneAnswer(t *testing.T) {
	for text, want := range map[string]bool{
		"SELECT a, sum(b) AS s FROM t GROUP BY a ORDER BY s, 1 LIMIT 3": true,
		"SELECT rank() OVER (ORDER BY a), now() FROM t":                 true,
		"SELECT a, b FROM t ORDER BY a LIMIT 3":                         false,
		"SELECT * FROM (SELECT * FROM t ORDER BY a OFFSET 1) d":         false,
		"SELECT round(a) AS a, a AS b FROM t ORDER BY a LIMIT 3":        false,
		"SELECT DISTINCT ON (a) a, b FROM t":                            false,
		"SELECT row_number() OVER (ORDER BY a) FROM t":                  false,
		"SELECT sum(a) OVER (ORDER BY b ROWS 1 PRECEDING) FROM t":       false,
		"SELECT a FROM t WHERE CASE WHEN random() < 0.5 THEN true END":  false,
		"SELECT approx_distinct(a) FROM t":                              false,
		"SELECT string_agg(a, ',') FROM t":                              false,
		"SELECT ARRAY(SELECT a FROM t)":                                 false,
		"SELECT a FROM t TABLESAMPLE system(1)":                         false,
	} {
		if got := read(t, text).HasOneAnswer(); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}

func tables() []*pb.Source {
	columns := []*pb.Column{{Name: "a"}, {Name: "b"}}
	return []*pb.Source{{Name: "t", Columns: columns}, {Name: "u", Columns: columns[:1]}}
}

func TestBind(t *testing.T) {
	const refused = ""
	for text, want := range map[string]string{
		"SELECT * FROM t, u":                                 "SELECT t.a, t.b, u.a AS a2 FROM t CROSS JOIN u",
		"SELECT b AS a FROM t GROUP BY a, 1 ORDER BY a":      "SELECT t.b AS a FROM t GROUP BY t.a, t.b ORDER BY t.b",
		"SELECT a FROM t WHERE a IN (SELECT a + b FROM u t)": "SELECT t.a FROM t WHERE t.a IN ( SELECT t2.a + t.b AS value FROM u t2)",
		"SELECT a FROM t UNION SELECT b FROM t ORDER BY a":   "SELECT t.a FROM t UNION SELECT t2.b FROM t t2 ORDER BY 1",
		"WITH t (c) AS (SELECT a FROM s.t) SELECT c FROM t":  "WITH t2 AS ( SELECT t.a FROM t) SELECT t2.a AS c FROM t2",
		"SELECT * FROM t LEFT JOIN u USING (a)":              "SELECT t.a, t.b FROM t LEFT JOIN u ON t.a = u.a",
		"SELECT s.t.a FROM s.t":                              "SELECT t.a FROM t",
		"SELECT c FROM t":                                    refused,
		"SELECT a FROM v":                                    refused,
		"SELECT a FROM t WHERE random() < 0.5":               refused,
		"SELECT (SELECT max(b) FROM u) FROM t":               refused,
		"SELECT 1 FROM t RIGHT JOIN u ON true":               refused,
		"SELECT 1 FROM t, (SELECT t.a) d":                    refused,
		"SELECT 1 FROM t JOIN u USING (b)":                   refused,
		"SELECT 1 FROM t x (c)":                              refused,
		"SELECT 2 AS x FROM t GROUP BY x":                    refused,
	} {
		got := refused
		if bound, _ := Bind(read(t, text), tables()); bound != nil {
			got = strings.Join(strings.Fields(bound.String()), " ")
		}
		if got != want {
			t.Errorf("%s\ngives %s\nwant  %s", text, got, want)
		}
	}
}

func TestBindRefusesWhatDoublesAtEachLevel(t *testing.T) {
	for _, level := range []string{"SELECT *, * FROM (%s) d", "SELECT (%s) FROM t GROUP BY 1"} {
		text := "SELECT a FROM t"
		for range 50 {
			text = fmt.Sprintf(level, text)
		}
		if bound, _ := Bind(read(t, text), tables()); bound != nil {
			t.Errorf("%s was bound", level)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range statements {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		stmt, err := parse.SQL(text)
		if err != nil {
			return
		}
		if q := Read(stmt); q != nil {
			Bind(q, tables())
			q.HasOneAnswer()
			for _, smaller := range Simpler(q) {
				_ = smaller.String()
			}
			if _, err := parse.SQL(q.String()); err != nil && canParse(parse.PrintSQL(stmt)) {
				t.Errorf("%s is printed as %s: %v", text, q, err)
			}
		}
	})
}

// canParse is false where PostgreSQL's own printer fails.
func canParse(text string, err error) bool {
	if err == nil {
		_, err = parse.SQL(text)
	}
	return err == nil
}
