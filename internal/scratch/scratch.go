// Package scratch makes temporary folders that do not outlive this process, even
// if it gets SIGKILL together with its whole process group.
package scratch

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// janitorScript waits for the end of its input, which the kernel brings about
// however the writers die. It tries twice because a dying process may add a file.
const janitorScript = `trap '' HUP INT TERM; read -r _; rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }`

// A Dir is a folder that a janitor process, in a session of its own, waits to remove.
type Dir struct {
	// Path is absolute.
	Path string

	janitor  *exec.Cmd
	lifeline *os.File
}

// New makes a folder in parent, or if that is empty in [os.TempDir]. The caller must
// keep the Dir until it calls Remove: collecting it also sets the janitor off.
func New(parent, prefix string) (*Dir, error) {
	path, err := filepath.Abs(filepath.Join(cmp.Or(parent, os.TempDir()), prefix+rand.Text()[:12]))
	if err != nil {
		return nil, err
	}
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer watched.Close() //nolint:errcheck // the janitor has its own copy

	// The janitor comes first, so that the folder is never without one.
	d := &Dir{path, exec.Command("/bin/sh", "-c", janitorScript, "planfuzz-janitor", path), lifeline}
	d.janitor.Stdin, d.janitor.SysProcAttr = watched, &syscall.SysProcAttr{Setsid: true}
	d.janitor.Dir, d.janitor.Env = "/", []string{} // the shell's own PATH has rm, and ours may not
	if err := d.janitor.Start(); err != nil {
		return nil, fmt.Errorf("starting the janitor of a temporary folder: %w", err)
	}
	if err := os.Mkdir(path, 0o700); err != nil {
		_ = d.janitor.Process.Kill() // whatever is there is not ours to remove
		_ = d.Remove()
		return nil, fmt.Errorf("making a temporary folder: %w", err)
	}
	return d, nil
}

// Share keeps the folder until cmd, which has yet to start, and all of its children
// have exited too.
func (d *Dir) Share(cmd *exec.Cmd) { cmd.ExtraFiles = append(cmd.ExtraFiles, d.lifeline) }

// Remove returns when the folder is gone.
func (d *Dir) Remove() error {
	_ = d.lifeline.Close() // nothing was written
	if err := d.janitor.Wait(); err != nil {
		return fmt.Errorf("removing %s: %w", d.Path, err)
	}
	return nil
}
