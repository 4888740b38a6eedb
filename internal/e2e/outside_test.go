package e2e

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

var blows = flag.Int("blows", 8, "how often to kill or freeze a planner from outside")

// An assailant signals the planners of one campaign, each at most once.
type assailant struct {
	pids   string
	struck map[int]bool
}

// strike waits for a planner that is at the given call or later.
func (a *assailant) strike(t *testing.T, call int64, signal syscall.Signal) {
	t.Helper()
	eventually(t, "there is a planner to strike", func() bool {
		for _, entry := range entries(a.pids) {
			pid, _ := strconv.Atoi(entry.Name())
			if info, err := entry.Info(); err == nil && !a.struck[pid] && info.Size() >= call {
				a.struck[pid] = true
				return syscall.Kill(pid, signal) == nil
			}
		}
		return false
	})
}

func TestBlowsFromOutsideBlameNoWorkload(t *testing.T) {
	t.Parallel()
	flags := []string{"--cases", strconv.Itoa(*blows), "--jobs", "1", "--max-shrink-attempts", "10", "--planner"}
	want := campaign(t, append(flags, faulty("-disable-rule share-equal"))...)

	dir, tmp, slow := filepath.Join(t.TempDir(), "out"), t.TempDir(), filepath.Join(t.TempDir(), "slow")
	a := &assailant{t.TempDir(), map[int]bool{}}
	if err := os.WriteFile(slow, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	var output bytes.Buffer
	cmd := fuzzer(dir, append(flags, faulty("-disable-rule share-equal -pids "+a.pids+" -slow-while "+slow))...)
	cmd.Stdout, cmd.Stderr = &output, &output
	startIn(t, cmd, tmp)
	// In turn: at work, on the retry, during the restart, and on the next retry.
	calls := []int64{3, 1, 0, 1}
	signals := []syscall.Signal{syscall.SIGKILL, syscall.SIGKILL, syscall.SIGSTOP, syscall.SIGTERM, syscall.SIGSTOP}
	for i := range *blows {
		a.strike(t, calls[i%len(calls)], signals[i%len(signals)])
	}
	_ = os.Remove(slow)
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, &output)
	}

	got := readRun(t, dir, output.String())
	if !reflect.DeepEqual(got.Relations, want.Relations) || !reflect.DeepEqual(got.Findings, want.Findings) || len(want.Findings) == 0 {
		t.Errorf("struck:\n%s\nleft alone:\n%s", got.stdout, want.stdout)
	}
	listed := slices.DeleteFunc(strings.Split(got.file(t, "summary.md"), "\n"), func(line string) bool {
		return !strings.Contains(line, "signal: ") && !strings.Contains(line, "a signal had stopped it")
	})
	if got.Planner.Restarts != *blows || len(listed) != *blows {
		t.Errorf("%d blows, %d restarts, and these listed:\n%s", *blows, got.Planner.Restarts, strings.Join(listed, "\n"))
	}
	checkGone(t, a.pids)
	eventually(t, "the temporary files are gone", func() bool { return len(entries(tmp)) == 0 })
}
