// Package report writes what a campaign found: a summary for the terminal, for
// people, for scripts and for CI servers, and for each finding a draft and what
// reproduces it.
//
//	journal ─classify, describe→ view.Report ─→ Markdown, HTML, XML, text
package report

import (
	"cmp"
	"slices"

	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/journal"
	"github.com/planfuzz/planfuzz/internal/jsonfile"
	"github.com/planfuzz/planfuzz/internal/report/junit"
	"github.com/planfuzz/planfuzz/internal/report/view"
	"github.com/planfuzz/planfuzz/internal/report/webpage"
	"github.com/planfuzz/planfuzz/internal/trial"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// SummaryFile is the name of the Summary in a campaign's folder.
const SummaryFile = "summary.json"

// A Writer is what reports need besides a journal.
type Writer struct {
	Folder *Folder
	Triage Triage
	// Fuzzer is the words that run the fuzzer, and Version its version.
	Fuzzer  []string
	Version string
	// Merge is set if the journal is to have every shard of its seeds.
	Merge bool
}

// A Report is a campaign as its readers see it.
type Report struct {
	Writer
	*journal.Journal
	View view.Report

	byID map[string]*finding.Finding
}

// Report describes a journal. Unless it is the last, it leaves out the findings
// that are still being examined.
func (w Writer) Report(j *journal.Journal, last bool) *Report {
	r := &Report{Writer: w, Journal: j, byID: map[string]*finding.Finding{}}
	r.View = r.overview()
	for _, f := range j.Buckets.Classify(last) {
		r.byID[f.ID], r.View.Findings = f, append(r.View.Findings, r.describe(f))
	}
	view.Rank(r.View.Findings)
	return r
}

func (r *Report) planner() *pb.Description { return r.Description.Value }

func draftFile(f *finding.Finding) string { return stem(f) + ".md" }
func checkFile(f *finding.Finding) string { return stem(f) + ".json" }
func stem(f *finding.Finding) string      { return FindingsDir + "/" + f.ID + "-" + f.Relation.Name }

func workloadFile(f *finding.Finding, side trial.Side) string {
	return FindingsDir + "/" + f.ID + "-" + string(side) + ".workload.json"
}

// A file has its text, or else why that could not be made.
type file struct {
	name string
	text []byte
	err  error
}

func fileOf(name string) func([]byte, error) file {
	return func(text []byte, err error) file { return file{name, text, err} }
}

// Write writes every file. The summaries follow the findings, so that they name no
// file that is missing.
func (r *Report) Write() error {
	var files []file
	for i := range r.View.Findings {
		files = append(files, r.filesOf(&r.View.Findings[i])...)
	}
	files = append(files,
		file{"summary.md", []byte(r.markdown()), nil},
		fileOf("report.html")(webpage.Render(&r.View)),
		fileOf("junit.xml")(junit.Render(&r.View)),
		fileOf(SummaryFile)(jsonfile.Encode(r.summary())),
	)
	current := map[string]bool{}
	for _, f := range files {
		if err := r.Folder.Write(f.name, f.text, f.err); err != nil {
			return err
		}
		current[f.name] = true
	}
	return r.Folder.prune(current)
}

func (r *Report) filesOf(v *view.Finding) (files []file) {
	f := r.byID[v.ID]
	for _, side := range trial.Sides {
		if w := side.Workload(f.Check); w != nil || side == trial.Related { // a probe has one workload for both
			files = append(files, fileOf(workloadFile(f, side))(workload.Marshal(workload.WithoutValues(cmp.Or(w, f.Check.Base)))))
		}
	}
	for _, s := range slices.Concat(v.Inputs, scripts(v)) {
		files = append(files, file{s.File, []byte(s.Text), nil})
	}
	return append(files, fileOf(v.Check)(r.stored(f).Marshal()), file{v.Draft, []byte(draft(&r.View, v)), nil})
}

func (r *Report) stored(f *finding.Finding) finding.Stored {
	b := r.Newest()
	return finding.Stored{
		ID: f.ID, Relation: f.Relation, Kind: f.Kind(), Check: f.Check, Options: r.Options.Value, Tolerance: r.Tolerance,
		Planner: finding.Maker{Name: b.Name, Version: b.Version, BuiltIn: b.Command == ""}, Limit: f.Limit(r.Scale, b.CostUnit),
	}
}
