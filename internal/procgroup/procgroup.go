// Package procgroup runs a program so that nothing that it starts outlives it, or
// outlives this process, even if that gets SIGKILL.
//
// The program joins a new process group, whose leader is a guard: a shell that waits
// for the end of a pipe from this process, and then kills the group.
package procgroup

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

const guardScript = `trap '' HUP INT TERM; read -r _; kill -s KILL 0`

// drainTime is how long the output is read after the group's end. Only a process
// that has left the group can hold it open that long.
const drainTime = 250 * time.Millisecond

// A Group is a program and all that it has started.
type Group struct {
	// Pid is the program's.
	Pid int

	// kill does nothing after the first call: the group's number may be another's by then.
	kill    func()
	program *os.Process
	ended   chan struct{}
	state   *os.ProcessState
}

// Start starts cmd, and copies its output to stdout and stderr until they fail.
func Start(cmd *exec.Cmd, stdout, stderr io.Writer) (*Group, error) {
	g := &Group{ended: make(chan struct{})}
	id, unguarded, err := g.guard()
	if err != nil {
		return nil, fmt.Errorf("starting the guard of a process group: %w", err)
	}
	cmd.SysProcAttr = joining(id)
	drain, err := startCopying(cmd, stdout, stderr)
	if err != nil {
		g.kill()
		return nil, err
	}
	g.Pid, g.program = cmd.Process.Pid, cmd.Process
	go func() {
		g.state, _ = cmd.Process.Wait() // unlike cmd.Wait, it leaves the pipes to drain
		g.kill()
		drain()
		<-unguarded
		close(g.ended)
	}()
	return g, nil
}

// guard makes the group. If the guard is killed from outside, so is the rest.
func (g *Group) guard() (id int, unguarded <-chan struct{}, err error) {
	guard := exec.Command("/bin/sh", "-c", guardScript, "planfuzz-guard")
	guard.Dir, guard.Env, guard.SysProcAttr = "/", []string{}, &syscall.SysProcAttr{Setpgid: true}
	if _, err := guard.StdinPipe(); err != nil { // Wait closes it
		return 0, nil, err
	}
	if err := guard.Start(); err != nil {
		return 0, nil, err
	}
	id, gone := guard.Process.Pid, make(chan struct{})
	g.kill = sync.OnceFunc(func() { _ = syscall.Kill(-id, syscall.SIGKILL) })
	go func() {
		_ = guard.Wait() // it only ever ends by a signal
		g.kill()
		close(gone)
	}()
	return id, gone, nil
}

// startCopying starts cmd. drain returns when all of its output has been copied.
func startCopying(cmd *exec.Cmd, stdout, stderr io.Writer) (drain func(), err error) {
	outPipe, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	errPipe, err := cmd.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	var copying sync.WaitGroup
	for from, to := range map[io.ReadCloser]io.Writer{outPipe: stdout, errPipe: stderr} {
		copying.Go(func() {
			_, _ = io.Copy(to, from) // whoever owns the writer knows why it failed
			_ = from.Close()
		})
	}
	return func() {
		defer time.AfterFunc(drainTime, func() { _, _ = outPipe.Close(), errPipe.Close() }).Stop()
		copying.Wait()
	}, nil
}

// Ended is closed once the program has ended, and the rest of its group is killed.
func (g *Group) Ended() <-chan struct{} { return g.ended }

// Wait returns how the program ended.
func (g *Group) Wait() *os.ProcessState {
	<-g.ended
	return g.state
}

// Kill ends the program and all that it started, even if they are frozen.
func (g *Group) Kill() {
	g.kill()
	_ = g.program.Kill() // it may have made a group of its own, as timeout(1) does
	<-g.ended
}
