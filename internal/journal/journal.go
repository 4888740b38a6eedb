// Package journal is what a campaign keeps of itself in its folder: the terms that it
// runs on, and its state. That is all that it takes to resume it, to merge it with
// others, or to write its reports.
package journal

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/planfuzz/planfuzz/internal/campaign"
	"github.com/planfuzz/planfuzz/internal/jsonfile"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/trial"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

const (
	// File is the journal's name in a campaign's folder.
	File = "journal.json"
	// FormatVersion is that of the journals that are written.
	FormatVersion = 1
)

// A Journal is written whole each time, and does not grow with the number of cases.
type Journal struct {
	FormatVersion   int `json:"format_version"`
	Terms           `json:"terms"`
	*campaign.State `json:"state"`
}

// Terms are all about a campaign that is settled before its first case.
type Terms struct {
	// Parts has one entry, unless this is a merge.
	Parts []Part `json:"parts"`
	// Judging is the settings that must be alike for findings to stand in one report.
	Judging []Setting `json:"judging"`
	Files   Files     `json:"files,omitzero"`
	// Planners has the planner, or builds A and B.
	Planners []Planner `json:"planners"`
	// Description is what could be asked of them all. It has no sources.
	Description jsonfile.Message[*pb.Description] `json:"description"`
	Options     jsonfile.Message[*pb.Options]     `json:"options"`
	Tolerance   relation.Tolerance                `json:"tolerance"`
	Scale       trial.Scale                       `json:"scale,omitzero"`
	Confirm     bool                              `json:"confirm"`
	// Relations were run. The Unsupported were not: the planner does not model them.
	Relations   []string `json:"relations"`
	Unsupported []string `json:"unsupported"`
	// Unlike says in which ways two builds are not comparable.
	Unlike []Unlike `json:"unlike,omitzero"`
	Input  Input    `json:"input,omitzero"`
	// Args are the campaign's arguments, without its seed, shard and folder.
	Args []string `json:"args"`
}

// A Part is one campaign, or one shard of it.
type Part struct {
	Seed  uint64         `json:"seed,string"`
	Shard campaign.Shard `json:"shard"`
	// Settings decide which checks are made.
	Settings []Setting `json:"settings"`
}

// A Setting is a flag, or something else that a campaign's results depend on.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Digest is set if the value is a hash, which would tell a reader nothing.
	Digest bool `json:"digest,omitzero"`
}

// Files has a digest of each file on a planner's command line, by its path there.
type Files map[string]string

// agree compares the files that both have.
func (f Files) agree(other Files) error {
	for _, path := range slices.Sorted(maps.Keys(f)) {
		if digest, ok := other[path]; ok && digest != f[path] {
			return fmt.Errorf("the file %s on the planner's command line differs", path)
		}
	}
	return nil
}

// A Planner is one build under test.
type Planner struct {
	Name     string `json:"name"`
	Version  string `json:"version"`
	Search   string `json:"search"`
	CostUnit string `json:"cost_unit"`
	// ReplayFlags reach it again. They are shown, and never run.
	ReplayFlags []string `json:"replay_flags"`
	// Command is empty for the built-in planner.
	Command string `json:"command"`
}

// An Unlike is a sentence, and the names that it ends with.
type Unlike struct {
	Text  string   `json:"text"`
	Names []string `json:"names,omitzero"`
}

// Input describes the seed workloads.
type Input struct {
	Usable  int      `json:"usable"`
	Skipped int      `json:"skipped"`
	Remarks []string `json:"remarks"`
}

// New returns the journal of a campaign that has not begun.
func New(terms Terms) *Journal {
	return &Journal{FormatVersion, terms, campaign.NewState(len(terms.Planners))}
}

// Compares reports whether two builds were compared.
func (t *Terms) Compares() bool { return len(t.Planners) > 1 }

// Newest returns the planner, or build B.
func (t *Terms) Newest() Planner { return t.Planners[len(t.Planners)-1] }

// Read reads the journal in a campaign's folder.
func Read(dir string) (*Journal, error) {
	path := filepath.Join(dir, File)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	j, err := parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return j, nil
}

func parse(text []byte) (*Journal, error) {
	var version struct {
		FormatVersion int `json:"format_version"`
	}
	if err := json.Unmarshal(text, &version); err != nil {
		return nil, fmt.Errorf("not a journal: %w", err)
	} else if version.FormatVersion != FormatVersion {
		return nil, fmt.Errorf("its format version is %d, and this program reads %d", version.FormatVersion, FormatVersion)
	}
	j := &Journal{}
	if err := jsonfile.Decode(text, j); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	if len(j.Parts) == 0 || j.State == nil || j.Buckets == nil || j.Cases < 0 || len(j.Builds) != len(j.Planners) || len(j.Builds) == 0 ||
		slices.ContainsFunc(j.Parts, func(p Part) bool { return p.Shard.Of == 0 }) {
		return nil, errors.New("it is damaged: a part of it is missing")
	}
	return j, nil
}

// Continues fails, and names the difference, unless j is of a campaign on these terms.
func (j *Journal) Continues(now Terms) error {
	if len(j.Parts) > 1 {
		return errors.New("it is a merge")
	}
	was, is := j.Parts[0], now.Parts[0]
	return cmp.Or(
		alike(Setting{Name: "--seed", Value: fmt.Sprint(was.Seed)}, Setting{Value: fmt.Sprint(is.Seed)}),
		alike(Setting{Name: "--shard", Value: was.Shard.String()}, Setting{Value: is.Shard.String()}),
		allAlike(j.Judging, now.Judging), j.Files.agree(now.Files), allAlike(was.Settings, is.Settings),
	)
}

func allAlike(these, those []Setting) error {
	for i := range min(len(these), len(those)) {
		if err := alike(these[i], those[i]); err != nil {
			return err
		}
	}
	if len(these) != len(those) {
		return errors.New("the fuzzer differs")
	}
	return nil
}

func alike(this, that Setting) error {
	switch {
	case this.Value == that.Value:
		return nil
	case this.Digest:
		return fmt.Errorf("%s differs", this.Name)
	}
	return fmt.Errorf("%s differs: %s against %s", this.Name, cmp.Or(this.Value, "none"), cmp.Or(that.Value, "none"))
}
