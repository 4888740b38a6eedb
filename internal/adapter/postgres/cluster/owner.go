package cluster

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"strings"
	"syscall"

	"github.com/planfuzz/planfuzz/internal/scratch"
)

// An owner is the user who runs the server.
type owner struct {
	name string
	// credential is nil for the user who runs this process.
	credential *syscall.Credential
}

// findOwner picks another user for root, as whom PostgreSQL refuses to run.
func findOwner() (*owner, error) {
	if os.Geteuid() != 0 {
		return &owner{name: strconv.Itoa(os.Geteuid())}, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, fmt.Errorf("PostgreSQL does not run as root, and there is no user to hand it to: %w", err)
	}
	uid, uidErr := strconv.Atoi(nobody.Uid)
	gid, gidErr := strconv.Atoi(nobody.Gid)
	return &owner{nobody.Username, &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}, errors.Join(uidErr, gidErr)
}

// makeDir makes the server's folder among the user's temporary files, or in /tmp
// if the server could not have its socket there.
func (o *owner) makeDir() (*scratch.Dir, error) {
	const longestParent = 55 // a socket's whole path has 103 bytes at most
	parent := os.TempDir()
	if len(parent) > longestParent || strings.Contains(parent, ",") || !o.canEnter(parent) {
		parent = "/tmp"
	}
	dir, err := scratch.New(parent, "planfuzz-postgres-")
	if err != nil || o.credential == nil {
		return dir, err
	}
	if err := os.Chown(dir.Path, int(o.credential.Uid), int(o.credential.Gid)); err != nil {
		return nil, errors.Join(err, dir.Remove())
	}
	return dir, nil
}

func (o *owner) canEnter(dir string) bool {
	probe := exec.Command("/bin/sh", "-c", ":")
	probe.Dir, probe.SysProcAttr = dir, &syscall.SysProcAttr{Credential: o.credential}
	return probe.Run() == nil
}
