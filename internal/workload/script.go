package workload

import (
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
	// token matches a semicolon, or the start of anything that may hide one.
	token *regexp.Regexp
	// extent says how far a token reaches into the rest of the text, and whether it is a comment.
	extent func(token, rest string) (more int, comment bool)
	parses func(statement string) bool
}

var promqlScript = script{
	token:  regexp.MustCompile(`;|#.*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` + "`[^`\n]*`"),
	extent: func(token, _ string) (int, bool) { return 0, token[0] == '#' },
	parses: func(text string) bool { _, err := parse.PromQL(text); return err == nil },
}

func (d *draft) readPromQL(text string) {
	for _, s := range promqlScript.split(text) {
		d.addStatement(pb.Language_LANGUAGE_PROMQL, s, nil)
	}
}

func (d *draft) addStatement(language pb.Language, s statement, problem error) {
	d.addQuery(language, s.text, lineOf(s.line), d.intervalOr(0, "each query of a .promql or .sql file"), problem)
}

// A statement has no comments and no blank lines.
type statement struct {
	text string
	line int
}

func (s script) split(text string) (statements []statement) {
	pieces := s.pieces(text)
	if len(pieces) == 1 {
		return s.splitLines(linesOf(pieces[0]))
	}
	for _, piece := range pieces {
		// A file may have a semicolon after only some of its lines.
		if lines := linesOf(piece); len(lines) > 1 && !s.parses(joined(lines).text) && 2*s.parsing(lines) > len(lines) {
			statements = append(statements, lines...)
		} else if len(lines) > 0 {
			statements = append(statements, joined(lines))
		}
	}
	return statements
}

// splitLines reads a file with no semicolon. A statement may still take several
// lines, if it is the only one, or each line after its first is indented or closes a bracket.
func (s script) splitLines(lines []statement) (statements []statement) {
	if len(lines) > 1 && s.parsing(lines[:2]) < 2 && s.parses(joined(lines).text) {
		return []statement{joined(lines)}
	}
	for len(lines) > 0 {
		n := 1
		for n < len(lines) && strings.ContainsAny(lines[n].text[:1], " \t)}") {
			n++
		}
		if whole := joined(lines[:n]); n == 1 || s.parses(whole.text) {
			statements = append(statements, whole)
		} else {
			for line := range slices.Chunk(lines[:n], 1) {
				statements = append(statements, joined(line))
			}
		}
		lines = lines[n:]
	}
	return statements
}

func (s script) parsing(lines []statement) (n int) {
	for _, line := range lines {
		if s.parses(line.text) {
			n++
		}
	}
	return n
}

// pieces returns what is between the semicolons, with only the line ends of its comments.
func (s script) pieces(text string) (pieces []statement) {
	var piece strings.Builder
	line := 1
	for {
		at := s.token.FindStringIndex(text)
		if at == nil {
			return append(pieces, statement{piece.String() + text, line})
		}
		piece.WriteString(text[:at[0]])
		more, comment := s.extent(text[at[0]:at[1]], text[at[1]:])
		token := text[at[0] : at[1]+more]
		switch text = text[at[1]+more:]; {
		case comment:
			piece.WriteString(" " + strings.Repeat("\n", strings.Count(token, "\n")))
		case token == ";":
			pieces = append(pieces, statement{piece.String(), line})
			line += strings.Count(piece.String(), "\n")
			piece.Reset()
		default:
			piece.WriteString(token)
		}
	}
}

func linesOf(piece statement) (lines []statement) {
	for i, text := range strings.Split(piece.text, "\n") {
		if text = strings.TrimRightFunc(text, unicode.IsSpace); text != "" {
			lines = append(lines, statement{text, piece.line + i})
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
