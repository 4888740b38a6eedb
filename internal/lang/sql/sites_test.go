package sql

import "testing"

func TestASiteKnowsItsKeys(t *testing.T) {
	const noSite = ""
	for text, want := range map[string]string{
		"SELECT a AS k, count(*) FROM t GROUP BY k":                  "SELECT a, count(*) FROM t GROUP BY a",
		"SELECT f(a) AS a, count(*) FROM t GROUP BY a":               "SELECT a, count(*) FROM t GROUP BY a",
		"SELECT f(a) AS x, g(a) AS y, count(*) FROM t GROUP BY x, 2": "SELECT f(a), g(a), count(*) FROM t GROUP BY f(a), g(a)",
		"SELECT a AS b, count(*) FROM t GROUP BY a, b":               noSite,
		"SELECT f(a) AS b, count(*) FROM t GROUP BY f(a), b":         noSite,
		"SELECT 'all' AS label, a, count(*) FROM t GROUP BY 1, 2":    noSite,
	} {
		q, err := Language{}.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		got := noSite
		for _, site := range q.Sites() {
			got = site.Alone()
		}
		if got != want {
			t.Errorf("%s\ngives %s\nwant  %s", text, got, want)
		}
	}
}
