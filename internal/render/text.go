// Package render spells plans, costs and commands for people. What comes from a
// user's file or from a planner stays text wherever it is put.
package render

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/kballard/go-shellquote"
	"github.com/prometheus/common/model"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Cost spells a cost, the same in drafts as in the commands that reproduce them. A
// large one has no exponent, so that it can be found in what EXPLAIN prints.
func Cost(cost float64) string {
	switch {
	case math.IsInf(cost, 1):
		return "no plan"
	case cost >= 1e5 && cost < 1e11:
		return strconv.FormatFloat(cost, 'f', 0, 64)
	}
	return strconv.FormatFloat(cost, 'g', 6, 64)
}

// Lines makes text safe for a terminal, by spelling out control characters other
// than newlines and tabs.
func Lines(text string) string {
	if !strings.ContainsFunc(text, isUnsafe) && utf8.ValidString(text) {
		return text
	}
	var b strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if isUnsafe(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func isUnsafe(r rune) bool {
	return r < ' ' && r != '\n' && r != '\t' || r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// Line is Lines on one line.
func Line(text string) string { return strings.Join(strings.Fields(Lines(text)), " ") }

// Command spells words so that a POSIX shell reads the same words, but for the control
// characters that Lines spells out.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = shellquote.Join(Lines(word)); strings.HasPrefix(quoted[i], "#") {
			quoted[i] = `\` + quoted[i]
		}
	}
	return strings.Join(quoted, " ")
}

// Requirements spells all of a query but its text.
func Requirements(q *pb.Query) string {
	parts := []string{"every " + millis(uint64(q.GetIntervalMs()))}
	if q.GetPhaseMs() > 0 {
		parts[0] += " from " + millis(uint64(q.GetPhaseMs()))
	}
	if r := q.GetRange(); r != nil {
		parts = append(parts, "over "+millis(r.GetSpanMs())+" in steps of "+millis(uint64(r.GetStepMs())))
	}
	switch a := q.GetAccuracy(); {
	case a.GetMaxError() == 0:
		parts = append(parts, "exact")
	case a.GetFailureProbability() == 0:
		parts = append(parts, "ε="+Cost(a.GetMaxError()))
	default:
		parts = append(parts, "ε="+Cost(a.GetMaxError())+" δ="+Cost(a.GetFailureProbability()))
	}
	if q.GetMaxLatencyMs() > 0 {
		parts = append(parts, "within "+millis(uint64(q.GetMaxLatencyMs())))
	}
	return strings.Join(parts, ", ")
}

func millis(n uint64) string { return model.Duration(time.Duration(n) * time.Millisecond).String() }
