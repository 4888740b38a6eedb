package command

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/planfuzz/planfuzz/internal/jsonfile"
	"github.com/planfuzz/planfuzz/internal/procgroup"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// An ending is how a run of the program ended.
type ending struct {
	*os.ProcessState
	// output is missing if outputErr says why.
	output    []byte
	outputErr error
	// lastLine is that of its standard error.
	lastLine string
}

// run runs the program once. Its files, and any temporary ones of its own, are in
// a folder that lasts just as long.
func (p *Planner) run(ctx context.Context, task *pb.PlanTask, in input) (end ending, err error) {
	dir := filepath.Join(p.scratch.Path, "run")
	workload, out := filepath.Join(dir, "workload.json"), filepath.Join(dir, "out")
	defer func() { _ = os.RemoveAll(dir) }() // if that fails, so does the next Mkdir
	if err := errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(workload, in.file, 0o600)); err != nil {
		return end, err
	}
	words := p.config.words(task, in.tables, workload, out)
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Env = append(os.Environ(), "TMPDIR="+dir)

	stdout, said, writesFile := &boundedBuffer{}, &lastLine{}, mentions(p.config.Command, outFile)
	printed := io.Writer(stdout)
	if writesFile {
		printed = io.Discard
	}
	group, err := procgroup.Start(cmd, printed, io.MultiWriter(said, p.stderr))
	if err != nil {
		return end, err
	}
	defer context.AfterFunc(ctx, group.Kill)()
	end.ProcessState = group.Wait()
	end.output, end.outputErr, end.lastLine = stdout.text, stdout.err, strings.ReplaceAll(said.String(), workload, "the workload")
	if writesFile {
		if end.output, err = jsonfile.ReadText(out); err != nil {
			end.outputErr = fmt.Errorf("reading %s: %w", outFile, err)
		}
	}
	return end, ctx.Err()
}

// A boundedBuffer takes as much as a file may hold.
type boundedBuffer struct {
	text []byte
	err  error
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(b.text)+len(p) > jsonfile.MaxBytes {
		b.err = fmt.Errorf("it printed more than the limit of %d MiB", jsonfile.MaxBytes>>20)
	} else {
		b.text = append(b.text, p...)
	}
	return len(p), nil
}

// A lastLine keeps the last line that is written to it, or the end of a long one.
type lastLine struct{ end []byte }

func (l *lastLine) Write(p []byte) (int, error) {
	const most = 400
	l.end = append(l.end, p...)
	l.end = l.end[max(0, len(l.end)-most):]
	return len(p), nil
}

func (l *lastLine) String() string {
	text := bytes.TrimSpace(l.end)
	return strings.ToValidUTF8(string(text[bytes.LastIndexByte(text, '\n')+1:]), "")
}
