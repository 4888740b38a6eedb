package fuzzer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/planfuzz/planfuzz/internal/supervisor"
)

// A build is the planner of a campaign, or one of the two of a comparison.
type build struct {
	// flag is the one that names it.
	flag   string
	flags  plannerFlags
	config supervisor.Config
	oracle *supervisor.Oracle
	// inputs has a digest for each of its arguments, from before it was started.
	inputs []string
}

func (b *build) configure() (err error) {
	if b.config, err = b.flags.config(); err != nil {
		return errors.New(strings.Replace(err.Error(), "--planner", b.flag, 1))
	}
	return nil
}

func (b *build) start(ctx context.Context) (err error) {
	b.inputs = b.argumentDigests()
	b.oracle, err = supervisor.Start(ctx, b.config)
	return err
}

// eachBuild does something to all at once. If there are two, an error says which failed.
func eachBuild(builds []*build, do func(*build) error) error {
	errs := make([]error, len(builds))
	var group sync.WaitGroup
	for i, b := range builds {
		group.Go(func() {
			if errs[i] = do(b); errs[i] != nil && len(builds) > 1 {
				errs[i] = fmt.Errorf("%s: %w", b.flag, errs[i])
			}
		})
	}
	group.Wait()
	return cmp.Or(errs...)
}

// argumentDigests are those of the files, such as a script or a config file, that its
// arguments name by themselves or after an equals sign.
func (b *build) argumentDigests() (digests []string) {
	for _, word := range b.config.Command[min(1, len(b.config.Command)):] {
		_, value, _ := strings.Cut(word, "=")
		digests = append(digests, cmp.Or(fileDigest(word), fileDigest(value)))
	}
	return digests
}

// inputsDigest leaves out any file that has changed since the start, such as its log.
func (b *build) inputsDigest() (digest string) {
	for i, now := range b.argumentDigests() {
		if now == b.inputs[i] {
			digest += now
		}
	}
	return digest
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
	return fmt.Sprintf("%x-%d;", sum.Sum64(), info.Size())
}
