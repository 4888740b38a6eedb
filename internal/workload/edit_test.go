package workload

import (
	"testing"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/testenv"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// checkEdits spells every edit of every site of a query. Each must parse, and an
// edit that changes nothing must keep the query's structure.
func checkEdits(t *testing.T, language lang.Language, text string) {
	t.Helper()
	q, err := language.Parse(text)
	if err != nil {
		return
	}
	parses := func(what, edited string) lang.Query {
		t.Helper()
		tree, err := language.Parse(edited)
		if err != nil {
			t.Fatalf("%s of %q gives %q: %v", what, text, edited, err)
		}
		return tree
	}
	for _, site := range q.Sites() {
		if same := parses("no edit", site.InPlace()); len(same.Sites()) != len(q.Sites()) {
			t.Fatalf("%q has %d sites, and %q has %d", text, len(q.Sites()), site.InPlace(), len(same.Sites()))
		}
		edits := []lang.Site{site, site.ToggleKey("new key"), site.Select(lang.Filter{Label: "select", Values: []string{`a'"\|`, ""}})}
		for _, key := range site.Keys {
			edits = append(edits, site.ToggleKey(key))
		}
		for i := range site.Filters {
			edits = append(edits, site.WithoutFilter(i))
		}
		for _, edit := range edits {
			parses("an edit alone", edit.Alone())
			parses("an edit in place", edit.InPlace())
		}
	}
	if wrapped, ok := q.Wrap(pb.Operator_OPERATOR_TOP_K, 3); ok {
		parses("a top-k", wrapped)
	}
	to := lang.Renaming{Sources: map[string]string{}, Labels: map[string]string{}}
	for _, read := range q.Reads() {
		to.Sources[read.Source] = "new_" + read.Source
		for _, m := range read.Labels {
			to.Labels[m.Label] = "new_" + m.Label
		}
	}
	if renamed, ok := q.Rename(to); ok && len(parses("renaming", renamed).Sites()) != len(q.Sites()) {
		t.Fatalf("renaming %q to %q changes its sites", text, renamed)
	}
	for _, r := range append(q.Respellings(), q.Rewrites()...) {
		parses(r.Name, r.Text)
	}
	q.Simpler()
	q.Skeleton()
}

func TestEditsOfRealQueries(t *testing.T) {
	input, err := Read([]string{testenv.Corpus(t)}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, q := range input.Workloads[0].Queries {
		checkEdits(t, Language(q.GetLanguage()), q.GetText())
	}
}

func FuzzPromQLEdits(f *testing.F) {
	for _, text := range []string{
		`sum(rate(x{a=~"b|c"}[5m] @ 100 offset -1m)) by (a) / on (a) group_left (b) (topk(3, y) > bool 1)`,
		`histogram_quantile((0.9), sum without (a) ((rate(({"utf8.name", "é"="1"}[1m])))))`,
		"(sum(x) # comment\n) or -predict_linear({__name__=\"inf\"}[1h], 2 * 3) ^ max_over_time(x[1h:1m])",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { checkEdits(t, Language(pb.Language_LANGUAGE_PROMQL), text) })
}

func FuzzSQLEdits(f *testing.F) {
	for _, text := range []string{
		`SELECT a AS "from", pg_catalog.sum(v) / count(*) r, CASE WHEN b AND c THEN 1 END FROM s.t x WHERE (d = 1 AND e IS DISTINCT FROM 2) AND f BETWEEN 1 AND 2 GROUP BY 1, b, c HAVING max(v) > 1 ORDER BY 2 DESC, a LIMIT 5;`,
		"WITH w AS (SELECT a, percentile_cont(0.5) WITHIN GROUP (ORDER BY v) -- comment\n FROM t WHERE ts > now() - INTERVAL '1' DAY GROUP BY a) SELECT * FROM w JOIN (SELECT count(DISTINCT a) FROM t) u ON true",
		`(SELECT min(v) FROM t) UNION SELECT max(v) FROM t WHERE a IN ('x', 'y') ORDER BY 1 FETCH FIRST 3 ROWS ONLY`,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) { checkEdits(t, Language(pb.Language_LANGUAGE_SQL), text) })
}
