package shrink

import (
	"slices"
	"testing"

	"github.com/planfuzz/planfuzz/internal/lang"
)

func TestQueriesThatMustStayAlikeShrinkTogether(t *testing.T) {
	filters := func(c Case, i int) []lang.Filter { return c.Trees[i].Sites()[0].Filters }
	for _, test := range []struct {
		from, want []string
		keeps      func(Case) bool
	}{
		{
			[]string{`sum(rate(x[1h]))`, `sum(rate(x[1h]))`}, []string{`x`, `x`},
			func(c Case) bool { return c.Queries[0].GetText() == c.Queries[1].GetText() },
		},
		{
			[]string{`x{a="1"}`, `x{a="1", b="2"}`}, []string{`x`, `x{b="2"}`},
			func(c Case) bool {
				wide, narrow := filters(c, 0), filters(c, 1)
				return len(narrow) == len(wide)+1 && (len(wide) == 0 && narrow[0].Label == "b" || len(wide) == 1)
			},
		},
	} {
		got, err := Minimize(caseOf(t, test.from...), func(c Case) (bool, error) { return len(c.Queries) == 2 && test.keeps(c), nil }, 2000)
		if texts := []string{got.Queries[0].GetText(), got.Queries[1].GetText()}; err != nil || !slices.Equal(texts, test.want) {
			t.Errorf("%q shrinks to %q, %v; want %q", test.from, texts, err, test.want)
		}
	}
}
