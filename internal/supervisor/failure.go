package supervisor

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// A Kind is a way in which a planner can fail.
type Kind string

// The kinds of failure.
const (
	Crash    Kind = "crash"
	Hang     Kind = "hang"
	BadReply Kind = "bad-reply"
	// lost is only ever an incident.
	lost Kind = "lost connection"
)

// A Failure is how a planner failed to answer.
type Failure struct {
	Kind   Kind   `json:"kind"`
	Detail string `json:"detail"`
	// Stderr is the end of the planner's standard error.
	Stderr string `json:"stderr,omitzero"`
	// Doubtful is set if a signal from outside can look the same.
	Doubtful bool `json:"doubtful,omitzero"`
}

// String is one line.
func (f *Failure) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s, %s; it said: %s", f.Kind, f.Detail, lastWords(f.Stderr)), "; it said: ")
}

// panicLine is how Go and Rust say what went wrong.
var panicLine = regexp.MustCompile(`panic: .*|panicked at .*`)

// Gist is how the planner failed, and its panic if it had one, without numbers.
// Failures with different gists are worth looking at apart.
func (f *Failure) Gist() string {
	gist := f.Detail
	if panics := panicLine.FindAllString(f.Stderr, -1); len(panics) > 0 {
		gist += panics[len(panics)-1]
	}
	return strings.Join(strings.FieldsFunc(gist, unicode.IsDigit), "")
}
