package fuzzer

import (
	"errors"
	"fmt"

	"github.com/planfuzz/planfuzz/internal/campaign"
	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/report"
	"github.com/planfuzz/planfuzz/internal/report/view"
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

// verdict keeps a campaign that tested nothing from passing silently. A crash is a
// result, so it counts.
func verdict(r *report.Report) error {
	conclusive := r.Checks() - r.Total(relation.Inconclusive)
	if r.Compares() {
		conclusive = r.Comparison.Conclusive + len(r.View.Findings)
	}
	switch n := r.Failing(); {
	case n > 0:
		return cli.Failed.Because(fmt.Errorf("%s --fail-on %s", view.Count(n, "finding meets", "findings meet"), r.Triage.FailOn))
	case conclusive > 0:
		return nil
	case len(r.Reasons) > 0:
		return cli.CannotTest.Because(fmt.Errorf("no check was conclusive; the commonest reason: %s", r.Commonest()[0]))
	case r.Checks() > 0:
		return cli.CannotTest.Because(errors.New("no check was conclusive on build A"))
	case r.Cases == 0:
		return cli.CannotTest.Because(fmt.Errorf("no check was made: %w", campaign.ErrBudget))
	default:
		return cli.CannotTest.Because(errors.New("no check was made: the relations applied to none of the cases"))
	}
}
