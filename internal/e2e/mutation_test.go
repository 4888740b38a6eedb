package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/planfuzz/planfuzz/internal/planner/rule"
	"github.com/planfuzz/planfuzz/internal/relation"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

var (
	mutationCases = flag.Int("mutation-cases", 40, "the cases of each campaign against a planner that lacks a rule")
	mutationSeeds = flag.Int("mutation-seeds", 1, "how many seeds each rule is tried on")
	mutationPairs = flag.Bool("mutation-pairs", false, "try every pair of rules, and not just a few")
)

func sharingRules() (names []string) {
	for _, r := range rule.All() {
		if r.Kind == pb.RuleKind_RULE_KIND_SHARING {
			names = append(names, r.Name)
		}
	}
	return names
}

// lacking is a planner with rules off, of which the fuzzer is told nothing.
func lacking(rules ...string) string {
	return bin + "/planner-oracle --disable-rule " + strings.Join(rules, " --disable-rule ")
}

func against(t *testing.T, planner string, seed int) run {
	t.Helper()
	return campaign(t, "--planner", planner, "--search", "memo-brute-force", "--seed", strconv.Itoa(seed), "--cases", strconv.Itoa(*mutationCases))
}

// catches reports whether a relation that knows nothing of rules or searches was violated.
func (r run) catches() bool {
	for _, rel := range r.Relations {
		if rel.Violated > 0 && rel.Name != "rule-off" && rel.Name != "search-gap" {
			return true
		}
	}
	return false
}

// TestMutants is the mutation benchmark. With -v it prints the table in the docs.
func TestMutants(t *testing.T) {
	var table strings.Builder
	table.WriteString("| Rule off | Found by | Checks until found | Drafts | Queries | Without `Price` |\n|---|---|---|---|---|---|\n")
	var drafts []int
	ids, recurring, caughtBlind := 0, 0, 0
	for _, name := range sharingRules() {
		var first, sizes, counts []int
		var found []string
		seedsOf := map[string]int{}
		for seed := 1; seed <= *mutationSeeds; seed++ {
			r := against(t, lacking(name), seed)
			if !r.catches() || len(r.Findings) > 4 {
				t.Fatalf("without %s:\n%s", name, r.stdout)
			}
			for _, f := range r.Findings {
				seedsOf[f.ID]++
				sizes, found = append(sizes, f.Queries), append(found, f.Relation)
			}
			if counts = append(counts, len(r.Findings)); testing.Verbose() { // it is only for the table
				first = append(first, checksUntilCaught(t, name, seed))
			}
		}
		if slices.Max(sizes) > 3 {
			t.Errorf("without %s, a draft has %d queries", name, slices.Max(sizes))
		}
		for _, seeds := range seedsOf {
			if ids += seeds; seeds > 1 {
				recurring += seeds
			}
		}
		blind := "missed"
		if caughtWithoutPrice(t, name, found) {
			blind, caughtBlind = "caught", caughtBlind+1
		}
		drafts = append(drafts, counts...)
		for i := range found {
			found[i], _, _ = strings.Cut(found[i], "-")
		}
		slices.Sort(found)
		fmt.Fprintf(&table, "| `%s` | %s | %s | %s | %s | %s |\n", name, strings.Join(slices.Compact(found), ", "), span(first), span(counts), span(sizes), blind)
	}
	slices.Sort(drafts)
	t.Logf("\n%s\nmedian drafts %d; %d of %d ids recur on another seed", &table, drafts[len(drafts)/2], recurring, ids)
	if drafts[len(drafts)/2] > 2 || *mutationSeeds > 1 && recurring*10 < ids*8 || caughtBlind*10 < len(sharingRules())*8 {
		t.Error("too many drafts, too few ids that recur, or too few rules caught without Price")
	}
}

// checksUntilCaught counts the checks of the shortest campaign that catches a rule.
func checksUntilCaught(t *testing.T, name string, seed int) int {
	for cases := 1; ; cases++ {
		r := campaign(t, "--planner", lacking(name), "--search", "memo-brute-force", "--seed", strconv.Itoa(seed),
			"--cases", strconv.Itoa(cases), "--max-shrink-attempts", "0", "--jobs", "1")
		if r.catches() {
			return r.Checks
		}
	}
}

// caughtWithoutPrice reports whether one of the relations that caught a rule with
// Price is violated often without it; a stray violation could be a false alarm. They
// are posed far more rarely then, so even the quick test takes some hundred cases.
func caughtWithoutPrice(t *testing.T, name string, relations []string) bool {
	r := campaign(t, "--planner", faulty("-fault no-price -disable-rule "+name), "--search", "memo-brute-force",
		"--relations", strings.Join(relations, ","), "--max-shrink-attempts", "0", "--cases", strconv.Itoa(max(400, *mutationCases)))
	for _, rel := range r.Relations {
		if rel.Violated > rel.Holds/10 {
			return true
		}
	}
	return false
}

func span(values []int) string {
	if len(values) == 0 {
		return "not measured"
	}
	if least, most := slices.Min(values), slices.Max(values); least < most {
		return fmt.Sprint(least, " to ", most)
	}
	return strconv.Itoa(values[0])
}

func TestFalseAlarmsWithoutPriceAreFewAndLikely(t *testing.T) {
	for seed := 1; seed <= *mutationSeeds; seed++ {
		r := against(t, faulty("-fault no-price"), seed)
		t.Logf("seed %d: %d drafts", seed, len(r.Findings))
		for i, f := range r.Findings {
			if i == 3 || f.Evidence != relation.Likely {
				t.Error(r.stdout)
			}
		}
	}
}

func TestNoRuleHidesAnother(t *testing.T) {
	rules := sharingRules()
	for i, a := range rules {
		for j, b := range rules[:i] {
			if !*mutationPairs && (i != j+1 || j%3 != 0) {
				continue
			}
			r := against(t, lacking(a, b), 1)
			for _, only := range []string{a, b} {
				if err := exec.Command(bin+"/fuzzer", "replay", r.dir, "--planner", lacking(only)).Run(); exitCode(err) != 1 {
					drafts, _ := os.ReadDir(filepath.Join(r.dir, "findings"))
					t.Errorf("without %s and %s, no draft is about %s: %v", a, b, only, drafts)
				}
			}
		}
	}
}
