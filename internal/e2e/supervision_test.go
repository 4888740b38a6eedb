package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/planfuzz/planfuzz/internal/finding"
)

var poisoned = []string{"--seed-workload", "testdata/poisoned.yaml", "--jobs", "2"}

// These run one at a time. A planner that spins would starve the others of the
// core that they need to reply within their timeouts.
func TestMisbehavingPlanners(t *testing.T) {
	untouched := campaign(t, slices.Concat(poisoned, []string{"--cases", "2"})...)
	for _, test := range []struct {
		flags  string
		kind   finding.Kind
		detail string
	}{
		{"-fault panic", "crash", "panic: poisoned"},
		{"-fault panic -concurrent", "crash", "panic: poisoned"},
		{"-fault exit", "crash", "exit status 7"},
		{"-fault error", "crash", "error: poisoned"},
		{"-fault spin", "hang", "no reply within"},
		{"-fault stop", "hang", "a signal had stopped it"},
		{"-fault nan", "bad-reply", "a cost of NaN"},
		{"-fault negative", "bad-reply", "a negative cost"},
		{"-fault no-status", "bad-reply", "no status"},
	} {
		t.Run(test.flags, func(t *testing.T) {
			pids := t.TempDir()
			// These two relations replace the poisoned query, and so may hold.
			flags := []string{"--cases", "3", "--planner", faulty(test.flags + " -pids " + pids), "--skip-relations", "k,more-data"}
			if test.kind == "hang" {
				flags = append(flags, "--case-timeout-s", "1.25")
			}
			r := campaign(t, slices.Concat(poisoned, flags)...)
			_, _, crashed := r.totals()
			if len(r.Findings) != 1 || r.Findings[0].Kind != test.kind || r.Findings[0].Queries != 1 || r.Findings[0].Count != crashed {
				t.Fatalf("want one %s on one query: %+v\n%s", test.kind, r.Findings, r.stdout)
			}
			draft := r.file(t, r.Findings[0].Draft)
			for _, want := range []string{test.detail, "\n    free_bytes{mount=\"poison\"}\n", "````text\nlast words ``` \\x1b[2J"} {
				if !strings.Contains(draft, want) {
					t.Errorf("the draft lacks %q:\n%s", want, draft)
				}
			}
			if r.Planner.Restarts == 0 || strings.Contains(r.stdout, "did not recur") {
				t.Errorf("%d restarts:\n%s", r.Planner.Restarts, r.stdout)
			}
			checkUnharmed(t, r, untouched)
			checkGone(t, pids)
			if err := exec.Command("sh", "-c", shellBlock.FindStringSubmatch(draft)[1]).Run(); exitCode(err) != 1 {
				t.Errorf("the draft's command ended with %v, and the fault is still there", err)
			}
		})
	}
}

// checkUnharmed compares with the two cases that the fault does not touch.
func checkUnharmed(t *testing.T, r, untouched run) {
	t.Helper()
	for _, got := range r.Relations {
		for _, want := range untouched.Relations {
			if want.Crashed = got.Crashed; got.Name == want.Name && got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		}
	}
}

// checkGone waits for the end of every process that is named in a folder.
func checkGone(t *testing.T, pids string) {
	t.Helper()
	entries, _ := os.ReadDir(pids)
	if len(entries) == 0 {
		t.Fatal("the planner noted no process")
	}
	for _, entry := range entries {
		eventually(t, "process "+entry.Name()+" ends", func() bool { return !isRunning(entry.Name()) })
	}
}

// isRunning is false for a zombie, which only waits for init to notice it.
func isRunning(pid string) bool {
	state, err := os.ReadFile("/proc/" + pid + "/stat")
	if runtime.GOOS != "linux" {
		state, err = exec.Command("ps", "-o", "state=", "-p", pid).Output()
		return err == nil && !bytes.Contains(state, []byte("Z"))
	}
	return err == nil && !bytes.Contains(state, []byte(") Z "))
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain until " + what)
		}
	}
}

func TestCrashInPrice(t *testing.T) {
	t.Parallel()
	r := campaign(t, slices.Concat(poisoned, []string{"--cases", "3", "--relations", "f,reordered", "--planner", faulty("-fault price-panic")})...)
	if len(r.Findings) != 1 || r.Findings[0].Kind != "crash" || r.Relations[0].Crashed != 1 || r.Relations[1].Holds != 1 {
		t.Fatal(r.stdout)
	}
	if draft := r.file(t, r.Findings[0].Draft); !strings.Contains(draft, "when it prices a witness") {
		t.Error(draft)
	}
}

func TestHarmlessFaultsChangeNoVerdict(t *testing.T) {
	t.Parallel()
	flags := []string{"--cases", "12", "--planner"}
	want := campaign(t, append(flags, faulty(""))...)

	noisy := campaign(t, append(flags, faulty("-fault noise"))...)
	if !reflect.DeepEqual(noisy.Relations, want.Relations) || noisy.Planner.Restarts > 0 || strings.Contains(noisy.stdout, "noise noise") {
		t.Errorf("with noise:\n%s\nwithout:\n%s", noisy.stdout, want.stdout)
	}

	// This one dies of its fortieth call, whatever that is.
	tired := campaign(t, append(flags, faulty("-fault tires"))...)
	if !reflect.DeepEqual(tired.Relations, want.Relations) || tired.Planner.Restarts == 0 {
		t.Errorf("with crashes that do not recur:\n%s\nwithout:\n%s", tired.stdout, want.stdout)
	}
	if summary := tired.file(t, "summary.md"); !strings.Contains(summary, "too tired to go on") || !strings.Contains(summary, "In flight") {
		t.Error(summary)
	}
}

// startEndless starts a campaign that would go on for long, and waits until it is under way.
func startEndless(t *testing.T, dir, pids string) (cmd *exec.Cmd, stdout *bytes.Buffer) {
	t.Helper()
	cmd, stdout = fuzzer(dir, "--time-budget-s", "600", "--jobs", "2", "--planner", faulty("-disable-rule share-equal -pids "+pids)), &bytes.Buffer{}
	cmd.Stdout, cmd.Env = stdout, append(os.Environ(), "TMPDIR="+filepath.Dir(dir))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	eventually(t, "the second job's planner starts", func() bool {
		entries, _ := os.ReadDir(pids)
		return len(entries) == 2
	})
	time.Sleep(4 * time.Second) // nothing outside shows when the first case is done
	return cmd, stdout
}

func TestInterruptWritesWhatThereIs(t *testing.T) {
	dir, pids := filepath.Join(t.TempDir(), "out"), t.TempDir()
	cmd, stdout := startEndless(t, dir, pids)
	_ = cmd.Process.Signal(os.Interrupt)
	if err := cmd.Wait(); exitCode(err) != 130 {
		t.Fatalf("ended with %v:\n%s", err, stdout)
	}
	r := readRun(t, dir, stdout.String())
	if r.Complete || r.Checks == 0 || len(r.Findings) == 0 || r.Planner.Restarts > 0 || r.file(t, r.Findings[0].Draft) == "" {
		t.Errorf("%+v", r.Summary)
	}
	checkGone(t, pids)
}

// The fuzzer is killed while its planners start, and when they have children.
func TestNothingOutlivesAKilledFuzzer(t *testing.T) {
	t.Parallel()
	for _, processes := range []int{1, 4} {
		tmp, pids := t.TempDir(), t.TempDir()
		cmd := fuzzer(filepath.Join(t.TempDir(), "out"), "--time-budget-s", "600", "--jobs", "2", "--planner", faulty("-fault none -pids "+pids))
		startIn(t, cmd, tmp)
		eventually(t, "the planners start", func() bool { return len(entries(pids)) >= processes })
		_ = cmd.Process.Kill()
		checkGone(t, pids)
		eventually(t, "the temporary files are gone", func() bool { return len(entries(tmp)) == 0 })
	}
}

func TestMemoryCap(t *testing.T) {
	t.Parallel()
	for _, fault := range []string{"eat", "child-eats"} {
		pids := t.TempDir()
		flags := []string{"--cases", "3", "--relations", "f", "--max-shrink-attempts", "0", "--max-memory-mb", "300"}
		r := campaign(t, slices.Concat(poisoned, flags, []string{"--planner", faulty("-fault " + fault + " -pids " + pids)})...)
		if len(r.Findings) != 1 || r.Findings[0].Kind != "crash" || r.Relations[0].Holds != 2 {
			t.Fatal(r.stdout)
		}
		if draft := r.file(t, r.Findings[0].Draft); !strings.Contains(draft, "more memory than the cap of 300 MiB") || !strings.Contains(draft, "--max-memory-mb 300") {
			t.Error(draft)
		}
		checkGone(t, pids)
	}
	output, err := fuzzer(filepath.Join(t.TempDir(), "out"), "--max-memory-mb", "1").CombinedOutput()
	if exitCode(err) != 3 || !strings.Contains(string(output), "would not start: it took more memory than the cap of 1 MiB") {
		t.Errorf("%v: %s", err, output)
	}
}

func TestTimeBudgetEndsAHang(t *testing.T) {
	pids := t.TempDir()
	r := campaign(t, slices.Concat(poisoned, []string{"--time-budget-s", "6", "--planner", faulty("-fault sleep -pids " + pids)})...)
	// Each job is stuck in a batch, whose size depends on how quick the first cases were.
	if r.Checks == 0 || !regexp.MustCompile(`still working on [2-4] cases`).MatchString(r.stdout) {
		t.Error(r.stdout)
	}
	checkGone(t, pids)
}
