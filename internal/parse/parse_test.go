package parse

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestAgo(t *testing.T) {
	const notRead = -1
	for text, want := range map[string]time.Duration{
		`now()`:                                   0,
		`now() - INTERVAL '5' MINUTE`:             5 * time.Minute,
		`NOW() - interval '5 Minutes'`:            5 * time.Minute,
		`CURRENT_TIMESTAMP - INTERVAL '2' DAY`:    48 * time.Hour,
		`now() - INTERVAL '3' HOUR`:               3 * time.Hour,
		`now() - INTERVAL '90' SECOND`:            90 * time.Second,
		`now() - '1h 30min'::interval`:            90 * time.Minute,
		`now() - INTERVAL '1.5 hours'`:            90 * time.Minute,
		`now() - INTERVAL '1 month'`:              notRead,
		`now() - INTERVAL '1' MONTH`:              notRead,
		`now() - INTERVAL '90 seconds' MINUTE`:    notRead,
		`now() - INTERVAL '-5 minutes'`:           notRead,
		`now() - INTERVAL '99999999999999 weeks'`: notRead,
		`now() + INTERVAL '5 minutes'`:            notRead,
	} {
		stmt, err := SQL("SELECT " + text)
		if err != nil {
			t.Fatal(err)
		}
		got, ok := Ago(stmt.GetTargetList()[0].GetResTarget().GetVal())
		if ok != (want != notRead) || ok && got != want {
			t.Errorf("%s: got %s, %t", text, got, ok)
		}
	}
}

func TestDurationArithmeticIsWorkedOut(t *testing.T) {
	for text, want := range map[string]string{
		`rate(x[2*5m])`:                          `rate(x[10m])`,
		`x offset -(1m+30s)`:                     `x offset -1m30s`,
		`rate(x[1h/4] offset (2*1m))`:            `rate(x[15m] offset 2m)`,
		`max_over_time(x[max_of(1m,2m):(1m/2)])`: `max_over_time(x[2m:30s])`,
	} {
		if tree, err := PromQL(text); err != nil || tree.String() != want {
			t.Errorf("%s: got %v, %v", text, tree, err)
		}
	}
	for _, text := range []string{`rate(x[step()])`, `rate(x[1m-1m])`, `rate(x[100.0004])`, `x offset 0.0001`} {
		if _, err := PromQL(text); err == nil {
			t.Errorf("%s has no fixed, positive range in whole milliseconds", text)
		}
	}
}

func TestLimits(t *testing.T) {
	promql := func(text string) error { _, err := PromQL(text); return err }
	sql := func(text string) error { _, err := SQL("SELECT " + text); return err }
	for _, parse := range []func(string) error{promql, sql} {
		if err := parse(strings.Repeat("x+", MaxOperators-2) + "x"); err != nil {
			t.Errorf("just under the limit: %v", err)
		}
		for _, text := range []string{
			strings.Repeat("x+", 100_000) + "x",
			strings.Repeat("(", 100_000) + "x" + strings.Repeat(")", 100_000),
			strings.Repeat("x", MaxQueryBytes+1),
		} {
			if err := parse(text); err == nil || !strings.Contains(err.Error(), "limit") {
				t.Errorf("%.20s…: got %v", text, err)
			}
		}
	}
}

func TestOnlyListsOfValuesMayBeLong(t *testing.T) {
	for form, accepted := range map[string]bool{
		"SELECT a IN (%s)": true, "SELECT ARRAY[%s]": true,
		"SELECT %s": false, "SELECT a IN (1) FROM %s": false, "SELECT a IN (SELECT %s)": false,
	} {
		if _, err := SQL(fmt.Sprintf(form, strings.Repeat("a, ", 2*MaxOperators)+"a")); (err == nil) != accepted {
			t.Errorf("%s: got %v", form, err)
		}
	}
}

func TestSQLIsOneSelect(t *testing.T) {
	for _, text := range []string{"", "SELECT 1; SELECT 2", "DROP TABLE t", "SELECT 1\x00; DROP TABLE t"} {
		if _, err := SQL(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
