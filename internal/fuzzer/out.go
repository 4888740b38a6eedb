package fuzzer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/planfuzz/planfuzz/internal/report"
)

const defaultOut = "planfuzz-out"

func (c *runCommand) checkOut(*setup) error {
	switch entries, err := os.ReadDir(c.Out); {
	case c.Out == "" || errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("--out: %w", err)
	case len(entries) > 0:
		return fmt.Errorf("--out: %s is not empty", c.Out)
	}
	return nil
}

// makeOut creates the folder for a campaign's files, and returns its absolute path.
func makeOut(dir string) (string, error) {
	var err error
	if dir == "" {
		dir, err = nextNumbered(defaultOut)
	} else {
		err = os.MkdirAll(dir, 0o777)
	}
	if err == nil {
		// Find out now, and not after the campaign, if it cannot be written to.
		err = os.Mkdir(filepath.Join(dir, report.FindingsDir), 0o777)
	}
	if err != nil {
		return "", fmt.Errorf("--out: %w", err)
	}
	return filepath.Abs(dir)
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
