package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	// The programs are built by the go command. These tell its test cache what from.
	_ "github.com/planfuzz/planfuzz/internal/fuzzer"
	_ "github.com/planfuzz/planfuzz/internal/oracle"
	"github.com/planfuzz/planfuzz/internal/report"
)

var (
	// bin holds fuzzer, planner-oracle, the examples and the planners of testdata.
	bin        string
	buildFlags []string
)

const root = "../.."

func TestMain(m *testing.M) {
	var err error
	if bin, err = os.MkdirTemp("", "planfuzz-bin"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(bin) }()
	args := append(append([]string{"build"}, buildFlags...), "-o", bin, "./cmd/...", "./examples/...", "./internal/e2e/testdata/faulty", "./internal/e2e/testdata/executor")
	build := exec.Command("go", args...)
	build.Dir = root
	if output, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building the programs: %v\n%s", err, output))
	}
	// A race ends the program that has it. Without the sleep at exit, tests are quick.
	_ = os.Setenv("GORACE", "halt_on_error=1 atexit_sleep_ms=0")
	m.Run()
}

func TestScripts(t *testing.T) {
	t.Parallel()
	cases, _ := filepath.Abs("testdata/cases")
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("CASES", cases)
			env.Setenv("STORED", filepath.Join(cases, "../format-1"))
			env.Setenv("GORACE", os.Getenv("GORACE"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits CODE PROGRAM ARG... runs a program that must end with that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if got := fmt.Sprint(exitCode(ts.Exec(args[1], args[2:]...))); got != args[0] {
		ts.Fatalf("exit code %s, want %s", got, args[0])
	}
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -1
	}
	return 0
}

// A run is a campaign that has ended.
type run struct {
	report.Summary
	dir, stdout string
}

func fuzzer(dir string, args ...string) *exec.Cmd {
	return exec.Command(filepath.Join(bin, "fuzzer"), append([]string{"--out", dir}, args...)...)
}

// campaign runs the fuzzer, which must exit with 0.
func campaign(t testing.TB, args ...string) run {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "out dir's")
	var stderr bytes.Buffer
	cmd := fuzzer(dir, args...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, stdout, &stderr)
	}
	return readRun(t, dir, string(stdout))
}

func readRun(t testing.TB, dir, stdout string) run {
	t.Helper()
	r := run{dir: dir, stdout: stdout}
	if err := json.Unmarshal([]byte(r.file(t, "summary.json")), &r.Summary); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r run) file(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(r.dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// totals adds up the verdicts of all relations.
func (r run) totals() (violated, inconclusive, crashed int) {
	for _, rel := range r.Relations {
		violated, inconclusive, crashed = violated+rel.Violated, inconclusive+rel.Inconclusive, crashed+rel.Crashed
	}
	return violated, inconclusive, crashed
}

func faulty(flags string) string { return filepath.Join(bin, "faulty") + " " + flags }
