package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/planfuzz/planfuzz/internal/testenv"
)

// The two examples are the same planner, so one without the SDK must fare the same.
func TestPluginInAnotherLanguage(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(root, "examples/node-planner")
	if _, err := os.Stat(filepath.Join(dir, "node_modules")); err != nil {
		testenv.Missing(t, "Node.js, and `npm ci` in examples/node-planner")
	}
	node := "node " + filepath.Join(dir, "planner.js")
	if output, err := exec.Command(filepath.Join(bin, "fuzzer"), "check-planner", "--planner", node).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	flags := []string{"--cases", "10", "--jobs", "1", "--max-shrink-attempts", "0", "--planner"}
	got, want := campaign(t, append(flags, node)...), campaign(t, append(flags, filepath.Join(bin, "minimal-planner"))...)
	if !reflect.DeepEqual(got.Relations, want.Relations) || len(got.Findings) == 0 || got.Planner.Restarts > 0 {
		t.Errorf("in Node.js:\n%s\nin Go:\n%s", got.stdout, want.stdout)
	}
}
