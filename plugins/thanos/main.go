// Thanos is the planfuzz plugin for the Thanos PromQL engine.
//
//	workload ─pose→ one expression ─engine→ answers
//	                                  └─ selects ─ store ─→ samples fetched: the cost
//
// With no arguments it serves the fuzzer. `thanos explain` runs queries by itself.
package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/planfuzz/planfuzz/sdk"
)

func main() {
	if len(os.Args) > 1 {
		if err := command(context.Background(), os.Args[1:], os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, "thanos:", err)
			os.Exit(2)
		}
		return
	}
	runtime.GOMAXPROCS(1)   // each job has a process of its own, so the jobs fill the cores
	debug.SetGCPercent(400) // the heap is small, and nearly all garbage
	sdk.Serve(newPlanner())
}
