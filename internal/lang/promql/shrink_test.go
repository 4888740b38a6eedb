package promql

import (
	"slices"
	"testing"
)

func TestSimpler(t *testing.T) {
	for text, want := range map[string]string{
		`rate(x{c="1", b="2", a="3"}[5m] offset 1h)`:     `x{c="1", b="2", a="3"} offset 1h`,
		`x{c="1", b="2", a="3"}`:                         `x{c="1", a="3"}`,
		`{__name__=~"x|y", a="1"}`:                       `{__name__=~"x|y"}`,
		`x{a!~"b.*"}`:                                    `x{a="b"}`,
		`rate(x[5m]) / rate(x[5m])`:                      `x / x`,
		`x and on (a) y`:                                 `x + y`,
		`x{a="1"} / on (b) group_left () sum by (b) (y)`: `x{a="1"} or y`,
	} {
		q, err := Language{}.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Contains(q.Simpler(), want) {
			t.Errorf("%s does not shrink to %s, but to %q", text, want, q.Simpler())
		}
	}
}
