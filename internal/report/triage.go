package report

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/jsonfile"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/trial"
)

// A FailOn is which findings fail a campaign.
type FailOn string

// The choices.
const (
	FailNever FailOn = "never"
	FailOnNew FailOn = "new"
	FailOnAny FailOn = "any"
)

// Triage is what the user has made of findings before.
type Triage struct {
	Known       map[string]bool
	FailOn      FailOn
	MinEvidence relation.Evidence
}

func (t Triage) fails(f *finding.Finding) bool {
	if f.Change() == trial.Improvement || t.MinEvidence == relation.Proven && f.Outcome.Evidence != relation.Proven {
		return false
	}
	return t.FailOn == FailOnAny || t.FailOn == FailOnNew && !f.IsKnown(t.Known)
}

// ReadKnown returns the ids in a campaign's folder or summary, or in a list of them.
func ReadKnown(path string) ([]string, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, SummaryFile)
	}
	text, err := jsonfile.ReadText(path)
	var ids []string
	if err == nil && jsonfile.Starts(text) {
		ids, err = summaryIDs(text)
	} else if err == nil {
		ids, err = listedIDs(string(text))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return ids, nil
}

func summaryIDs(text []byte) (ids []string, err error) {
	if text, err = jsonfile.Standardize(text); err != nil {
		return nil, err
	}
	var s Summary
	if err := jsonfile.Decode(text, &s); s.FormatVersion > FormatVersion {
		return nil, fmt.Errorf("format version %d is newer than this program, which reads %d", s.FormatVersion, FormatVersion)
	} else if err != nil {
		return nil, err
	} else if s.Findings == nil {
		return nil, errors.New("not a campaign's summary: it has no findings list")
	}
	for _, f := range s.Findings {
		ids = append(append(ids, f.ID), f.AlsoSeen...)
	}
	return ids, nil
}

var (
	lineEnd = regexp.MustCompile(`\r\n?|\n`)
	// leadingID also takes the start of a draft's name.
	leadingID = regexp.MustCompile(`^([0-9a-f]{8})(?:$|\b[\s,;]*)`)
)

// listedIDs reads lines that start with ids. The rest of a line is a comment.
func listedIDs(text string) (ids []string, err error) {
	for n, line := range lineEnd.Split(strings.ToLower(text), -1) {
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); line != "" && !leadingID.MatchString(line) {
			return nil, fmt.Errorf("line %d: it does not start with an id of 8 hexadecimal digits, or with #", n+1)
		}
		for id := leadingID.FindStringSubmatch(line); id != nil; id = leadingID.FindStringSubmatch(line) {
			ids, line = append(ids, id[1]), line[len(id[0]):]
		}
	}
	return ids, nil
}
