package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/journal"
)

var (
	kills        = flag.Int("kills", 3, "how often a campaign is killed and resumed")
	durableCases = flag.Int("durable-cases", 24, "the cases of the campaigns that are killed, sharded and run on many jobs")
)

// sameAs wants the same counts and findings, and the same drafts to the letter.
func (r run) sameAs(t *testing.T, alone run) {
	t.Helper()
	if r.Cases != alone.Cases || !r.Complete || !reflect.DeepEqual(r.Relations, alone.Relations) || !reflect.DeepEqual(r.Findings, alone.Findings) || !reflect.DeepEqual(r.Reasons, alone.Reasons) {
		t.Fatalf("got\n%s\nwant\n%s", r.stdout, alone.stdout)
	}
	if got, want := r.files(), alone.files(); !slices.Equal(got, want) {
		t.Errorf("the files are %v, want %v", got, want)
	}
	for _, f := range r.Findings {
		if got, want := strings.ReplaceAll(r.file(t, f.Draft), r.dir, alone.dir), alone.file(t, f.Draft); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func (r run) files() (names []string) {
	for _, dir := range []string{r.dir, r.dir + "/findings"} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	return names
}

func TestHoweverItIsRunACampaignEndsTheSame(t *testing.T) {
	t.Parallel()
	for name, args := range map[string][]string{
		"run":     {"run", "--planner", lacking("filter")},
		"compare": {"compare", "--a", whole(), "--b", lacking("filter"), "--relations", "b,p,renamed,added-query"},
	} {
		t.Run(name, func(t *testing.T) {
			args := slices.Clip(append(args, "--cases", strconv.Itoa(*durableCases)))
			alone := exiting(t, 0, append(args, "--jobs", "1")...)
			if len(alone.Findings) == 0 {
				t.Fatal(alone.stdout)
			}
			t.Run("on eight jobs", func(t *testing.T) { exiting(t, 0, append(args, "--jobs", "8")...).sameAs(t, alone) })
			t.Run("killed", func(t *testing.T) { killedAndResumed(t, args, alone).sameAs(t, alone) })
			t.Run("in shards", func(t *testing.T) { checkShards(t, args, alone) })
			if name == "run" {
				t.Run("on a full disk", func(t *testing.T) { resumedAfterAFullDisk(t, args).sameAs(t, alone) })
			}
		})
	}
}

func resumed(t *testing.T, dir string, args []string) run {
	t.Helper()
	stdout, _ := ends(t, 0, dir, append(args, "--resume")...)
	return readRun(t, dir, stdout)
}

func killedAndResumed(t *testing.T, args []string, alone run) run {
	t.Helper()
	dir, random := filepath.Join(t.TempDir(), "out"), rand.New(rand.NewPCG(1, 2))
	var reached []int
	for range *kills {
		cmd := exec.Command(bin+"/fuzzer", append(args, "--resume", "--out", dir, "--jobs", strconv.Itoa(1+random.IntN(3)))...)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		// The first lives until it has saved some work, so that there is some to go on from.
		for deadline := time.Now().Add(time.Minute); len(reached) == 0 && casesSaved(dir) == 0 && time.Now().Before(deadline); {
			time.Sleep(10 * time.Millisecond)
		}
		time.Sleep(time.Duration(random.Float64() * 2 * alone.Elapsed / float64(*kills) * float64(time.Second)))
		_ = cmd.Process.Kill()
		if code := exitCode(cmd.Wait()); code > 0 {
			t.Fatalf("it ended with %d", code)
		}
		checks, _ := filepath.Glob(dir + "/findings/*[^d].json")
		for _, path := range checks {
			if _, err := finding.Load(path); err != nil {
				t.Error(err)
			}
		}
		reached = append(reached, casesSaved(dir))
	}
	if t.Log("the cases saved at each kill:", reached); !slices.IsSorted(reached) || reached[0] == 0 {
		t.Error("work was lost")
	}
	return resumed(t, dir, args)
}

func casesSaved(dir string) int {
	if j, err := journal.Read(dir); err == nil {
		return j.Cases
	}
	return 0
}

// A limit on the size of files stands in for the disk. The first journal is within it.
func resumedAfterAFullDisk(t *testing.T, args []string) run {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "out")
	output, err := exec.Command("sh", slices.Concat([]string{"-c", `ulimit -f 20; exec "$@"`, "sh", bin + "/fuzzer"}, args, []string{"--out", dir})...).CombinedOutput()
	if exitCode(err) != 3 || !strings.Contains(string(output), "--resume continues") {
		t.Errorf("%v\n%s", err, output)
	}
	return resumed(t, dir, args)
}

func checkShards(t *testing.T, args []string, alone run) {
	t.Helper()
	merge := []string{"merge"}
	for _, shard := range []int{2, 0, 3, 1} {
		merge = append(merge, exiting(t, 0, append(args, "--shard", fmt.Sprint(shard, "/4"))...).dir)
	}
	r := exiting(t, 0, merge...)
	lost := slices.DeleteFunc(alone.ids(), func(id string) bool { return slices.Contains(r.ids(), id) })
	if !r.Complete || r.Cases != alone.Cases || !reflect.DeepEqual(r.Relations, alone.Relations) || len(lost) > 0 {
		t.Errorf("lost %v, in\n%s\nwant\n%s", lost, r.stdout, alone.stdout)
	}
	if c := r.Comparison; c != nil && (c.Dearer != alone.Comparison.Dearer || !reflect.DeepEqual(c.Spread, alone.Comparison.Spread)) {
		t.Errorf("got %+v, want %+v", c, alone.Comparison)
	}
}

func TestFindingsReachTheDiskAsTheyAreFound(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "out")
	args := []string{"--disable-rule", "filter", "--relations", "b", "--jobs", "1", "--time-budget-s", "600"}
	cmd := fuzzer(dir, args...)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if _, err := os.Stat(dir + "/summary.json"); err == nil {
			break
		}
	}
	if r := readRun(t, dir, ""); r.Complete || len(r.Findings) == 0 {
		t.Errorf("got %+v", r.Summary)
	}
	if _, stderr := ends(t, 2, dir, append(args, "--resume")...); !strings.Contains(stderr, "another fuzzer is writing") {
		t.Error(stderr)
	}
}
