package jsonfile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// options are encoding/json's rules. This library is faster, and its errors have a place.
var options = json.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false), jsontext.EscapeForHTML(false))

// Decode says where a value is wrong, in the file's terms.
func Decode[T any](text []byte, into *T) error {
	return placed(text, json.Unmarshal(text, into, options))
}

// DecodeStrictly is for files that people write, where a key that T lacks is a mistyped one.
func DecodeStrictly[T any](text []byte, into *T) error {
	return placed(text, json.Unmarshal(text, into, options, json.RejectUnknownMembers(true)))
}

func placed(text []byte, err error) error {
	if malformed, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("it is not JSON: %w", malformed.Err)
	}
	wrong, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	line, place, why := 1+bytes.Count(text[:min(int(wrong.ByteOffset), len(text))], []byte("\n")), wrong.JSONPointer, ""
	switch inner, inMessage := errors.AsType[*messageError](err); {
	case inMessage:
		line, why = line+inner.line-1, inner.text
	case errors.Is(err, json.ErrUnknownName):
		place, why = place.Parent(), fmt.Sprintf("unknown field %q", place.LastToken())
	case wrong.JSONValue != nil:
		why = fmt.Sprintf("did not expect %.80s", wrong.JSONValue)
	case wrong.Err == nil:
		why = "did not expect " + kinds[wrong.JSONKind]
	default:
		why = wrong.Err.Error()
	}
	if place != "" {
		why = strings.Join(slices.Collect(place.Tokens()), ".") + ": " + why
	}
	if line == 1 { // the text may be one line of a log, or a flag
		return errors.New(why)
	}
	return fmt.Errorf("line %d: %s", line, why)
}

var kinds = map[jsontext.Kind]string{'"': "a string", '0': "a number", 't': "true", 'f': "false", '[': "a list", '{': "an object"}

// Encode returns indented JSON that leaves the < and > of queries readable.
func Encode[T any](value T) ([]byte, error) {
	text, err := json.Marshal(value, options, jsontext.WithIndent("  "))
	return append(text, '\n'), err
}
