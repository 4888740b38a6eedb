package e2e

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/render"
)

var buildStandIn = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-o", filepath.Join(bin, "stand in's"), "./testdata/stand-in").CombinedOutput()
})

// throughExec is --planner for the stand-in, with more arguments to exec before it.
func throughExec(t *testing.T, flags []string, args ...string) string {
	t.Helper()
	if output, err := buildStandIn(); err != nil {
		t.Fatalf("building the stand-in: %v\n%s", err, output)
	}
	words := slices.Concat([]string{filepath.Join(bin, "planner-oracle"), "exec"}, flags)
	if program := filepath.Join(bin, "stand in's"); len(args) == 0 {
		words = append(words, "--program", program)
	} else {
		words = slices.Concat(words, []string{"--", program, "--workload={workload}", "{tables}"}, args)
	}
	return render.Command(words...)
}

func plantedFault(t *testing.T, fault ...string) string {
	t.Helper()
	flags := []string{"--workload-format", "asap", "--cost", ".stage3_plan_selection.cost.cost_per_second"}
	return throughExec(t, flags, slices.Concat([]string{"--run-until", "stage3", "--format", "json", "-fault"}, fault)...)
}

// The stand-in keeps these relations, unless it has a fault.
const keptByStandIn = "f,reordered,renamed,repeatable,more-data"

func TestExecConfigsForASAPPlanner(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"asap-stage-pipeline.json", "asap-planner.json"} {
		planner := throughExec(t, []string{"--config", filepath.Join(root, "examples/exec", file)})
		for _, language := range []string{"promql", "sql"} {
			r := campaign(t, "--planner", planner, "--cases", "4", "--language", language, "--relations", keptByStandIn+",no-raw-retention")
			if len(r.Findings) > 0 || r.Relations[0].Holds == 0 || strings.Contains(r.stdout, "no-raw-retention  ") {
				t.Errorf("%s, %s:\n%s", file, language, r.stdout)
			}
		}
	}
}

// ownCommands returns the program's own commands in the only draft.
func ownCommands(t *testing.T, r run) []string {
	t.Helper()
	if len(r.Findings) != 1 {
		t.Fatalf("want one finding:\n%s", r.stdout)
	}
	draft := r.file(t, r.Findings[0].Draft)
	commands := strings.Split(strings.TrimSpace(shellBlock.FindStringSubmatch(draft)[1]), "\n")[1:]
	if len(commands) == 0 || !strings.Contains(draft, `"repeating_queries"`) {
		t.Fatal(draft)
	}
	return commands
}

// paste runs a line in a shell in another folder, and ends all of it with ctx.
func paste(ctx context.Context, t *testing.T, line string) (string, error) {
	t.Helper()
	cmd := exec.CommandContext(ctx, "sh", "-c", line)
	cmd.Dir, cmd.SysProcAttr = t.TempDir(), &syscall.SysProcAttr{Setpgid: true}
	cmd.Env = append(os.Environ(), "TMPDIR="+cmd.Dir)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func TestExecFindsAWrongCost(t *testing.T) {
	t.Parallel()
	for fault, relation := range map[string]string{"order": "reordered", "name": "renamed", "constant": "more-data"} {
		t.Run(fault, func(t *testing.T) {
			r := campaign(t, "--planner", plantedFault(t, fault), "--cases", "6", "--language", "promql", "--relations", keptByStandIn, "--max-shrink-attempts", "40")
			commands := ownCommands(t, r)
			if f := r.Findings[0]; f.Relation != relation || f.Kind != finding.KindViolation || len(commands) != 2 {
				t.Fatalf("%+v\n%s", f, commands)
			}
			for _, command := range commands {
				output, err := paste(t.Context(), t, command)
				cost := regexp.MustCompile(`"cost_per_second": [^}]+`).FindString(output)
				if draft := r.file(t, r.Findings[0].Draft); err != nil || cost == "" || !strings.Contains(draft, cost) {
					t.Errorf("%s\nended with %v, and printed %s\n%s", command, err, output, draft)
				}
			}
		})
	}
}

func TestExecFindsAFailure(t *testing.T) {
	for _, test := range []struct {
		fault, says string
		kind        finding.Kind
		exit        int
	}{
		{"crash", "attempt to divide by zero", "crash", 101},
		{"garbage", "all done", "bad-reply", 0},
		{"hang", "thinking", "hang", -1},
	} {
		t.Run(test.fault, func(t *testing.T) {
			pids, flags := t.TempDir(), []string{"--cases", "3", "--relations", "f", "--max-shrink-attempts", "0"}
			if test.kind == "hang" {
				flags = append(flags, "--case-timeout-s", "1")
			}
			r := campaign(t, slices.Concat(poisoned, flags, []string{"--planner", plantedFault(t, test.fault, "-pids", pids)})...)
			command := ownCommands(t, r)[0]
			if draft := r.file(t, r.Findings[0].Draft); r.Findings[0].Kind != test.kind || !strings.Contains(draft, test.says) {
				t.Fatal(draft)
			}
			if test.kind == "hang" {
				checkGone(t, pids)
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			if output, err := paste(ctx, t, command); exitCode(err) != test.exit || !strings.Contains(output, test.says) {
				t.Errorf("%s\nended with %v, and printed %s", command, errors.Join(err, ctx.Err()), output)
			}
		})
	}
}

func TestHungProgramEndsWithAKilledFuzzer(t *testing.T) {
	t.Parallel()
	tmp, pids := t.TempDir(), t.TempDir()
	cmd := fuzzer(filepath.Join(t.TempDir(), "out"), slices.Concat(poisoned, []string{"--planner", plantedFault(t, "hang", "-pids", pids)})...)
	startIn(t, cmd, tmp)
	eventually(t, "the program hangs", func() bool { return len(entries(pids)) >= 2 })
	_ = cmd.Process.Kill()
	checkGone(t, pids)
	eventually(t, "the temporary files are gone", func() bool { return len(entries(tmp)) == 0 })
}

// startIn starts cmd with its own folder for temporary files.
func startIn(t *testing.T, cmd *exec.Cmd, tmp string) {
	t.Helper()
	cmd.Env = append(os.Environ(), "TMPDIR="+tmp)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
}

func entries(dir string) []os.DirEntry {
	all, _ := os.ReadDir(dir)
	return all
}
