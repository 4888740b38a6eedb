package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

func run(t *testing.T, words ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), words[0], words[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", words, err, out)
	}
	return string(out)
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

type finding struct{ Relation, Kind, Draft string }

// The campaign is narrowed to keep it short. It finds the same with no flags.
func TestCampaign(t *testing.T) {
	dir := t.TempDir()
	fuzzer, plugin, out := filepath.Join(dir, "fuzzer"), filepath.Join(dir, "thanos"), filepath.Join(dir, "out")
	run(t, "go", "build", "-C", "../..", "-o", fuzzer, "./cmd/fuzzer")
	run(t, "go", "build", "-o", plugin)
	run(t, fuzzer, "--planner", plugin, "--out", out, "--cases", "3000", "--relations", "rule-off,respelled,c,h",
		"--without-feature", "over-time,rate,other-functions,quantile,top-k,offset,range-evaluation")
	var summary struct{ Findings []finding }
	if err := json.Unmarshal(read(t, out, "summary.json"), &summary); err != nil {
		t.Fatal(err)
	}
	draft := func(relation, kind, mention string) []byte {
		for _, f := range summary.Findings {
			if text := read(t, out, f.Draft); f.Relation == relation && f.Kind == kind && bytes.Contains(text, []byte(mention)) {
				return text
			}
		}
		t.Fatalf("no %s of %s mentions %q among %v", kind, relation, mention, summary.Findings)
		return nil
	}
	draft("respelled", "violation", "keys reordered")
	draft("h-other-statistic", "violation", "c-coarser-grouping") // one cause, so one draft
	draft("rule-off", "violation", "merge-selects")
	wrong := draft("rule-off", "wrong-result", "--disable-rule propagate-matchers")

	// The draft's commands run as pasted, and Prometheus sides with the rule switched off.
	commands := regexp.MustCompile(`(?m)^\S+ explain .*$`).FindAll(wrong, -1)
	if len(commands) != 2 {
		t.Fatalf("the draft's commands are %q", commands)
	}
	differs := regexp.MustCompile(`(?m)^query \d+: \d+ series, but `)
	with, without := run(t, "sh", "-c", string(commands[0])), run(t, "sh", "-c", string(commands[1]))
	if !differs.MatchString(with) || differs.MatchString(without) {
		t.Errorf("with the rule:\n%s\nwithout it:\n%s", with, without)
	}
}
