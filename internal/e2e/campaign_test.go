package e2e

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/testenv"
)

// Each fixture has the shape of a miss that was reported against a real planner.
func TestKnownMisses(t *testing.T) {
	t.Parallel()
	for _, miss := range []struct{ fixture, rule, relation string }{
		{"loose-beside-exact", "looser-accuracy", "a-looser-accuracy"},
		{"one-depot-of-many", "filter", "b-filter-on-group-key"},
		{"one-pod-of-many", "filter", "p-filter-then-rollup"},
		{"one-pod-of-many", "roll-up", "p-filter-then-rollup"},
	} {
		t.Run(miss.fixture+" without "+miss.rule, func(t *testing.T) {
			t.Parallel()
			seeded := []string{"--seed-workload", "testdata/cases/" + miss.fixture + ".json", "--search", "memo-brute-force"}
			if whole := campaign(t, append(seeded, "--cases", "40")...); len(whole.Findings) > 0 {
				t.Errorf("with every rule on:\n%s", whole.stdout)
			}
			// Two cases are the two queries as written.
			asWritten := slices.Concat(seeded, []string{"--cases", "2", "--relations", miss.relation})
			for _, off := range [][]string{{"--disable-rule", miss.rule}, {"--planner", bin + "/planner-oracle --disable-rule " + miss.rule}} {
				r := campaign(t, append(off, asWritten...)...)
				if len(r.Findings) != 1 {
					t.Fatalf("want one finding:\n%s", r.stdout)
				}
				f := r.Findings[0]
				if f.Relation != miss.relation || f.Evidence != relation.Proven || f.Diagnosis != finding.MissingRule || f.Queries != 2 {
					t.Errorf("got %+v", f)
				}
				checkCommands(t, r.file(t, f.Draft))
			}
		})
	}
}

func TestDraftCommandsOutliveGoRun(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "out")
	cmd := exec.Command("go", "run", "./cmd/fuzzer", "--out", dir, "--cases", "1", "--relations", "b", "--disable-rule", "filter",
		"--seed-workload", "internal/e2e/testdata/cases/one-depot-of-many.json")
	cmd.Dir = root
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	r := readRun(t, dir, "")
	draft := r.file(t, r.Findings[0].Draft)
	if strings.Contains(draft, "go-build") {
		t.Errorf("the draft names an executable that will not last:\n%s", draft)
	}
	checkCommands(t, draft)
}

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)\n```")
	costRow    = regexp.MustCompile(`(?m)^\| (base|related|witness|alone|extra|excess) \| .* \| (\S+) \|$`)
)

// checkCommands pastes a draft's commands into a shell, in another folder.
func checkCommands(t *testing.T, draft string) {
	t.Helper()
	commands, costs := strings.Split(shellBlock.FindStringSubmatch(draft)[1], "\n"), costRow.FindAllStringSubmatch(draft, -1)
	if len(commands) != 3 || len(costs) != 6 {
		t.Fatalf("want three commands and six costs:\n%s", draft)
	}
	paste := func(command string, wantCode int, want string) {
		cmd := exec.Command("sh", "-c", command)
		cmd.Dir = t.TempDir()
		if output, err := cmd.CombinedOutput(); exitCode(err) != wantCode || !regexp.MustCompile(want).Match(output) {
			t.Errorf("%s\nended with %v, want %d and %q:\n%s", command, err, wantCode, want, output)
		}
	}
	var all []string
	for _, cost := range costs {
		all = append(all, cost[1]+" +"+regexp.QuoteMeta(cost[2])+"\n")
	}
	paste(commands[0], 1, strings.Join(all, " +"))
	paste(commands[1], 0, "^cost "+regexp.QuoteMeta(costs[0][2])+" ")
	paste(commands[2], 0, "^cost "+regexp.QuoteMeta(costs[1][2])+" ")
}

func TestExactSearchBreaksNoRelation(t *testing.T) {
	t.Parallel()
	r := campaign(t, "--seed", "5", "--cases", "150", "--search", "memo-brute-force")
	if violated, inconclusive, crashed := r.totals(); violated+crashed > 0 || inconclusive*20 > r.Checks {
		t.Error(r.stdout)
	}
	for _, rel := range r.Relations {
		if rel.Holds == 0 {
			t.Errorf("%s tested nothing", rel.Name)
		}
	}
}

func TestFindingsStandForEveryViolation(t *testing.T) {
	t.Parallel()
	one := campaign(t, "--seed", "18446744073709551615", "--cases", "40", "--disable-rule", "smaller-topk")
	counted := 0
	for _, f := range one.Findings {
		counted += f.Count
	}
	if violated, _, _ := one.totals(); counted != violated || counted == 0 {
		t.Errorf("the findings stand for %d checks, of %d violated", counted, violated)
	}
}

func TestOneCauseMakesOneDraftForEachLanguage(t *testing.T) {
	t.Parallel()
	r := campaign(t, "--cases", "30", "--search", "memo-brute-force", "--disable-rule", "share-equal", "--relations", "f,g,l")
	if len(r.Findings) != 2 || r.Findings[0].Relation != "f-exact-duplicate" || r.Findings[1].Relation != "f-exact-duplicate" {
		t.Error(r.stdout)
	}
}

func TestWithoutPriceEvidenceIsLikely(t *testing.T) {
	t.Parallel()
	flags := []string{"--cases", "60", "--search", "memo-brute-force", "--relations", "a,b,f,i", "--language", "promql", "--planner"}
	if sound := campaign(t, append(flags, faulty("-fault no-price"))...); len(sound.Findings) > 0 {
		t.Errorf("with every rule on:\n%s", sound.stdout)
	}
	r := campaign(t, append(flags, faulty("-fault no-price -disable-rule filter"))...)
	if len(r.Findings) == 0 || r.Findings[0].Relation != "b-filter-on-group-key" || r.Findings[0].Evidence != relation.Likely {
		t.Error(r.stdout)
	}
}

func TestRuleCorpus(t *testing.T) {
	t.Parallel()
	r := campaign(t, "--seed-workload", testenv.RuleCorpus(t), "--cases", "420", "--max-shrink-attempts", "50")
	conclusive := 0
	for _, rel := range r.Relations {
		if rel.Holds+rel.Violated > 0 {
			conclusive++
		}
	}
	if _, _, crashed := r.totals(); r.Input.Usable != 359 || r.Input.Skipped != 0 || crashed > 0 || conclusive < 15 {
		t.Errorf("input %+v:\n%s", r.Input, r.stdout)
	}
}
