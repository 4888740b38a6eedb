package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/testenv"
	"github.com/planfuzz/planfuzz/internal/trial"
)

var (
	selfCases    = flag.Int("self-cases", 40, "the cases in which a build is compared with itself; 2500 make over 100,000 checks")
	compareRules = flag.Bool("compare-rules", false, "compare a build that lacks each sharing rule, and not just one")
)

// ends runs the fuzzer with --out dir, and it must exit with code.
func ends(t testing.TB, code int, dir string, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	cmd := exec.Command(filepath.Join(bin, "fuzzer"), append(slices.Clone(args), "--out", dir)...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); exitCode(err) != code {
		t.Fatalf("%s: %v, want exit code %d\n%s%s", cmd, err, code, &out, &errs)
	}
	return out.String(), errs.String()
}

// exiting is like campaign, for any command and exit code.
func exiting(t testing.TB, code int, args ...string) run {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "out")
	stdout, _ := ends(t, code, dir, args...)
	return readRun(t, dir, stdout)
}

func compared(t testing.TB, code int, a, b string, args ...string) run {
	t.Helper()
	return exiting(t, code, append([]string{"compare", "--a", a, "--b", b, "--fail-on", "any"}, args...)...)
}

func whole() string { return filepath.Join(bin, "planner-oracle") }

func (r run) ids() (ids []string) {
	for _, f := range r.Findings {
		ids = append(ids, f.ID)
	}
	slices.Sort(ids)
	return ids
}

func (r run) changes() (changes []trial.Change) {
	for _, f := range r.Findings {
		changes = append(changes, f.Change)
	}
	return changes
}

func (r run) replays(t *testing.T, code int, planner string) {
	t.Helper()
	if output, err := exec.Command(filepath.Join(bin, "fuzzer"), "replay", r.dir, "--planner", planner).CombinedOutput(); exitCode(err) != code {
		t.Errorf("replay on %s: %v, want exit code %d\n%s", planner, err, code, output)
	}
}

// The default search is a heuristic, so both builds have violations.
func TestABuildIsTheSameAsItself(t *testing.T) {
	t.Parallel()
	r := compared(t, 0, lacking("smaller-topk"), lacking("smaller-topk"), "--cases", strconv.Itoa(*selfCases))
	if c := r.Comparison; len(r.Findings) > 0 || c.Cheaper+c.Dearer > 0 || c.Same == 0 || c.Shared == 0 || r.Checks < 40**selfCases {
		t.Error(r.stdout)
	}
	t.Log(r.Checks, "checks")
}

func TestALostRuleIsOneRegression(t *testing.T) {
	t.Parallel()
	rules, cases := []string{"filter"}, "12"
	if *compareRules {
		rules, cases = sharingRules(), "100"
	}
	for _, name := range rules {
		t.Run(name, func(t *testing.T) {
			flags := []string{"--search", "memo-brute-force", "--cases", cases}
			lost, gained := compared(t, 1, whole(), lacking(name), flags...), compared(t, 0, lacking(name), whole(), append(flags, "--seed", "2")...)
			if !slices.Equal(lost.changes(), []trial.Change{trial.Regression}) || lost.Comparison.Cheaper > 0 || !strings.Contains(lost.Findings[0].Title, "without the rule "+name) {
				t.Errorf("lost:\n%s", lost.stdout)
			}
			if !slices.Equal(gained.changes(), []trial.Change{trial.Improvement}) || gained.Comparison.Dearer > 0 {
				t.Errorf("gained:\n%s", gained.stdout)
			}
			for _, r := range []run{lost, gained} {
				r.replays(t, 1, lacking(name))
				r.replays(t, 0, whole())
			}
			// Another seed gives the same id. A second lost rule does not hide behind it.
			second := map[bool]string{false: "slower-repeat", true: "filter"}[name == "slower-repeat"]
			both := compared(t, 1, whole(), lacking(name, second), append(flags, "--seed", "3", "--known", lost.dir, "--fail-on", "new")...)
			if !slices.Contains(both.ids(), lost.ids()[0]) || both.Findings[0].Known {
				t.Errorf("with %s lost too:\n%s", second, both.stdout)
			}
		})
	}
}

func TestANewCrashIsARegression(t *testing.T) {
	t.Parallel()
	flags := []string{"--seed-workload", "testdata/poisoned.yaml", "--cases", "4", "--relations", "f"}
	sound, broken := faulty(""), faulty("-fault exit")
	r := compared(t, 1, sound, broken, flags...)
	if len(r.Findings) != 1 || r.Findings[0].Kind != "crash" || r.Findings[0].Queries != 1 || !strings.Contains(r.file(t, r.Findings[0].Draft), "last words") {
		t.Error(r.stdout)
	}
	r.replays(t, 1, broken)
	r.replays(t, 0, sound)
	if fixed := compared(t, 0, broken, sound, flags...); !slices.Equal(fixed.changes(), []trial.Change{trial.Improvement}) {
		t.Error(fixed.stdout)
	}
	if shared := compared(t, 0, broken, broken, flags...); len(shared.Findings) > 0 || shared.Comparison.Shared == 0 {
		t.Error(shared.stdout)
	}
}

func TestAQueryThatIsNoLongerSupportedHasLostItsPlan(t *testing.T) {
	t.Parallel()
	r := compared(t, 1, faulty(""), faulty("-fault narrow"), "--cases", "15", "--relations", "renamed", "--language", "promql")
	if !strings.HasPrefix(r.Findings[0].Title, "B loses a plan") || !strings.Contains(r.file(t, r.Findings[0].Draft), "too fancy") {
		t.Error(r.stdout)
	}
	r.replays(t, 1, faulty("-fault narrow"))
	r.replays(t, 0, faulty(""))
}

// buildRepriced builds the reference planner with prices that the environment can change.
var buildRepriced = sync.OnceValues(func() ([]byte, error) {
	path, _ := filepath.Abs(root + "/internal/planner/cost/cost.go")
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text := strings.NewReplacer(
		"import (", "import (\n\"os\"\n\"strconv\"",
		"const Unit = ", `var Unit = os.Getenv("UNIT") + `,
		"const (\n\tperOperation", "var (\n\tperOperation",
	).Replace(string(source))
	text = regexp.MustCompile(`(?m)^\t(per\w+) += .*`).ReplaceAllString(text, `$0 * times("$1") * times("all")`)
	text += "func times(name string) float64 { if x, err := strconv.ParseFloat(os.Getenv(name), 64); err == nil { return x }; return 1 }\n"
	overlay, _ := json.Marshal(map[string]map[string]string{"Replace": {path: bin + "/cost.go"}})
	if err := cmp.Or(os.WriteFile(bin+"/cost.go", []byte(text), 0o666), os.WriteFile(bin+"/overlay.json", overlay, 0o666)); err != nil {
		return nil, err
	}
	return exec.Command("go", slices.Concat([]string{"build"}, buildFlags, []string{"-overlay", bin + "/overlay.json", "-o", bin + "/repriced", root + "/cmd/planner-oracle"})...).CombinedOutput()
})

func repriced(t *testing.T, environment string) string {
	t.Helper()
	if output, err := buildRepriced(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return fmt.Sprintf("env %s %s/repriced", environment, bin)
}

func TestAChangeOfScaleIsOneFinding(t *testing.T) {
	t.Parallel()
	// Prices are times too, so with latency bounds the plans themselves would change.
	flags := []string{"--search", "memo-brute-force", "--cases", "12", "--without-feature", "latency-bound", "--skip-relations", "relaxed-latency"}
	r := compared(t, 1, whole(), repriced(t, "all=4"), flags...)
	if len(r.Findings) != 1 || r.Findings[0].In != trial.InScale || r.Comparison.Scale != 4 {
		t.Error(r.stdout)
	}
	r.replays(t, 1, repriced(t, "all=4"))
	r.replays(t, 0, whole())

	// In another unit it is none, and hides nothing.
	quarters := repriced(t, "all=4 UNIT=quarter")
	r = compared(t, 1, whole(), quarters+" --disable-rule filter", flags...)
	if len(r.Findings) != 1 || !strings.Contains(r.Findings[0].Title, "filter") || !strings.Contains(r.stdout, "units of cost differ") {
		t.Error(r.stdout)
	}
	r.replays(t, 0, quarters)

	// With no one factor between the units, only verdicts can be compared.
	r = compared(t, 0, whole(), repriced(t, "perByteScanned=3 UNIT=other"), flags...)
	if len(r.Findings) > 0 || r.Comparison.Scale != 0 || !strings.Contains(r.stdout, "costs are not compared") {
		t.Error(r.stdout)
	}
}

func TestADearerConstantIsAFewFindings(t *testing.T) {
	t.Parallel()
	dearer := repriced(t, "perByteScanned=1.05")
	r := compared(t, 1, whole(), dearer, "--search", "memo-brute-force", "--cases", "12")
	if len(r.Findings) > 3 || slices.Contains(r.changes(), trial.Improvement) || r.Comparison.Spread["greatest"] > 1.05 || r.Comparison.Spread["median"] < 1.01 {
		t.Error(r.stdout)
	}
	r.replays(t, 1, dearer)
	r.replays(t, 0, whole())
}

func TestLuckOfAHeuristicIsToldApart(t *testing.T) {
	t.Parallel()
	if !*compareRules {
		t.Skip("it takes hundreds of cases; pass -compare-rules")
	}
	r := compared(t, 1, whole(), lacking("roll-up"), "--cases", "400")
	if !slices.Contains(r.changes(), trial.Improvement) {
		t.Errorf("no luck was met:\n%s", r.stdout)
	}
	for _, f := range r.Findings {
		if f.Change == trial.Improvement && f.Diagnosis == finding.MissingRule {
			t.Error(r.stdout)
		}
	}
}

func TestPostgres18Against17(t *testing.T) {
	t.Parallel()
	older := os.Getenv("PLANFUZZ_POSTGRES_17_BIN")
	if older == "" {
		testenv.Missing(t, "PostgreSQL 17 in PLANFUZZ_POSTGRES_17_BIN, beside 18")
	}
	server := whole() + " postgres --bin-dir "
	r := compared(t, 0, server+older, server+testenv.PostgresBin(t), "--fail-on", "never", "--cases", "1500", "--relations", "equivalent-rewrite")
	var improved []string
	for _, f := range r.Findings {
		if f.Change == trial.Improvement {
			improved = append(improved, f.Variant)
		}
	}
	if !slices.Contains(improved, "or-as-list") || !slices.Contains(improved, "self-join-on-key") || len(improved) < 3 || len(r.Findings) > 30 {
		t.Errorf("want the two known improvements among a few others:\n%s", r.file(t, "summary.md"))
	}
}
