package postgres

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// An explanation is what EXPLAIN (FORMAT JSON) says of one query.
type explanation struct {
	Plan        node
	ExecutionMs float64 `json:"Execution Time"`
}

type node struct {
	Type      string `json:"Node Type"`
	Strategy  string
	Command   string
	JoinType  string `json:"Join Type"`
	Direction string `json:"Scan Direction"`
	Subplan   string `json:"Subplan Name"`
	Relation  string `json:"Relation Name"`
	CTE       string `json:"CTE Name"`
	Alias     string
	Index     string `json:"Index Name"`
	Disabled  bool
	Startup   float64 `json:"Startup Cost"`
	Total     float64 `json:"Total Cost"`
	Rows      float64 `json:"Plan Rows"`
	Plans     []node

	IndexCond     string   `json:"Index Cond"`
	RecheckCond   string   `json:"Recheck Cond"`
	HashCond      string   `json:"Hash Cond"`
	MergeCond     string   `json:"Merge Cond"`
	JoinFilter    string   `json:"Join Filter"`
	OneTimeFilter string   `json:"One-Time Filter"`
	RunCondition  string   `json:"Run Condition"`
	CacheKey      string   `json:"Cache Key"`
	SortKey       []string `json:"Sort Key"`
	GroupKey      []string `json:"Group Key"`
	GroupingSets  []struct {
		Hashed [][]string `json:"Hash Keys"`
		Sorted [][]string `json:"Group Keys"`
	} `json:"Grouping Sets"`
	Window string
	Filter string

	// With ANALYZE and BUFFERS. Buffers include those of the nodes below.
	ActualRows  float64 `json:"Actual Rows"`
	SharedHit   float64 `json:"Shared Hit Blocks"`
	SharedRead  float64 `json:"Shared Read Blocks"`
	TempRead    float64 `json:"Temp Read Blocks"`
	TempWritten float64 `json:"Temp Written Blocks"`
}

func parseExplanation(text []byte) (*explanation, error) {
	var only [1]explanation
	if err := json.Unmarshal(text, &only); err != nil {
		return nil, fmt.Errorf("reading EXPLAIN's JSON: %w", err)
	}
	return &only[0], nil
}

// readJSON reads the whole of one query's plan.
func (e *estimate) readJSON(text []byte) error {
	x, err := parseExplanation(text)
	if err != nil {
		return err
	}
	e.cost += x.Plan.Total
	e.plan.Roots = append(e.plan.Roots, e.add(&x.Plan, x.Plan.Total, map[string]uint32{}))
	return nil
}

// add adds n after the nodes below it, and returns its index. Their own costs add up to
// share. That is less than n's total under a node, such as a Limit, that stops early.
// A node that runs its input many times has the cost of all runs but the first.
func (e *estimate) add(n *node, share float64, subplans map[string]uint32) uint32 {
	e.disabled = e.disabled || n.Disabled || e.disableCosts && n.Startup >= disableCost
	below := 0.0
	for _, child := range n.Plans {
		below += child.Total
	}
	scale := share / max(n.Total, below, math.SmallestNonzeroFloat64)
	added := &pb.PlanNode{Operator: n.operator(), Detail: n.detail(), Cost: max(0, share-below*scale)}
	for _, child := range n.Plans {
		index := e.add(&child, child.Total*scale, subplans)
		subplans[child.Subplan] = index
		added.Inputs = append(added.Inputs, index)
	}
	if cte, ok := subplans["CTE "+n.CTE]; ok && !slices.Contains(added.Inputs, cte) {
		added.Inputs = append(added.Inputs, cte)
	}
	e.plan.Nodes = append(e.plan.Nodes, added)
	return uint32(len(e.plan.Nodes) - 1)
}

// operator is the node's name in EXPLAIN's text, which is the one that people know.
func (n *node) operator() string {
	switch {
	case n.Type == "Aggregate":
		return map[string]string{"Sorted": "Group", "Hashed": "Hash", "Mixed": "Mixed"}[n.Strategy] + n.Type
	case n.Type == "SetOp":
		return map[string]string{"Hashed": "Hash"}[n.Strategy] + n.Type + " " + n.Command
	case n.JoinType != "" && n.JoinType != "Inner":
		return strings.TrimSuffix(n.Type, " Join") + " " + n.JoinType + " Join"
	case n.Direction == "Backward":
		return n.Type + " Backward"
	}
	return n.Type
}

func (n *node) detail() string {
	var parts []string
	add := func(label, value string) {
		if value != "" {
			parts = append(parts, label+value)
		}
	}
	add("", n.Subplan)
	if source := cmp.Or(n.Relation, n.CTE, n.Alias); source == n.Alias {
		add("on ", source)
	} else {
		add("on ", source+" "+n.Alias)
	}
	add("using ", n.Index)
	add("cond ", cmp.Or(n.IndexCond, n.RecheckCond, n.HashCond, n.MergeCond, n.RunCondition))
	add("by ", strings.Join(slices.Concat(n.SortKey, n.GroupKey), ", "))
	for _, sets := range n.GroupingSets {
		for _, keys := range slices.Concat(sets.Hashed, sets.Sorted) {
			add("by ", "("+strings.Join(keys, ", ")+")")
		}
	}
	add("window ", n.Window)
	add("cache key ", n.CacheKey)
	add("only if ", n.OneTimeFilter)
	add("join filter ", n.JoinFilter)
	add("filter ", n.Filter)
	return strings.Join(append(parts, fmt.Sprintf("rows %.0f", n.Rows)), "; ")
}
