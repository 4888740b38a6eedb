package report

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"syscall"

	"github.com/cespare/xxhash/v2"
	"github.com/google/renameio/v2"
)

// Folders under a campaign's own.
const (
	// FindingsDir has the files of findings.
	FindingsDir = "findings"
	// PartialDir has files that are being written. Only a killed campaign leaves it.
	PartialDir = ".partial"
)

// A Folder is where one process writes a campaign's files, many times over. Each
// file is whole or absent at any moment.
type Folder struct {
	// dir is absolute, so that the commands in drafts run from anywhere.
	dir  string
	lock *os.File
	// written has a hash of each file as it was last written.
	written map[string]uint64
}

// OpenFolder takes a folder that exists for this process, until Close.
func OpenFolder(dir string) (*Folder, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	// Any other error is from a file system that has no locks.
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, errors.Join(fmt.Errorf("another fuzzer is writing to %s", dir), lock.Close())
	}
	return &Folder{dir, lock, map[string]uint64{}}, nil
}

// Close lets another process take the folder.
func (f *Folder) Close() {
	if len(f.written) > 0 {
		_ = os.RemoveAll(f.path(PartialDir))
	}
	_ = f.lock.Close()
}

func (f *Folder) path(name string) string { return filepath.Join(f.dir, name) }

// Write writes text, unless making it failed with err, or the file has it already.
func (f *Folder) Write(name string, text []byte, err error) error {
	sum := xxhash.Sum64(text)
	if old, ok := f.written[name]; err == nil && ok && old == sum {
		return nil
	}
	if err == nil {
		err = errors.Join(os.MkdirAll(f.path(PartialDir), 0o777), os.MkdirAll(filepath.Dir(f.path(name)), 0o777))
	}
	if err == nil {
		err = renameio.WriteFile(f.path(name), text, 0o666, renameio.WithTempDir(f.path(PartialDir)))
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", f.path(name), err)
	}
	f.written[name] = sum
	return nil
}

// findingFile matches the names that the files of findings are given.
var findingFile = regexp.MustCompile(`^[0-9a-f]{8}(-[a-z-]+\.(md|json|(own\.)?workload\.json)|\.script\.[a-z0-9]+)$`)

// prune removes the files of findings that a better example has since replaced.
func (f *Folder) prune(current map[string]bool) error {
	if err := os.MkdirAll(f.path(FindingsDir), 0o777); err != nil {
		return err
	}
	entries, err := os.ReadDir(f.path(FindingsDir))
	for _, entry := range entries {
		if name := FindingsDir + "/" + entry.Name(); !current[name] && findingFile.MatchString(entry.Name()) {
			delete(f.written, name)
			err = errors.Join(err, os.Remove(f.path(name)))
		}
	}
	return err
}
