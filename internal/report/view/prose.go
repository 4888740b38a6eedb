package view

import (
	"fmt"
	"strings"
)

// Prose is a paragraph.
type Prose []Span

// A Span is a run of text in one style.
type Span struct {
	Text  string
	Style Style
}

// A Style is how a span is set.
type Style uint8

// The styles. Only a Code span may hold text from a user or a planner, because
// Markdown sets the others as they are.
const (
	Plain Style = iota
	Code
	Strong
)

// Of returns text in this style.
func (s Style) Of(text string) Span { return Span{text, s} }

// Say returns text with each "{}" replaced by the next span.
//
//	Say("The search {} gets it right.", Code.Of(search))
func Say(text string, spans ...Span) (p Prose) {
	for _, span := range spans {
		before, after, _ := strings.Cut(text, "{}")
		p, text = append(p, Plain.Of(before), span), after
	}
	return append(p, Plain.Of(text))
}

// String returns the text without its styles.
func (p Prose) String() string {
	var b strings.Builder
	for _, span := range p {
		b.WriteString(span.Text)
	}
	return b.String()
}

// Count spells a number of things.
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
