package promql

import (
	"slices"
	"strings"
	"testing"

	"github.com/planfuzz/planfuzz/internal/lang"
)

func TestRewritesThatRoundDifferentlyStayOutOfSteps(t *testing.T) {
	for text, want := range map[string]bool{
		`avg(x) / 2`:                           true,
		`avg(x > 1)`:                           true,
		`rate(x[5m]) + (y > 1)`:                true,
		`avg(x) > avg(x)`:                      false,
		`sum(rate(x[5m])) == bool y`:           false,
		`max_over_time(avg(x)[5m:])`:           true,
		`rate(avg(x)[5m:])`:                    false,
		`histogram_quantile(0.9, rate(x[5m]))`: false,
		`avg by (__unit__) (x)`:                false,
		`ceil(avg(x))`:                         false,
		`count_values("v", rate(x[5m]))`:       false,
	} {
		q := mustParse(t, text)
		got := slices.ContainsFunc(q.Rewrites(), func(r lang.Rewrite) bool { return r.Name != "a comparison turned round" })
		if got != want {
			t.Errorf("%s has the rewrites %v", text, q.Rewrites())
		}
	}
}

func mustParse(t *testing.T, text string) lang.Query {
	t.Helper()
	q, err := Language{}.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return q
}

func TestEditsAreSplicedWhole(t *testing.T) {
	for text, want := range map[string]string{
		`x * on (a) group_left rate(y[5m])`:    `x * on (a) group_left () (increase(y[5m]) / 300)`,
		`x > on (a) GROUP_RIGHT y + z`:         `x > on (a) GROUP_RIGHT () (y) + z`,
		`x or(y)*z`:                            `x or z * (y)`,
		`x*(y)or z`:                            `(y) * x or z`,
		`2 * x{b="", a=""} offset (1m)`:        `x{b="", a=""} offset 1m * 2`,
		`rate(x[5m] smoothed)`:                 `(increase(x[5m] smoothed) / 300)`,
		`avg by ("inf") (x)`:                   `(sum by ("inf") (x) / count by ("inf") (x))`,
		"sum( # why\n  x{b=\"#\", a=\"1\"}\n)": `SUM(x{b="#", a="1"})`,
	} {
		q := mustParse(t, text)
		if all := slices.Concat(q.Respellings(), q.Rewrites()); !slices.ContainsFunc(all, func(r lang.Rewrite) bool { return r.Text == want }) {
			t.Errorf("%s lacks %s among %v", text, want, all)
		}
	}
}

func TestWhatNoEditWouldKeepIsNoSite(t *testing.T) {
	for text, want := range map[string][]string{
		`absent(x{a="1", a!="2"})`:          nil,
		`absent(sum(x))`:                    {`sum(x)`},
		`info(x, {__name__="target_info"})`: {`x`},
		`topk(1e10, x)`:                     {`x`},
		`{__name__="", __name__="x"}`:       nil,
	} {
		var got []string
		for _, site := range mustParse(t, text).Sites() {
			got = append(got, site.Alone())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s has the sites %q", text, got)
		}
	}
}

func TestALongQueryGetsFewRewrites(t *testing.T) {
	q := mustParse(t, strings.Repeat(`rate(x{a="1"}[5m]) + `, 500)+"y")
	if n := len(q.Rewrites()); n != 2*maxPlaces {
		t.Errorf("it has %d", n)
	}
}

func TestRenamingKeepsTheOrderOfMatchers(t *testing.T) {
	to := lang.Renaming{Sources: map[string]string{"x": "y"}, Labels: map[string]string{"a": "c"}}
	if got, _ := mustParse(t, `rate(x{a="1", b="2"}[5m] offset 1m)`).Rename(to); got != `rate(y{c="1", b="2"}[5m] offset 1m)` {
		t.Error(got)
	}
}
