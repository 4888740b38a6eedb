package fuzzer

import (
	"fmt"

	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/report"
)

// triageFlags say which findings fail a campaign. They do not change what it finds.
type triageFlags struct {
	Known       []string          `sep:"none" placeholder:"PATH" predictor:"path" help:"Findings that have been triaged: an earlier --out folder, or a file of ids. Repeatable."`
	FailOn      report.FailOn     `default:"never" enum:"never,new,any" placeholder:"never|new|any" help:"Exit with 1 for any finding, or for one that is not --known. An improvement never counts. Default: never."`
	MinEvidence relation.Evidence `default:"likely" enum:"likely,proven" placeholder:"likely|proven" help:"What --fail-on counts. Default: likely."`
}

// writer has no folder yet.
func (f *triageFlags) writer(env cli.Env) (report.Writer, error) {
	w := report.Writer{Fuzzer: env.Self, Version: cli.Version(), Triage: report.Triage{Known: map[string]bool{}, FailOn: f.FailOn, MinEvidence: f.MinEvidence}}
	for _, path := range f.Known {
		ids, err := report.ReadKnown(path)
		if err != nil {
			return w, fmt.Errorf("--known: %w", err)
		}
		for _, id := range ids {
			w.Triage.Known[id] = true
		}
	}
	return w, nil
}
