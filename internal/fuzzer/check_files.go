package fuzzer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/journal"
	"github.com/planfuzz/planfuzz/internal/report"
)

// checkFiles lists the checks that some paths stand for. They may be all of findings/*.
func checkFiles(paths []string) (files []string, err error) {
	if checks := slices.DeleteFunc(slices.Clone(paths), isAttachment); len(checks) > 0 {
		paths = checks
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			inside, err := checksIn(path)
			if err != nil {
				return nil, err
			}
			files = append(files, inside...)
		} else if stem, isDraft := strings.CutSuffix(path, ".md"); isDraft {
			files = append(files, stem+".json")
		} else {
			files = append(files, path)
		}
	}
	return slices.Compact(files), nil
}

// isAttachment reports whether a file is one of a finding's workloads, or its script.
func isAttachment(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return strings.HasSuffix(name, ".workload.json") || strings.HasSuffix(strings.TrimSuffix(name, filepath.Ext(name)), ".script")
}

// checksIn lists those in a folder's findings folder, or else in itself. Only a
// campaign's folder may have none.
func checksIn(path string) (files []string, err error) {
	dir := filepath.Join(path, report.FindingsDir)
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		dir = path
		entries, err = os.ReadDir(dir)
	}
	for _, entry := range entries {
		if name := strings.ToLower(entry.Name()); strings.HasSuffix(name, ".json") && !isAttachment(name) && name != report.SummaryFile && name != journal.File {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	if _, noSummary := os.Stat(filepath.Join(path, report.SummaryFile)); err == nil && len(files) == 0 && noSummary != nil {
		return nil, fmt.Errorf("%s: there is no check file in it", path)
	}
	return files, err
}
