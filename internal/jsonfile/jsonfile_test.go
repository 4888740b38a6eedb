package jsonfile

import (
	"errors"
	"strings"
	"testing"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

func TestOnlyRealBracketsNest(t *testing.T) {
	for _, level := range []string{`[`, `["]",`, `["\"]\\",`, "[//]\n", `[/*/]*/`} {
		if _, err := Standardize([]byte(strings.Repeat(level, MaxDepth+1))); !errors.Is(err, ErrTooDeep) {
			t.Errorf("%s: %v", level, err)
		}
	}
	if _, err := Standardize([]byte("[" + strings.Repeat(`"[", /* { */`, MaxDepth) + "]")); err != nil {
		t.Error(err)
	}
}

func TestErrorsHaveAPlace(t *testing.T) {
	for text, want := range map[string]string{
		`[]`:                             "did not expect a list",
		`{"counts": [1,`:                 "it is not JSON: unexpected EOF",
		"{\"counts\": [1,\n\"2\"]}":      "line 2: counts.1: did not expect a string",
		`{"Counts": [1.5]}`:              "Counts.0: did not expect 1.5",
		"{\n\n\"count\": []}":            `line 3: unknown field "count"`,
		"{\n\"query\": {\n\"txet\": 1}}": `line 3: query: unknown field "txet"`,
	} {
		var file struct {
			Counts []int
			Query  Message[*pb.Query]
		}
		if err := DecodeStrictly([]byte(text), &file); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
