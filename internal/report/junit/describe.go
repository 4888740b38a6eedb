package junit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/render"
	"github.com/planfuzz/planfuzz/internal/report/view"
)

// describe is enough of a finding to act on from a CI server's page. The plans
// are left to the draft, because servers cut long texts.
func describe(f *view.Finding) string {
	var b strings.Builder
	labels := []string{string(f.Change), string(f.Kind), string(f.Evidence), string(f.Confirmation), view.Count(f.Count, "check", "checks")}
	fmt.Fprintln(&b, strings.Join(slices.DeleteFunc(labels, func(label string) bool { return label == "" }), ", "))
	for _, paragraph := range f.Story {
		fmt.Fprintf(&b, "\n%s\n", paragraph)
	}
	pair, _ := f.Pair()
	for _, side := range pair {
		writeSide(&b, side)
	}
	b.WriteString("\n")
	for _, command := range f.Commands {
		fmt.Fprintln(&b, render.Command(command.Words...))
	}
	fmt.Fprintln(&b, "Draft:", f.Draft)
	return b.String()
}

func writeSide(b *strings.Builder, side view.Side) {
	b.WriteString("\n" + side.Name)
	if side.Cost != nil {
		b.WriteString(": " + render.Cost(*side.Cost))
	}
	b.WriteString("\n")
	for _, q := range side.Queries {
		if q.Requirements != "" {
			q.Text += "  (" + q.Requirements + ")"
		}
		b.WriteString("  " + strings.ReplaceAll(q.Text, "\n", "\n  ") + "\n")
	}
}
