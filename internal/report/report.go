// Package report writes what a campaign found: a summary for the terminal, for
// people and for scripts, and for each finding a draft and what reproduces it.
package report

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"

	"github.com/planfuzz/planfuzz/internal/campaign"
	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/jsonfile"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Report is a campaign's result, and all that is needed to describe it.
type Report struct {
	*campaign.Result
	// Dir is absolute, so that the commands in drafts run from anywhere.
	Dir      string
	Seed     uint64
	Elapsed  time.Duration
	Complete bool
	// Confirm is set if the findings were to be executed.
	Confirm bool
	// Input is nil without --seed-workload.
	Input *workload.Input
	// Unsupported relations were not run, because the planner does not model them.
	Unsupported []*relation.Relation

	Description *pb.Description
	BuiltIn     bool
	Options     *pb.Options
	Tolerance   relation.Tolerance
	// Fuzzer is the words that run the fuzzer, and ReplayFlags those that replay
	// needs to reach the same planner.
	Fuzzer, ReplayFlags []string
}

// FindingsDir is where the files of findings are, under a report's folder.
const FindingsDir = "findings"

func draftFile(f *finding.Finding) string { return stem(f) + ".md" }
func checkFile(f *finding.Finding) string { return stem(f) + ".json" }
func stem(f *finding.Finding) string      { return FindingsDir + "/" + f.ID + "-" + f.Relation.Name }

func workloadFile(f *finding.Finding, side string) string {
	return FindingsDir + "/" + f.ID + "-" + side + ".workload.json"
}

func (r *Report) path(name string) string { return filepath.Join(r.Dir, name) }

// Write writes every file, each whole or not at all. The summaries come last, so
// that they name no file that is missing.
func (r *Report) Write() error {
	if err := os.MkdirAll(r.path(FindingsDir), 0o777); err != nil {
		return err
	}
	for _, f := range r.Findings {
		if err := r.writeFinding(f); err != nil {
			return err
		}
	}
	if err := r.write("summary.md", []byte(r.markdown()), nil); err != nil {
		return err
	}
	text, err := jsonfile.Encode(r.summary())
	return r.write("summary.json", text, err)
}

func (r *Report) writeFinding(f *finding.Finding) error {
	workloads := map[string]*pb.Workload{"base": f.Check.Base, "related": cmp.Or(f.Check.Related, f.Check.Base)} // a probe has one
	if f.Check.Apart != nil {
		workloads["apart"] = f.Check.Apart
	}
	for side, w := range workloads {
		text, err := workload.Marshal(workload.WithoutValues(w))
		if err := r.write(workloadFile(f, side), text, err); err != nil {
			return err
		}
	}
	if err := r.writeReproducers(f); err != nil {
		return err
	}
	text, err := finding.Stored{
		ID:        f.ID,
		Relation:  f.Relation,
		Kind:      f.Kind(),
		Planner:   finding.Maker{Name: r.Description.GetName(), Version: r.Description.GetVersion(), BuiltIn: r.BuiltIn},
		Options:   r.Options,
		Tolerance: r.Tolerance,
		Check:     f.Check,
	}.Marshal()
	if err := r.write(checkFile(f), text, err); err != nil {
		return err
	}
	return r.write(draftFile(f), []byte(r.draft(f)), nil)
}

// write writes text, unless making it failed with err.
func (r *Report) write(name string, text []byte, err error) error {
	if err == nil {
		err = renameio.WriteFile(r.path(name), text, 0o666, renameio.WithTempDir(filepath.Dir(r.path(name))))
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", r.path(name), err)
	}
	return nil
}

func (r *Report) replayCommand(f *finding.Finding) []string {
	return slices.Concat(r.Fuzzer, []string{"replay", r.path(checkFile(f))}, r.ReplayFlags)
}
