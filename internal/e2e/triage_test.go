package e2e

import (
	"encoding/xml"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
)

func TestKnownFindingsDoNotFail(t *testing.T) {
	t.Parallel()
	on := func(code int, planner string, more ...string) run {
		return exiting(t, code, append([]string{"--planner", planner, "--search", "memo-brute-force", "--cases", "15", "--fail-on", "new"}, more...)...)
	}
	first := on(1, lacking("filter"))
	if again := on(0, lacking("filter"), "--known", first.dir); len(again.Findings) == 0 || strings.Contains(again.file(t, "junit.xml"), "<failure") {
		t.Error(again.stdout)
	}
	if more := on(1, lacking("filter", "smaller-topk", "slower-repeat"), "--known", first.dir); more.Findings[0].Known || !strings.Contains(more.file(t, "junit.xml"), "<failure") {
		t.Error(more.stdout)
	}
	for _, constant := range []string{"perByteScanned=1.05", "perOperation=0.95"} {
		if r := on(0, repriced(t, constant)+" --disable-rule filter", "--known", first.dir); !slices.Equal(r.ids(), first.ids()) {
			t.Errorf("with %s the ids %v became %v", constant, first.ids(), r.ids())
		}
	}
}

// The recipe is the one in the docs. Each version of the planner is a script.
func TestBisectNamesTheCommitThatLostARule(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(root + "/docs/ci.md")
	if err != nil {
		t.Fatal(err)
	}
	recipe := regexp.MustCompile("(?s)```sh\n(git bisect start.*?)```").FindSubmatch(page)[1]
	r := compared(t, 1, whole(), lacking("filter"), "--seed-workload", "testdata/cases/one-depot-of-many.json", "--cases", "1", "--relations", "b")
	repository := t.TempDir()
	shell := func(script string) string {
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir = repository
		cmd.Env = append(os.Environ(), "PATH="+bin+":"+os.Getenv("PATH"), "CHECK="+filepath.Join(r.dir, r.Findings[0].Check), "BUILD=cp source planner", "PLANNER=./planner",
			"GOOD=good", "GIT_CONFIG_GLOBAL=/dev/null", "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", script, err, output)
		}
		return string(output)
	}
	shell("git init -q && echo planner > .git/info/exclude")
	// The search starts in the middle, among the versions that cannot be judged.
	for n, version := range []string{whole(), "", "false", faulty("-fault no-answers"), faulty("-fault always-nan"), "", whole(), lacking("filter"), lacking("filter")} {
		change := "rm -f source"
		if version != "" {
			change = fmt.Sprintf("printf '#!/bin/sh\\nexec %%s\\n' '%s' > source && chmod +x source", version)
		}
		shell(fmt.Sprintf("%s && git add -A && git commit -q --allow-empty -m 'version %d' && { git tag good 2>/dev/null || true; }", change, n))
	}
	if output := shell(string(recipe)); !regexp.MustCompile(`(?s)is the first '?bad'? commit.*?version 7`).MatchString(output) || !strings.Contains(output, "fuzzer: ") {
		t.Error(output)
	}
}

const hostile = "<script>alert(1)</script> ``` ` ' | $(touch pwned) ]]> \x1b[31m"

// The planner charges by the byte, and fails with hostile words on a poisoned query.
const hostilePlanner = `if grep -q poison "$1"; then printf '%s\n' "$2" >&2; exit 1; fi; wc -c < "$1"`

var (
	fence    = regexp.MustCompile("^`{3,}")
	codeSpan = regexp.MustCompile("````.*?````|```.*?```|``.*?``|`.*?`")
)

// markup returns what a Markdown page has outside its code.
func markup(page string) string {
	var b strings.Builder
	open := ""
	for line := range strings.Lines(page) {
		switch ticks := fence.FindString(line); {
		case open == "" && ticks != "":
			open = ticks
		case open == "":
			b.WriteString(codeSpan.ReplaceAllString(line, ""))
		case len(ticks) >= len(open):
			open = ""
		}
	}
	return b.String()
}

func TestHostileTextStaysText(t *testing.T) {
	t.Parallel()
	work := t.TempDir()
	seeds := fmt.Sprintf("sum by (a) (x{b=\"%s\"})\n\nsum(poison{b=\"%[1]s\"})\n", hostile)
	if err := os.WriteFile(work+"/seeds.promql", []byte(seeds), 0o666); err != nil {
		t.Fatal(err)
	}
	failing := shellquote.Join(whole(), "exec", "--cost", ".", "--", "sh", "-c", hostilePlanner, "sh", "{workload}", hostile)
	flags := []string{"--seed-workload", work + "/seeds.promql", "--cases", "2", "--relations", "respelled,added-query", "--max-shrink-attempts", "0"}
	for name, args := range map[string][]string{"run": {"--planner", failing}, "compare": {"compare", "--a", whole(), "--b", failing}} {
		dir := filepath.Join(work, name+" <b> `id` 'a' | $(touch pwned)")
		stdout, stderr := ends(t, 0, dir, append(args, flags...)...)
		texts := map[string]string{"standard output": stdout, "standard error": stderr}
		_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, _ error) error {
			text, _ := os.ReadFile(filepath.Join(dir, path))
			texts[path] = string(text)
			return nil
		})
		checkStaysText(t, texts)
		r := readRun(t, dir, stdout)
		draft := r.file(t, r.Findings[0].Draft)
		if !strings.Contains(draft, `poison{b="<script>`) || !strings.Contains(draft, "\n<script>alert(1)") {
			t.Errorf("the draft lacks the query or the error:\n%s", draft)
		}
		_, next, _ := strings.Cut(stdout, "Next: ")
		paste := exec.Command("sh", "-c", next)
		paste.Dir = work
		if output, err := paste.CombinedOutput(); exitCode(err) != 1 || !strings.Contains(string(output), "1 still failing") || strings.Contains(string(output), "\x1b") {
			t.Errorf("%s: %v\n%s", next, err, output)
		}
	}
	if _, err := os.Stat(work + "/pwned"); err == nil {
		t.Error("a printed command ran the text in it")
	}
}

func checkStaysText(t *testing.T, texts map[string]string) {
	t.Helper()
	for name, text := range texts {
		if strings.Contains(text, "\x1b") {
			t.Errorf("%s has a terminal escape", name)
		}
		switch filepath.Ext(name) {
		case ".md":
			text = markup(text)
		case ".xml":
			if err := xml.Unmarshal([]byte(text), &struct{}{}); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		case ".html":
		default:
			continue
		}
		if strings.Contains(text, "<script>alert") || strings.Contains(text, "<b> `id`") {
			t.Errorf("%s has hostile text as markup:\n%s", name, text)
		}
	}
}
