// Package cluster runs a private PostgreSQL server, which listens only on a socket
// in a temporary folder. However this process ends, no server process, shared memory
// segment or file is left.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/planfuzz/planfuzz/internal/scratch"
)

// Superuser is the role that owns the cluster.
const Superuser = "postgres"

// tether turns into the server, and leaves a process beside it that asks for an
// immediate shutdown when its input ends. SIGKILL would not do: it would leave the
// shared memory, and the backends, each of which has a process group of its own.
const tether = `exec 9<&0; { read -r _ <&9; kill -s QUIT 0; } & exec "$@" </dev/null`

// A Cluster is a running server with empty databases.
type Cluster struct {
	bin   string
	owner *owner
	dir   *scratch.Dir
	// lifeline is the tether's input.
	lifeline *os.File
	exited   chan struct{}
	// ending is how the server exited.
	ending error
}

// Start makes a cluster with the programs in the folder bin, and returns when it
// takes connections.
func Start(ctx context.Context, bin string) (c *Cluster, err error) {
	c = &Cluster{}
	if c.bin, err = filepath.Abs(bin); err != nil {
		return nil, err
	}
	for _, program := range []string{"initdb", "postgres"} {
		if _, err := exec.LookPath(filepath.Join(c.bin, program)); err != nil {
			return nil, fmt.Errorf("%s does not hold the program %s", bin, program)
		}
	}
	if c.owner, err = findOwner(); err != nil {
		return nil, err
	}
	if c.dir, err = c.owner.makeDir(); err != nil {
		return nil, err
	}
	if err := c.start(ctx); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

// DSN is the connection string for a role. None needs a password. It overrides what the
// environment may say about the user's other servers.
func (c *Cluster) DSN(role string) string {
	dir := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(c.dir.Path)
	return "host='" + dir + "' port=5432 dbname=postgres user=" + role + " sslmode=disable channel_binding=disable target_session_attrs=any options=''"
}

// LastWords is the end of the log of a server that has failed. The server exits if
// any of its processes crashes, and gets a moment to say why.
func (c *Cluster) LastWords() string {
	select {
	case <-c.exited:
		return fmt.Sprintf("%s\nthe server ended: %v", c.log(), c.ending)
	case <-time.After(time.Second):
		return c.log()
	}
}

func (c *Cluster) log() string {
	const most = 4 << 10
	log, _ := os.ReadFile(filepath.Join(c.dir.Path, "log")) // if it is gone, there is nothing to show
	return strings.ToValidUTF8(strings.TrimSpace(string(log[max(0, len(log)-most):])), "")
}

// Stop ends the server, and returns when its folder is gone.
func (c *Cluster) Stop() error {
	_ = c.lifeline.Close() // it may be closed already, or nil
	return c.dir.Remove()
}

func (c *Cluster) start(ctx context.Context) error {
	log, err := os.Create(filepath.Join(c.dir.Path, "log"))
	if err != nil {
		return err
	}
	defer log.Close() //nolint:errcheck // only its copies are written to

	// If this process dies, initdb is left to finish: it too has shared memory.
	initdb := c.command(log, filepath.Join(c.bin, "initdb"),
		"--pgdata=data", "--username="+Superuser, "--auth=trust", "--locale=C", "--encoding=UTF8", "--no-sync")
	initdb.Stdout = nil
	if err := initdb.Run(); errors.Is(err, os.ErrPermission) {
		return fmt.Errorf("the user %s, who is to run the server, may not run the programs in %s", c.owner.name, c.bin)
	} else if err != nil {
		return fmt.Errorf("initdb failed (%w): %s", err, c.log())
	}
	if err := c.launch(log); err != nil {
		return err
	}
	return c.await(ctx)
}

// command runs in a session of its own, out of reach of a signal to our group.
func (c *Cluster) command(log *os.File, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.dir.Path, log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: c.owner.credential}
	c.dir.Share(cmd)
	return cmd
}

func (c *Cluster) launch(log *os.File) error {
	server := c.command(log, "/bin/sh", "-c", tether, "planfuzz-tether", filepath.Join(c.bin, "postgres"),
		"-D", "data", "-k", c.dir.Path, "-p", "5432", "--listen_addresses=",
		"--fsync=off", "--wal_level=minimal", "--max_wal_senders=0", "--autovacuum=off", "--jit=off",
		"--restart_after_crash=off",
		"--dynamic_shared_memory_type=mmap", // files in the folder, where the default would outlive a killed server
		"--log_min_messages=log",            // crashes, and not every statement that is refused
		"--log_min_error_statement=fatal", "--log_checkpoints=off",
	)
	if runtime.GOOS == "linux" {
		// A busy backend does not otherwise notice that its server was killed.
		server.Args = append(server.Args, "--client_connection_check_interval=200ms")
	}
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return err
	}
	defer watched.Close() //nolint:errcheck // the tether has its own copy
	server.Stdin, c.lifeline, c.exited = watched, lifeline, make(chan struct{})
	if err := server.Start(); err != nil {
		return err
	}
	go func() {
		c.ending = server.Wait()
		close(c.exited)
	}()
	return nil
}

// await returns when the server's lock file says that it is ready, as pg_ctl does.
func (c *Cluster) await(ctx context.Context) error {
	const segmentLine, statusLine = 6, 7
	for {
		text, _ := os.ReadFile(filepath.Join(c.dir.Path, "data", "postmaster.pid")) // it may not be there yet
		if lines := strings.Split(string(text), "\n"); len(lines) > statusLine && strings.TrimSpace(lines[statusLine]) == "ready" {
			releaseSegment(lines[segmentLine])
			return nil
		}
		select {
		case <-c.exited:
			return fmt.Errorf("the server would not start: %s", c.log())
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// releaseSegment has the kernel destroy the server's System V segment once its last
// process is gone. A server that is killed cannot remove it itself.
func releaseSegment(keyAndID string) {
	var key, id int
	if _, err := fmt.Sscan(keyAndID, &key, &id); err == nil {
		_, _ = unix.SysvShmCtl(id, unix.IPC_RMID, nil) // if this fails, a clean shutdown still removes it
	}
}
