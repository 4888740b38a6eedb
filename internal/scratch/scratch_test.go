package scratch

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func filled(t *testing.T, parent string) *Dir {
	d, err := New(parent, "it's a $(folder) ")
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(d.Path, "file"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	return d
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestRemoveWaitsForThoseWhoShare(t *testing.T) {
	d, copied := filled(t, t.TempDir()), filepath.Join(t.TempDir(), "copy")
	late := exec.Command("sh", "-c", `sleep 0.1; cp "$0/file" "$1"`, d.Path, copied)
	d.Share(late)
	if err := late.Start(); err != nil {
		t.Fatal(err)
	}
	if err := d.Remove(); err != nil || exists(d.Path) {
		t.Errorf("the folder is still there: %v", err)
	}
	if err := late.Wait(); err != nil {
		t.Errorf("the folder went while it was shared: %v", err)
	}
}

func TestMissingParent(t *testing.T) {
	if _, err := New(filepath.Join(t.TempDir(), "absent"), "x"); err == nil || !strings.Contains(err.Error(), "absent") {
		t.Errorf("got %v, want an error that names the parent", err)
	}
}

func TestKilledWithItsGroup(t *testing.T) {
	if parent := os.Getenv("SCRATCH_PARENT"); parent != "" {
		d := filled(t, parent)
		fmt.Println(d.Path)
		time.Sleep(time.Minute)
		t.Fatal("not killed", d.Remove())
	}
	owner := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	owner.Env, owner.SysProcAttr = append(os.Environ(), "SCRATCH_PARENT="+t.TempDir()), &syscall.SysProcAttr{Setpgid: true}
	out, _ := owner.StdoutPipe()
	if err := owner.Start(); err != nil {
		t.Fatal(err)
	}
	path, _ := bufio.NewReader(out).ReadString('\n')
	if path = strings.TrimSuffix(path, "\n"); !exists(path) {
		t.Errorf("no folder at %q", path)
	}
	_ = syscall.Kill(-owner.Process.Pid, syscall.SIGKILL)
	_ = owner.Wait()
	for deadline := time.Now().Add(30 * time.Second); exists(path); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the folder outlived its owner")
		}
	}
}
