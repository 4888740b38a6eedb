package workload

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/planfuzz/planfuzz/internal/parse"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A script is a text of statements, one a line or separated by semicolons. It is
// split here and not by a parser, so that one bad statement loses no other.
type script struct {
	// token returns the kind and length of the token between two parts of a text.
	token func(before, rest string) (tokenKind, int)
	// goesOn matches a line that cannot start a statement.
	goesOn *regexp.Regexp
	parses func(statement string) bool
}

type tokenKind uint8

const (
	plain tokenKind = iota
	quoted
	comment
	semicolon
)

var promqlScript = script{
	token:  promqlToken,
	goesOn: regexp.MustCompile(`^\s*(?:[)}\],*/%^<>=!@\[]|[-+](?:\s|$)|(?i:and|or|unless|atan2|by|without|offset)\b)`),
	parses: func(text string) bool { _, err := parse.PromQL(text); return err == nil },
}

// A string that is left open spoils only its own statement.
var promqlString = regexp.MustCompile(`^(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` + "`[^`\n]*`|[^;\n]*)")

func promqlToken(_, rest string) (tokenKind, int) {
	switch rest[0] {
	case ';':
		return semicolon, 1
	case '#':
		return comment, restOfLine(rest)
	case '"', '\'', '`':
		return quoted, len(promqlString.FindString(rest))
	}
	return plain, 1
}

func restOfLine(text string) int {
	line, _, _ := strings.Cut(text, "\n")
	return len(line)
}

func (d *draft) readPromQL(text string) {
	for _, s := range promqlScript.split(text) {
		d.addStatement(pb.Language_LANGUAGE_PROMQL, s, nil)
	}
}

func (d *draft) addStatement(language pb.Language, s statement, problem error) {
	d.addQuery(language, s.text, lineOf(s.line), d.intervalOr(0, "each query of a .promql or .sql file"), problem)
}

// A statement has no comments, and no blank lines unless they may be part of a string.
type statement struct {
	text string
	line int
}

// A piece is what stands between two semicolons, with only the line ends of its comments.
type piece struct {
	statement
	// verbatim is set if a string in it takes several lines.
	verbatim bool
}

func (s script) split(text string) (statements []statement) {
	pieces := s.pieces(text)
	if len(pieces) == 1 {
		return s.splitLines(linesOf(pieces[0].statement))
	}
	for _, p := range pieces {
		switch lines := linesOf(p.statement); {
		case p.verbatim:
			statements = append(statements, statement{strings.TrimSpace(p.text), lines[0].line})
		case len(lines) > 1 && s.parses(joined(lines).text):
			statements = append(statements, joined(lines))
		case len(lines) > 0:
			statements = append(statements, s.salvage(lines)...)
		}
	}
	return statements
}

// splitLines reads a file with no semicolon.
func (s script) splitLines(lines []statement) (statements []statement) {
	for len(lines) > 0 {
		n, parses := s.firstStatement(lines)
		if parses {
			statements = append(statements, joined(lines[:n]))
		} else {
			statements = append(statements, s.salvage(lines[:n])...)
		}
		lines = lines[n:]
	}
	return statements
}

// firstStatement returns the fewest lines that parse and that no next line goes on
// from. It gives up soon, or a file of bad lines would take the square of the time.
func (s script) firstStatement(lines []statement) (n int, parses bool) {
	const tries = 20
	shortest, margin := 0, indent(lines[0])
	for try := 0; try < tries && n < len(lines); try++ {
		for n++; n < len(lines) && (indent(lines[n]) > margin || s.goesOn.MatchString(lines[n].text)); {
			n++
		}
		if s.parses(joined(lines[:n]).text) {
			return n, true
		}
		shortest = cmp.Or(shortest, n)
	}
	return shortest, false
}

func indent(line statement) int { return len(line.text) - len(strings.TrimLeft(line.text, " \t")) }

// salvage takes lines that do not parse together for one bad statement, unless most
// parse by themselves: a list may be ragged, or have only some of its semicolons.
func (s script) salvage(lines []statement) (statements []statement) {
	good := 0
	for line := range slices.Chunk(lines, 1) {
		if statements = append(statements, joined(line)); len(lines) > 1 && s.parses(line[0].text) {
			good++
		}
	}
	if 2*good > len(lines) {
		return statements
	}
	return []statement{joined(lines)}
}

func (s script) pieces(text string) (pieces []piece) {
	var kept strings.Builder
	line, verbatim := 1, false
	for at := 0; at < len(text); {
		kind, n := s.token(text[:at], text[at:])
		token := text[at : at+n]
		switch at += n; kind {
		case semicolon:
			pieces = append(pieces, piece{statement{kept.String(), line}, verbatim})
			line, verbatim = line+strings.Count(kept.String()+token, "\n"), false
			kept.Reset()
		case comment:
			kept.WriteString(" " + strings.Repeat("\n", strings.Count(token, "\n")))
		default:
			kept.WriteString(token)
			verbatim = verbatim || kind == quoted && strings.Contains(token, "\n")
		}
	}
	return append(pieces, piece{statement{kept.String(), line}, verbatim})
}

func linesOf(whole statement) (lines []statement) {
	for i, text := range strings.Split(whole.text, "\n") {
		if text = strings.TrimRightFunc(text, unicode.IsSpace); text != "" {
			lines = append(lines, statement{text, whole.line + i})
		}
	}
	return lines
}

func joined(lines []statement) statement {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.text
	}
	return statement{strings.TrimSpace(strings.Join(texts, "\n")), lines[0].line}
}
