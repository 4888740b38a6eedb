package e2e

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/testenv"
)

func TestConfirm(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		flags, relations string
		kind             finding.Kind
		evidence         relation.Evidence
		confirmed        bool
		inDraft          string
	}{
		"execution agrees":          {"-honest", "f", finding.KindViolation, relation.Proven, true, "onfirmed"},
		"the estimates mislead":     {"", "f", finding.KindViolation, relation.Likely, false, "ot confirmed"},
		"a finding's answer":        {"-wrong-on 'WITH common'", "f", finding.KindWrongResult, relation.Proven, true, "returns 2 rows in the base, and 1"},
		"a sampled check's answer":  {"-wrong-on select", "respelled", finding.KindWrongResult, relation.Proven, true, "returns 2 rows in the base, and 1"},
		"a crash only in execution": {"-crashes-on 'WITH common'", "f", "crash", relation.Proven, true, "out of bounds"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			planner := filepath.Join(bin, "executor") + " " + test.flags
			r := campaign(t, "--planner", planner, "--confirm", "--cases", "30", "--relations", test.relations, "--without-feature", "subquery,with")
			if len(r.Findings) == 0 {
				t.Fatalf("no finding:\n%s", r.stdout)
			}
			f := r.Findings[0]
			if f.Kind != test.kind || f.Evidence != test.evidence || *f.Confirmed != test.confirmed || !strings.Contains(r.file(t, f.Draft), test.inDraft) {
				t.Errorf("got %+v\n%s", f, r.file(t, f.Draft))
			}
			replay := exec.Command(filepath.Join(bin, "fuzzer"), "replay", filepath.Join(r.dir, f.Check), "--planner", planner)
			if output, err := replay.CombinedOutput(); exitCode(err) != 1 {
				t.Errorf("replay ended with %v:\n%s", err, output)
			}
		})
	}
}

// These misses are in every version from 14 to 18, and are found from generated queries.
func TestMissesInPostgres(t *testing.T) {
	t.Parallel()
	planner := filepath.Join(bin, "planner-oracle") + " postgres --bin-dir " + testenv.PostgresBin(t)
	r := campaign(t, "--planner", planner, "--cases", "1200", "--max-shrink-attempts", "0")
	var found []string
	for _, f := range r.Findings {
		if found = append(found, f.Relation, f.Variant); f.Kind != finding.KindViolation {
			t.Errorf("%s", r.file(t, f.Draft))
		}
	}
	for _, want := range []string{
		"not-in-as-not-exists", "or-across-tables-as-union", "distinct-over-key", "with-inlined", "scalar-subqueries-as-one",
		"join-along-foreign-key", "correlated-aggregate-as-join", "f-exact-duplicate", "c-coarser-grouping", "d-nested-shorter-window",
	} {
		if !slices.Contains(found, want) {
			t.Errorf("%s was not found", want)
		}
	}
	for _, reason := range r.Reasons {
		if strings.HasPrefix(reason.Reason, "unsupported") {
			t.Errorf("%d checks had a statement that is not valid: %s", reason.Count, reason.Reason)
		}
	}
}
