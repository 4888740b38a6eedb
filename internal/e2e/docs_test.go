package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/lang/sql/identity"
	"github.com/planfuzz/planfuzz/internal/planner/rule"
	"github.com/planfuzz/planfuzz/internal/relation"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the docs")

var generatedPart = regexp.MustCompile(`(?s)<!-- (\w+) -->\n.*?<!-- end -->`)

// The docs' tables come from the code's, and their samples from the programs.
func TestDocsAreCurrent(t *testing.T) {
	t.Parallel()
	parts := map[string]func() string{
		"reuse":      func() string { return relationTable(true) },
		"order":      func() string { return relationTable(false) },
		"identities": identityTable,
		"rules":      ruleTable,
		"features":   func() string { return "`" + strings.Join(lang.FeatureNames(), "`, `") + "`\n" },
		"plan":       func() string { return samplePlan(t) },
		"draft":      func() string { return sampleDraft(t) },
	}
	for page, text := range docs(t) {
		current := generatedPart.ReplaceAllStringFunc(text, func(part string) string {
			name := generatedPart.FindStringSubmatch(part)[1]
			return "<!-- " + name + " -->\n" + parts[name]() + "<!-- end -->"
		})
		if *update {
			_ = os.WriteFile(page, []byte(current), 0o666)
		} else if current != text {
			t.Errorf("%s is out of date; run go test ./internal/e2e -run Docs -update", page)
		}
	}
}

// docs returns the text of each page, by its path.
func docs(t *testing.T) map[string]string {
	pages, _ := filepath.Glob(root + "/docs/*.md")
	texts := map[string]string{}
	for _, page := range append(pages, root+"/README.md", root+"/plugins/thanos/README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		texts[page] = string(text)
	}
	return texts
}

var (
	localLink   = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	punctuation = regexp.MustCompile(`[^\w\n #-]`)
)

func TestDocsHaveNoBrokenLink(t *testing.T) {
	t.Parallel()
	for page, text := range docs(t) {
		for _, link := range localLink.FindAllStringSubmatch(markup(text), -1) {
			path, anchor := filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page))), link[2]
			target, _ := os.ReadFile(path)
			slugs := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(string(target)), ""), " ", "-")
			if _, err := os.Stat(path); err != nil || anchor != "" && !strings.Contains(slugs, "#-"+anchor+"\n") {
				t.Errorf("%s: %s leads nowhere", page, link[0])
			}
		}
	}
}

func relationTable(reuse bool) string {
	var b strings.Builder
	if reuse {
		b.WriteString("| Name | q′ | Derivation |\n|---|---|---|\n")
	} else {
		b.WriteString("| Name | Change | The cost must | Evidence |\n|---|---|---|---|\n")
	}
	for _, r := range relation.All() {
		switch {
		case reuse != (r.Expect == relation.Reuses):
		case reuse:
			fmt.Fprintf(&b, "| `%s` | %s | %s |\n", r.Name, r.Change, r.Derivation)
		default:
			fmt.Fprintf(&b, "| `%s` | %s | %s | %s |\n", r.Name, r.Change, r.Expect, r.Evidence())
		}
	}
	return b.String()
}

func identityTable() string {
	var b strings.Builder
	b.WriteString("| Name | One form | The other | If |\n|---|---|---|---|\n")
	for _, id := range identity.Describe() {
		fmt.Fprintf(&b, "| `%s` | %s | %s | %s |\n", id.Name, id.From, id.To, id.Given)
	}
	return b.String()
}

func ruleTable() string {
	var b strings.Builder
	b.WriteString("| Name | Kind | What it does |\n|---|---|---|\n")
	for _, r := range rule.All() {
		fmt.Fprintf(&b, "| `%s` | %s | %s |\n", r.Name, strings.ToLower(strings.TrimPrefix(pb.RuleKind_name[int32(r.Kind)], "RULE_KIND_")), r.Does)
	}
	return b.String()
}

func samplePlan(t *testing.T) string {
	output, err := exec.Command(bin+"/planner-oracle", "plan", "--workload", "testdata/cases/one-pod-of-many.json").Output()
	if err != nil {
		t.Fatal(err)
	}
	return "```\n" + string(output) + "```\n"
}

// sampleDraft is the top of a draft, as a quotation.
func sampleDraft(t *testing.T) string {
	r := campaign(t, "--disable-rule", "filter", "--search", "memo-brute-force", "--relations", "b", "--language", "promql", "--cases", "10")
	top, _, _ := strings.Cut(r.file(t, r.Findings[0].Draft), "\n## Costs")
	top = regexp.MustCompile(`(?m)^#+ (.*)`).ReplaceAllString(top, "**$1**")
	return strings.ReplaceAll("> "+strings.ReplaceAll(strings.TrimSpace(top), "\n", "\n> "), "> \n", ">\n") + "\n"
}
