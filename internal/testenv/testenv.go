// Package testenv finds what some tests need besides Go.
package testenv

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Missing skips the test, or in CI fails it: there, nothing may go untested.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal("CI must provide " + what)
	}
	t.Skip("needs " + what)
}

// Corpus returns the folder of public rule files, dashboards and query logs, which
// are kept beside the repository and not in it.
func Corpus(t testing.TB) string {
	t.Helper()
	_, file, _, _ := runtime.Caller(0)
	dir := filepath.Join(file, "../../../../shared/corpus")
	if _, err := os.Stat(dir); err != nil {
		Missing(t, "the corpus of public files in "+dir)
	}
	return dir
}

// RuleCorpus returns the folder of just the rule files.
func RuleCorpus(t testing.TB) string {
	t.Helper()
	return filepath.Join(Corpus(t), "rules")
}

// HiGHS skips the test if the planner answered that it could not load that library.
func HiGHS(t testing.TB, reason string) {
	t.Helper()
	if strings.Contains(reason, "needs HiGHS") {
		Missing(t, "HiGHS: "+reason)
	}
}
