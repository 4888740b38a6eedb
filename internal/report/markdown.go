package report

import (
	"fmt"
	"strings"

	"github.com/planfuzz/planfuzz/internal/render"
	"github.com/planfuzz/planfuzz/internal/report/view"
)

// A page is Markdown being written. Outside text gets in only through block and code.
type page struct{ strings.Builder }

func (p *page) paragraph(format string, args ...any) { fmt.Fprintf(&p.Builder, format+"\n\n", args...) }

// block writes text inside a fence that it cannot close.
func (p *page) block(language, text string) {
	fence := ticks(text, 3)
	p.paragraph("%s%s\n%s\n%s", fence, language, render.Lines(strings.TrimRight(text, "\n")), fence)
}

// folded is a block that the reader opens.
func (p *page) folded(summary, language, text string) {
	p.paragraph("<details><summary>%s</summary>", summary)
	p.block(language, text)
	p.paragraph("</details>")
}

// section is a table under a heading, or nothing if that would be empty.
func (p *page) section(heading string, rows [][]string) {
	if len(rows) > 1 {
		p.paragraph("## %s", heading)
	}
	p.table(rows)
}

// table takes its first row for the heading, and writes nothing if that is all.
func (p *page) table(rows [][]string) {
	if len(rows) == 1 {
		return
	}
	for i, row := range rows {
		for _, cell := range row {
			p.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
		}
		if p.WriteString("|\n"); i == 0 {
			p.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	p.WriteString("\n")
}

func (p *page) text() string { return strings.TrimSpace(p.String()) + "\n" }

func prose(spans view.Prose) (text string) {
	for _, span := range spans {
		switch span.Style {
		case view.Code:
			text += code(span.Text)
		case view.Strong:
			text += "**" + span.Text + "**"
		default:
			text += span.Text
		}
	}
	return text
}

// code returns text as a span that it cannot close.
func code(text string) string {
	text = render.Line(text)
	if text == "" || strings.Contains(text, "`") {
		text = " " + text + " "
	}
	return ticks(text, 1) + text + ticks(text, 1)
}

// ticks returns a run of backticks that is longer than any in text.
func ticks(text string, least int) string {
	run := 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
