package report

import (
	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/relation"
)

// FormatVersion is that of summary.json.
const FormatVersion = 1

// A Summary is summary.json, which scripts rely on: counts are there when zero,
// and lists when empty.
type Summary struct {
	FormatVersion int `json:"format_version"`
	// Seed is a string, because a JSON number cannot hold it.
	Seed        uint64            `json:"seed,string"`
	Cases       int               `json:"cases"`
	Checks      int               `json:"checks"`
	Executed    int               `json:"executed"`
	Elapsed     float64           `json:"elapsed_s"`
	Complete    bool              `json:"complete"`
	Planner     plannerSummary    `json:"planner"`
	Input       inputSummary      `json:"input"`
	Relations   []relationSummary `json:"relations"`
	Reasons     []reasonSummary   `json:"inconclusive_reasons"`
	UnusedRules []string          `json:"unused_rules"`
	Findings    []findingSummary  `json:"findings"`
}

type plannerSummary struct {
	Name      string `json:"name"`
	Version   string `json:"version"`
	Search    string `json:"search"`
	Plans     int    `json:"plans"`
	CacheHits int    `json:"cache_hits"`
	Restarts  int    `json:"restarts"`
}

type inputSummary struct {
	Queries int `json:"queries"`
	Usable  int `json:"usable"`
	Skipped int `json:"skipped"`
}

type relationSummary struct {
	Name         string `json:"name"`
	Holds        int    `json:"holds"`
	Violated     int    `json:"violated"`
	Inconclusive int    `json:"inconclusive"`
	Crashed      int    `json:"crashed"`
}

type reasonSummary struct {
	Reason string `json:"reason"`
	Count  int    `json:"count"`
}

type findingSummary struct {
	ID        string            `json:"id"`
	Relation  string            `json:"relation"`
	Kind      finding.Kind      `json:"kind"`
	Variant   string            `json:"variant"`
	Confirmed *bool             `json:"confirmed,omitempty"`
	Evidence  relation.Evidence `json:"evidence"`
	Diagnosis finding.Diagnosis `json:"diagnosis"`
	Count     int               `json:"count"`
	Queries   int               `json:"queries"`
	Known     bool              `json:"known"`
	Draft     string            `json:"draft"`
	Check     string            `json:"check"`
}

func (r *Report) summary() Summary {
	s := Summary{
		FormatVersion: FormatVersion,
		Seed:          r.Seed,
		Cases:         r.Cases,
		Checks:        r.Checks(),
		Executed:      r.Executed,
		Elapsed:       r.Elapsed.Seconds(),
		Complete:      r.Complete,
		Planner: plannerSummary{
			r.Description.GetName(), r.Description.GetVersion(), r.Options.GetSearch(),
			r.Planner.Requests, r.Planner.CacheHits, r.Planner.Restarts,
		},
		Relations:   []relationSummary{},
		Reasons:     []reasonSummary{},
		UnusedRules: append([]string{}, r.unusedRules()...),
		Findings:    []findingSummary{},
	}
	if in := r.Input; in != nil {
		s.Input = inputSummary{in.Usable + len(in.Skipped), in.Usable, len(in.Skipped)}
	}
	for _, t := range r.Relations {
		v := t.Verdicts
		s.Relations = append(s.Relations, relationSummary{t.Relation.Name, v[relation.Holds], v[relation.Violated], v[relation.Inconclusive], v[relation.Crashed]})
	}
	for _, reason := range r.Commonest() {
		s.Reasons = append(s.Reasons, reasonSummary{reason, r.Reasons[reason]})
	}
	for _, f := range r.Findings {
		s.Findings = append(s.Findings, findingSummary{
			ID: f.ID, Relation: f.Relation.Name, Kind: f.Kind(), Evidence: f.Outcome.Evidence, Diagnosis: f.Diagnosis,
			Variant: f.Check.Variant, Count: f.Count, Queries: f.Queries(), Draft: draftFile(f), Check: checkFile(f),
		})
		if r.Confirm {
			s.Findings[len(s.Findings)-1].Confirmed = &f.Confirmed
		}
	}
	return s
}
