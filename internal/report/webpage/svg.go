package webpage

import (
	"fmt"
	"html"
	"html/template"
	"strings"

	"github.com/planfuzz/planfuzz/internal/render"
)

// An svg is a drawing being written. It does without the templates, which take
// several times as long, so outside text must get in only through text and title.
type svg struct{ strings.Builder }

// markup takes only constants, tones and numbers.
func (s *svg) markup(format string, args ...any) { fmt.Fprintf(&s.Builder, format, args...) }

func (s *svg) open(width, height int, label string) {
	s.markup(`<svg width="%d" viewBox="0 0 %[1]d %d" role="group" aria-label="%s">`, width, height, escape(label))
}

func (s *svg) text(class string, x, y int, text string) {
	s.markup(`<text class="%s" x="%d" y="%d">%s</text>`, class, x, y, escape(text))
}

// title gives the enclosing element a tooltip.
func (s *svg) title(text string) { s.markup(`<title>%s</title>`, escape(text)) }

func (s *svg) close() template.HTML { return template.HTML(s.String() + "</svg>") }

func escape(text string) string { return html.EscapeString(render.Lines(text)) }
