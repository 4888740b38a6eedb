package workload

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"go.yaml.in/yaml/v3"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// defaultRuleInterval is Prometheus's default evaluation_interval.
const defaultRuleInterval = time.Minute

// A ruleFile is a Prometheus rule file, a PrometheusRule resource, or a list of
// resources. Prometheus's own reader is not used, because it refuses a whole file
// for one bad rule and would link in the query engine.
type ruleFile struct {
	Groups []ruleGroup
	Spec   struct{ Groups []ruleGroup }
	Items  []ruleFile
}

type ruleGroup struct {
	Interval yaml.Node
	Offset   yaml.Node `yaml:"query_offset"`
	Rules    []*struct{ Expr, Alert, Record yaml.Node }
}

func readRules(doc document) (*draft, error) {
	root, err := doc.asYAML()
	if err != nil {
		return nil, err
	}
	lowerKeys(root)
	var file ruleFile
	if err := root.Decode(&file); err != nil {
		return nil, oneLine(err)
	}
	d := &draft{}
	d.addRules(file)
	return d, nil
}

func lowerKeys(node *yaml.Node) {
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			child.Value = strings.ToLower(child.Value)
		}
		lowerKeys(child)
	}
}

func (d *draft) addRules(file ruleFile) {
	for _, item := range file.Items {
		d.addRules(item)
	}
	for _, group := range append(file.Groups, file.Spec.Groups...) {
		interval, err := group.interval()
		if scalar(&group.Offset) != "" {
			d.notes = append(d.notes, `the field "query_offset" is not modelled`)
		}
		for _, rule := range group.Rules {
			if rule == nil {
				continue
			}
			d.queries = append(d.queries, entry{
				query:   &pb.Query{Text: strings.TrimSpace(scalar(&rule.Expr)), Language: pb.Language_LANGUAGE_PROMQL, IntervalMs: interval},
				place:   fmt.Sprint("line ", cmp.Or(rule.Expr.Line, rule.Alert.Line, rule.Record.Line)),
				problem: err,
			})
		}
	}
}

// interval is in milliseconds. As in Prometheus, zero means the default.
func (g ruleGroup) interval() (uint32, error) {
	parsed, err := model.ParseDuration(cmp.Or(strings.TrimSpace(scalar(&g.Interval)), "0"))
	millis := cmp.Or(time.Duration(parsed), defaultRuleInterval).Milliseconds()
	if err != nil || millis > math.MaxUint32 {
		return 0, fmt.Errorf("its group's interval %q, on line %d, is not a duration of at most 49 days", scalar(&g.Interval), g.Interval.Line)
	}
	return uint32(millis), nil
}

func scalar(node *yaml.Node) (text string) {
	_ = node.Decode(&text) // null, a missing value and a list all leave it empty
	return text
}
