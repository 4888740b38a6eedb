package report

import (
	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/report/view"
	"github.com/planfuzz/planfuzz/internal/trial"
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
	// Seeds has more than one only after a merge.
	Seeds      []string           `json:"seeds"`
	Caveats    []string           `json:"caveats"`
	Comparison *comparisonSummary `json:"comparison,omitempty"`
	Findings   []findingSummary   `json:"findings"`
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
	Title     string            `json:"title"`
	Relation  string            `json:"relation"`
	Change    trial.Change      `json:"change,omitempty"`
	In        trial.Aspect      `json:"differs_in,omitempty"`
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
	AlsoSeen  []string          `json:"also_seen"`
}

type comparisonSummary struct {
	A       plannerSummary `json:"a"`
	Cheaper int            `json:"cheaper"`
	Same    int            `json:"same"`
	Dearer  int            `json:"dearer"`
	Shared  int            `json:"shared"`
	// Scale is zero if the costs were not compared.
	Scale  float64            `json:"scale"`
	Spread map[string]float64 `json:"spread"`
}

func (r *Report) summary() Summary {
	s := Summary{
		FormatVersion: FormatVersion,
		Seed:          r.View.Seed,
		Seeds:         r.seeds(),
		Cases:         r.Cases,
		Checks:        r.Checks(),
		Executed:      r.Executed,
		Elapsed:       r.Elapsed.Seconds(),
		Complete:      r.Complete && r.Missing() == nil,
		Planner:       r.plannerSummary(len(r.Planners) - 1),
		Input:         inputSummary{r.Input.Usable + r.Input.Skipped, r.Input.Usable, r.Input.Skipped},
		Relations:     []relationSummary{},
		Reasons:       []reasonSummary{},
		UnusedRules:   append([]string{}, r.unusedRules()...),
		Caveats:       []string{},
		Findings:      []findingSummary{},
	}
	if c := r.View.Comparison; c != nil {
		s.Comparison = &comparisonSummary{r.plannerSummary(0), c.Cheaper, c.Same, c.Dearer, r.Comparison.Shared, r.Scale.Factor, map[string]float64{}}
		for _, q := range c.Spread {
			s.Comparison.Spread[q.Name] = q.Ratio
		}
	}
	for _, row := range r.run() {
		s.Relations = append(s.Relations, relationSummary{row.Name, row.Holds, row.Violated, row.Inconclusive, row.Crashed})
	}
	for _, reason := range r.View.Reasons {
		s.Reasons = append(s.Reasons, reasonSummary{reason.Text, reason.Checks})
	}
	for _, caveat := range r.View.Caveats {
		s.Caveats = append(s.Caveats, caveat.String())
	}
	for _, v := range r.View.Findings {
		s.Findings = append(s.Findings, r.findingSummary(v))
	}
	return s
}

func (r *Report) plannerSummary(build int) plannerSummary {
	planner, work := r.Planners[build], r.Builds[build]
	return plannerSummary{planner.Name, planner.Version, planner.Search, work.Requests, work.CacheHits, work.Restarts}
}

func (r *Report) findingSummary(v view.Finding) findingSummary {
	f := r.byID[v.ID]
	s := findingSummary{
		ID: v.ID, Title: v.Title, Relation: v.Relation, Kind: f.Kind(), Change: f.Change(), In: f.In(), Evidence: f.Outcome.Evidence, Diagnosis: diagnosisOf(f),
		Variant: v.Variant, Count: v.Count, Queries: f.Queries(), Known: v.Known, Draft: v.Draft, Check: v.Check, AlsoSeen: f.IDs()[1:],
	}
	if r.Confirm {
		s.Confirmed = &f.Confirmed
	}
	return s
}
