package workload

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/common/model"

	"github.com/planfuzz/planfuzz/internal/workload/document"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Prometheus's own reader of rules is not used, because it refuses a whole file for
// one bad rule and would link in the query engine.

func isRuleFile(v document.Value) bool {
	return v.Get("groups").Kind == document.List && slices.ContainsFunc(itemsOf(v, "groups"), func(group document.Value) bool { return group.Has("rules") })
}

// isRuleGroup finds a group by itself, as the rulers of Mimir and Cortex keep one.
func isRuleGroup(v document.Value) bool {
	return slices.ContainsFunc(v.Get("rules").Items, func(rule document.Value) bool { return rule.Has("expr") })
}

func (d *draft) readRuleFile(file document.Value) error {
	for _, group := range itemsOf(file, "groups") {
		if err := d.readRuleGroup(group); err != nil {
			return err
		}
	}
	return nil
}

// itemsOf joins the lists of a key that is repeated, as in files that cat has joined.
func itemsOf(v document.Value, key string) (items []document.Value) {
	for _, list := range v.All(key) {
		items = append(items, list.Items...)
	}
	return items
}

func (d *draft) readRuleGroup(group document.Value) error {
	rules := group.Get("rules")
	if rules.Kind != document.List && rules.Kind != document.Null {
		d.queries = append(d.queries, entry{place: lineOf(rules.Line), problem: errors.New("a group's rules must be a list")})
		return nil
	}
	d.notes.addIf(rules.Kind == document.Null, "a group with no rules is passed over", d.path+" "+lineOf(group.Line))
	interval, badInterval := groupDuration(group, "interval")
	offset, badOffset := groupDuration(group, "query_offset")
	problem := cmp.Or(badInterval, badOffset)
	if kind := group.Word("type"); kind != "" && kind != "prometheus" { // vmalert has others
		problem = fmt.Errorf("its group's type is %.80q, not prometheus", kind)
	}
	interval = d.intervalOr(interval, "a rule group with no interval") // as in Prometheus, zero means the default
	for _, rule := range itemsOf(group, "rules") {
		for _, expr := range ruleQueries(rule) {
			q := d.addQuery(pb.Language_LANGUAGE_PROMQL, expr.Word(), lineOf(cmp.Or(expr.Line, rule.Line)), interval, problem)
			q.PhaseMs = millis((interval - offset%interval) % interval) // it asks about that much earlier
		}
	}
	return nil
}

// ruleQueries returns a rule's expr, which Prometheus's API calls its query. One of
// Grafana's own alerts has several.
func ruleQueries(rule document.Value) (exprs []document.Value) {
	for _, query := range rule.Get("data").Items {
		if query.Has("model", "expr") {
			exprs = append(exprs, query.Get("model", "expr"))
		}
	}
	switch {
	case rule.Kind == document.Null || rule.Has("data"):
		return exprs
	case rule.Has("query") && !rule.Has("expr"):
		return []document.Value{rule.Get("query")}
	case rule.Has("expr"):
		return rule.All("expr") // several, if a rule lacks its dash
	default:
		return []document.Value{{}}
	}
}

// groupDuration takes a bare number for seconds, which is how the API gives it.
func groupDuration(group document.Value, key string) (time.Duration, error) {
	text := cmp.Or(group.Word(key), "0")
	if seconds, err := strconv.ParseFloat(text, 64); err == nil {
		text = fmt.Sprintf("%.0fms", seconds*1000)
	}
	parsed, err := model.ParseDuration(text)
	if err != nil || time.Duration(parsed).Milliseconds() > math.MaxUint32 {
		return 0, fmt.Errorf("its group's %s %.80q, on line %d, is not a duration of at most 49 days", key, group.Word(key), group.Get(key).Line)
	}
	return time.Duration(parsed), nil
}
