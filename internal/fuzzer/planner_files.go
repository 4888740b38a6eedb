package fuzzer

import (
	"fmt"
	"io"
	"maps"
	"os"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/planfuzz/planfuzz/internal/journal"
)

// plannerFiles returns the files, such as a script or a config file, that the planners'
// arguments name by themselves or after an equals sign.
func plannerFiles(builds []*build) journal.Files {
	files := journal.Files{}
	for _, b := range builds {
		for _, word := range b.config.Command[min(1, len(b.config.Command)):] {
			_, value, _ := strings.Cut(word, "=")
			files[word], files[value] = fileDigest(word), fileDigest(value)
		}
	}
	maps.DeleteFunc(files, func(_, digest string) bool { return digest == "" })
	return files
}

// dropChanged takes a file that changes during a campaign for one that the planner
// writes, such as its log. That must not keep the campaign from being resumed.
func dropChanged(files journal.Files) {
	maps.DeleteFunc(files, func(path, digest string) bool { return fileDigest(path) != digest })
}

// fileHead is how much of a file is hashed. That is all of a script, and the part of
// an executable in which a linker puts its hash of the whole.
const fileHead = 1 << 20

// fileDigest is empty for anything but a regular file that can be read and has content.
func fileDigest(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	sum := xxhash.New()
	_, _ = io.CopyN(sum, file, fileHead)
	return fmt.Sprintf("%x-%d", sum.Sum64(), info.Size())
}
