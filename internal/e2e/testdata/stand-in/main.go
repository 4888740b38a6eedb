// Stand-in takes the arguments of ASAPPlanner's two programs, and prints a cost
// where they do. It charges each distinct query for the rows of the sources that it
// names. -fault plants a fault; the last three strike on the word "poison".
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

var (
	fault    = flag.String("fault", "", "order, name, constant, crash, hang or garbage")
	pids     = flag.String("pids", "", "a folder in which to name the processes of a hang")
	path     = flag.String("workload", "", "")
	out      = flag.String("out", "", "stage_pipeline only")
	enforce  = flag.Bool("enforce-accuracy-guarantees", false, "stage_pipeline only")
	runUntil = flag.String("run-until", "", "asap_planner only")
	format   = flag.String("format", "", "asap_planner only")
)

type workload struct {
	Queries struct {
		Language  json.RawMessage
		Repeating []struct {
			Query        string
			Demand       json.RawMessage
			Requirements struct {
				MaxLatency float64 `json:"max_latency_ms"`
			}
		} `json:"repeating_queries"`
	} `json:"query_workload"`
	Data struct {
		Arrival struct {
			Ingesting struct {
				Rate float64 `json:"rows_per_second"`
			}
		}
		Sources map[string]struct {
			Series float64 `json:"series_count"`
			Held   float64 `json:"rows_held"`
		}
	} `json:"data_workload"`
}

func main() {
	tables := map[string]int{}
	for _, name := range []string{"table", "sql-catalog-table"} {
		flag.Func(name, "", func(text string) error {
			tables[name]++
			return json.Unmarshal([]byte(text), &struct{ Name string }{})
		})
	}
	flag.Parse()
	var w workload
	text, _ := os.ReadFile(*path)
	_ = json.Unmarshal(text, &w) // an arrival may be a string
	switch own := map[bool]string{true: "table", false: "sql-catalog-table"}[*out != ""]; {
	case len(w.Queries.Repeating) == 0, flag.NArg() > 0:
		exit(64, "no workload")
	case *out == "" && (*runUntil != "stage3" || *format != "json" || *enforce):
		exit(64, "these are not the flags of asap_planner")
	case strings.Contains(string(w.Queries.Language), "sql") && tables[own] == 0:
		exit(64, "no tables")
	}
	cost, feasible := w.cost()
	switch {
	case *out == "" && !feasible:
		exit(1, "error: no plan for "+*path)
	case *out == "":
		fmt.Printf(`{"stage3_plan_selection": {"cost": {"cost_per_second": %g}}}`, cost)
	default:
		fmt.Println("writing", *out)
		selected := map[bool]string{true: "1", false: "null"}[feasible]
		_ = os.WriteFile(*out, fmt.Appendf(nil, `{"stage3_plan_selection": {"selected": %s, "costs": [{"cost_per_second": 1e99}, {"cost_per_second": %g}]}}`, selected, cost), 0o666)
	}
}

var word = regexp.MustCompile(`[\w:]+`)

func (w *workload) cost() (cost float64, feasible bool) {
	seen := map[string]bool{}
	for i, q := range w.Queries.Repeating {
		if strings.Contains(q.Query, "poison") {
			strike()
		}
		if q.Requirements.MaxLatency == 1 {
			return 0, false
		}
		key := q.Query + string(q.Demand)
		for name, s := range w.Data.Sources {
			if seen[key] || !slices.Contains(word.FindAllString(q.Query, -1), name) {
				continue
			}
			rows := s.Series
			if rows == 0 {
				rows = w.Data.Arrival.Ingesting.Rate + s.Held
			}
			if *fault == "order" && i == 0 || *fault == "name" && name >= "n" {
				rows *= 2
			}
			cost += rows
		}
		seen[key] = true
	}
	if *fault == "constant" {
		cost = 7
	}
	return cost, true
}

func strike() {
	switch *fault {
	case "crash":
		exit(101, "thread 'main' panicked at src/lower.rs:12:5:\nattempt to divide by zero")
	case "garbage":
		fmt.Println("all done")
		os.Exit(0)
	case "hang":
		litter, _ := os.MkdirTemp("", "litter")
		child := exec.Command("sleep", "600")
		_ = child.Start()
		for _, pid := range []int{os.Getpid(), child.Process.Pid} {
			_ = os.WriteFile(fmt.Sprint(*pids, "/", pid), nil, 0o666)
		}
		fmt.Fprintln(os.Stderr, "thinking, in", litter)
		_ = child.Wait()
	}
}

func exit(code int, message string) {
	fmt.Fprintln(os.Stderr, message)
	os.Exit(code)
}
