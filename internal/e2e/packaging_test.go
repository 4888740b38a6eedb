package e2e

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

var packaging = flag.Bool("packaging", false, "build the current commit in each way that users get it, which takes minutes")

// TestPackaging expects every build to name its commit, and to find what the others do.
func TestPackaging(t *testing.T) {
	if !*packaging {
		t.Skip("needs -packaging")
	}
	clone, _ := filepath.Abs(root)
	var first *run
	for name, build := range map[string]string{
		"go install":  `git clone --quiet "$CLONE" source && GOBIN=$PWD go -C source install -buildvcs=true ./cmd/... && rm -rf source`,
		"release":     `tar -xzf "$("$CLONE/deploy/release" .)" --strip-components=1`,
		"without cgo": `tar -xzf "$(CGO_ENABLED=0 "$CLONE/deploy/release" .)" --strip-components=1`,
	} {
		t.Run(name, func(t *testing.T) {
			programs, elsewhere := t.TempDir(), t.TempDir()
			env := []string{"CLONE=" + clone, "PATH=" + programs + ":" + os.Getenv("PATH")}
			runScript(t, programs, env, build)
			want := runScript(t, clone, nil, `git describe --tags --exact-match --match 'v*' 2>/dev/null || git rev-parse --short=12 HEAD`)
			if got := runScript(t, elsewhere, env, `fuzzer --version && planner-oracle --version`); strings.Count(got, want) != 2 {
				t.Errorf("want the version %s, got:\n%s", want, got)
			}
			stdout := runScript(t, elsewhere, env, `fuzzer --cases 50 --disable-rule roll-up --planner planner-oracle --out plugin && fuzzer --cases 50 --disable-rule roll-up --out out`)
			r := readRun(t, filepath.Join(elsewhere, "out"), stdout)
			if first == nil {
				first = &r
			}
			if len(r.Findings) == 0 || !reflect.DeepEqual(r.Findings, first.Findings) || !reflect.DeepEqual(r.Relations, first.Relations) {
				t.Errorf("got:\n%s\nanother build gave:\n%s", r.stdout, first.stdout)
			}
		})
	}
	t.Run("macOS compiles", func(t *testing.T) {
		runScript(t, t.TempDir(), []string{"CLONE=" + clone}, `GOOS=darwin GOARCH=arm64 "$CLONE/deploy/release" .`)
	})
}

// runScript returns the standard output of a script that must succeed.
func runScript(t *testing.T, dir string, env []string, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), t.Output()
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return strings.TrimSpace(string(output))
}
