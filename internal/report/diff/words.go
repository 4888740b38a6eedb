// Package diff marks what differs between two queries, and between two plans.
package diff

import (
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A Piece is a run of text that the other text either has too, or lacks.
type Piece struct {
	Text    string
	Changed bool
}

// word keeps numbers such as 0.95 whole.
var word = regexp.MustCompile(`\d+\.\d+|[\pL\pN_]+|\S`)

// Words splits a and b into pieces that join up to them again. Spacing counts
// only if nothing else differs.
func Words(a, b string) (inA, inB []Piece) {
	if a == b {
		return []Piece{{Text: a}}, []Piece{{Text: b}}
	}
	if inA, inB, differ := compare(a, b, word); differ {
		return inA, inB
	}
	inA, inB, _ = compare(a, b, wordOrSpace)
	return inA, inB
}

var wordOrSpace = regexp.MustCompile(word.String() + `|\s+`)

func compare(a, b string, token *regexp.Regexp) (inA, inB []Piece, differ bool) {
	left, right := split(a, token), split(b, token)
	edits := lcs.DiffLines(left.words, right.words)
	for _, edit := range edits {
		left.mark(edit.Start, edit.End)
		right.mark(edit.ReplStart, edit.ReplEnd)
	}
	return left.finish(), right.finish(), len(edits) > 0
}

// A marker cuts a text into pieces, from left to right.
type marker struct {
	text   string
	words  []string
	bounds [][]int
	done   int
	pieces []Piece
}

func split(text string, token *regexp.Regexp) *marker {
	m := &marker{text: text, bounds: token.FindAllStringIndex(text, -1)}
	for _, at := range m.bounds {
		m.words = append(m.words, text[at[0]:at[1]])
	}
	return m
}

// mark marks words[from:to], and joins them to a change that only spaces precede.
func (m *marker) mark(from, to int) {
	if from == to {
		return
	}
	if start := m.bounds[from][0]; len(m.pieces) == 0 || strings.TrimSpace(m.text[m.done:start]) != "" {
		m.cut(start, false)
	}
	m.cut(m.bounds[to-1][1], true)
}

func (m *marker) cut(end int, changed bool) {
	text := m.text[m.done:end]
	m.done = end
	switch n := len(m.pieces); {
	case text == "":
	case n > 0 && m.pieces[n-1].Changed == changed:
		m.pieces[n-1].Text += text
	default:
		m.pieces = append(m.pieces, Piece{text, changed})
	}
}

func (m *marker) finish() []Piece {
	m.cut(len(m.text), false)
	return m.pieces
}
