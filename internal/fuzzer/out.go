package fuzzer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/planfuzz/planfuzz/internal/campaign"
	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/journal"
	"github.com/planfuzz/planfuzz/internal/report"
)

const defaultOut = "planfuzz-out"

func (c *campaignFlags) checkOut(*setup) error {
	if c.Resume && c.Out == "" {
		return errors.New("--resume: it needs --out")
	}
	if _, err := os.Stat(filepath.Join(c.Out, journal.File)); c.Out == "" || c.Resume && err == nil {
		return nil
	} else if err == nil {
		return fmt.Errorf("--out: %s is not empty; --resume continues the campaign in it", c.Out)
	}
	return checkEmpty(c.Out, c.Resume)
}

// checkEmpty may overlook what is left of a campaign that was killed as it began.
func checkEmpty(dir string, overlook bool) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("--out: %w", err)
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !overlook || e.Name() != report.PartialDir }) {
		return fmt.Errorf("--out: %s is not empty", dir)
	}
	return nil
}

// openOut creates the folder for a campaign's files, and takes it.
func openOut(dir string) (folder *report.Folder, _ string, err error) {
	if dir == "" {
		dir, err = nextNumbered(defaultOut)
	} else {
		err = os.MkdirAll(dir, 0o777)
	}
	if err == nil {
		folder, err = report.OpenFolder(dir)
	}
	if err != nil {
		return nil, "", fmt.Errorf("--out: %w", err)
	}
	return folder, dir, nil
}

// openJournal returns the journal to go on from, or a new one.
func (c *campaignFlags) openJournal(s *setup) (_ *journal.Journal, err error) {
	if s.writer.Folder, c.Out, err = openOut(c.Out); err != nil {
		return nil, err
	}
	if err := c.checkOut(s); err != nil { // another fuzzer may have got there first
		return nil, err
	}
	terms := c.terms(s)
	j, err := journal.Read(c.Out)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return journal.New(terms), nil
	case err != nil:
		return nil, fmt.Errorf("--resume: %w", err)
	}
	if err := j.Continues(terms); err != nil {
		return nil, fmt.Errorf("--resume: %s holds another campaign: %w", c.Out, err)
	}
	s.campaign.Scale = j.Scale
	return j, nil
}

// nextNumbered is safe against campaigns that start together: only one's Mkdir works.
func nextNumbered(parent string) (string, error) {
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return "", err
	}
	entries, err := os.ReadDir(parent)
	if err != nil {
		return "", err
	}
	last := 0
	for _, entry := range entries {
		if n, err := strconv.Atoi(entry.Name()); err == nil {
			last = max(last, n)
		}
	}
	for n := last + 1; ; n++ {
		dir := filepath.Join(parent, fmt.Sprintf("%03d", n))
		if err := os.Mkdir(dir, 0o777); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
	}
}

// saver writes the journal each time, and on the way the reports, if they would
// name other findings than they do.
func saver(w report.Writer, j journal.Journal) func(*campaign.State, bool) error {
	var reported []string
	return func(state *campaign.State, last bool) error {
		j.State = state
		dropChanged(j.Files)
		if err := writeJournal(w.Folder, &j); err != nil || last {
			return err
		}
		var ids []string
		for _, f := range state.Buckets.Classify(false) {
			ids = append(ids, f.ID)
		}
		if slices.Sort(ids); slices.Equal(ids, reported) {
			return nil
		}
		reported = ids
		return w.Report(&j, false).Write()
	}
}

func writeJournal(folder *report.Folder, j *journal.Journal) error {
	text, err := json.Marshal(j)
	return folder.Write(journal.File, text, err)
}

func publish(env cli.Env, r *report.Report) error {
	if err := r.Write(); err != nil {
		return err
	}
	env.Printf("%s", r.Text())
	return nil
}
