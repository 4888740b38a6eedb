package shrink

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/planfuzz/planfuzz/internal/generate"
	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

func holding(words ...string) Predicate {
	return func(c Case) (bool, error) {
		for _, word := range words {
			if !slices.ContainsFunc(c.Queries, func(q *pb.Query) bool { return strings.Contains(q.GetText(), word) }) {
				return false, nil
			}
		}
		return true, nil
	}
}

func caseOf(t *testing.T, texts ...string) Case {
	t.Helper()
	w := &pb.Workload{DiscardsRawData: true}
	for _, text := range texts {
		q := &pb.Query{Text: text, Language: pb.Language_LANGUAGE_PROMQL, IntervalMs: 45_000, MaxLatencyMs: 5}
		if strings.HasPrefix(text, "SELECT") {
			q.Language = pb.Language_LANGUAGE_SQL
		}
		w.Queries = append(w.Queries, q)
	}
	parsed, err := workload.Parse(w)
	if err != nil {
		t.Fatal(err)
	}
	return Case{Parsed: parsed}
}

func TestMinimize(t *testing.T) {
	const sql = "SELECT a, b, avg(v) AS m, max(w) FROM t WHERE ts > now() - INTERVAL '7' MINUTE AND c IN (1, 2) AND d <> 'x' GROUP BY a, b HAVING count(*) > 1 ORDER BY 3 LIMIT 50"
	for _, test := range []struct{ from, keep, want string }{
		{`up ; topk(5, avg by (a, b) (irate(x{a="1", b!="2"}[7m] offset 1h))) > 3 ; y`, "irate", `irate(x[5m])`},
		{`topk(5, avg by (a, b) (irate(x{a="1", b!="2"}[7m]))) > 3`, "topk", `topk(10, x)`},
		{`max_over_time((a / b{c=~"d|e"})[1h:1m])`, "c=", `b{c="e"}`},
		{`a ; b + c ; d ; e * f ; g`, "c f", `c ; f`},
		{sql, "HAVING", "SELECT count(*) AS m, count(*) FROM t HAVING count(*) > 1"},
		{sql, "LIMIT", "SELECT count(*) FROM t ORDER BY 1 DESC LIMIT 10"},
		{sql, "avg now()", "SELECT avg(v) FROM t WHERE ts > now() - INTERVAL '5' MINUTE"},
	} {
		got, err := Minimize(caseOf(t, strings.Split(test.from, " ; ")...), holding(strings.Fields(test.keep)...), 2000)
		var texts []string
		for _, q := range got.Queries {
			if texts = append(texts, q.GetText()); q.GetIntervalMs() != 60_000 || q.GetMaxLatencyMs() != 0 || got.GetDiscardsRawData() {
				t.Errorf("%s: its requirements are not plain: %v", test.from, got.Workload)
			}
		}
		if text := strings.Join(texts, " ; "); err != nil || text != test.want {
			t.Errorf("%s, keeping %s:\n got %s, %v\nwant %s", test.from, test.keep, text, err, test.want)
		}
	}
}

func TestResultIsOneMinimal(t *testing.T) {
	g := generate.New(generate.Config{Seed: 9, Features: lang.CommonFeatures, Languages: []pb.Language{pb.Language_LANGUAGE_PROMQL, pb.Language_LANGUAGE_SQL}})
	for n := range 60 {
		generated, err := g.Case(n)
		if err != nil {
			t.Fatal(err)
		}
		last := generated.Workload.Queries[len(generated.Workload.Queries)-1].GetText()
		keeps := holding(last[len(last)/2:][:min(4, len(last)/2)])
		smallest, err := Minimize(Case{Parsed: generated.Workload}, keeps, 2000)
		if kept, _ := keeps(smallest); err != nil || !kept {
			t.Fatalf("case %d: kept %t, error %v", n, kept, err)
		}
		// Starting afresh forgets what was tried, so it takes any step that is left.
		if again, _ := Minimize(smallest, keeps, 2000); again.Workload != smallest.Workload {
			t.Errorf("case %d: %v shrinks further, to %v", n, smallest.Workload, again.Workload)
		}
	}
}

func TestAttemptsAreBounded(t *testing.T) {
	calls := 0
	_, err := Minimize(caseOf(t, "a + b", "c", "d"), func(Case) (bool, error) { calls++; return false, nil }, 3)
	if calls != 3 || !errors.Is(err, ErrAttempts) {
		t.Errorf("%d calls, error %v", calls, err)
	}
}
