// Package jsonfile reads JSON however people have saved it, and writes it the same
// on every run. Workloads, checks and summaries all go through it.
package jsonfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

const (
	// MaxBytes bounds a file that is read whole.
	MaxBytes = 64 << 20
	// MaxDepth is encoding/json's own limit.
	MaxDepth = 10_000
)

// ErrTooDeep is the error for a file that nests past MaxDepth.
var ErrTooDeep = fmt.Errorf("nested more deeply than the limit of %d", MaxDepth)

// Open returns a file's text as UTF-8, without a byte order mark.
func Open(path string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, pathErr.Err // callers name the path
	}
	return struct {
		io.Reader
		io.Closer
	}{transform.NewReader(file, unicode.BOMOverride(transform.Nop)), file}, nil
}

// ReadAll refuses more than MaxBytes.
func ReadAll(r io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("larger than the limit of %d MiB", MaxBytes>>20)
	}
	return text, err
}

// ReadText returns all that Open does.
func ReadText(path string) ([]byte, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return ReadAll(file)
}

// Read returns a file as standard JSON, however it was saved.
func Read(path string) ([]byte, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	return Standardize(text)
}

// Standardize blanks out comments and trailing commas, so that places stay put.
func Standardize(text []byte) ([]byte, error) {
	if json.Valid(text) {
		return text, nil
	}
	// hujson recurses with no limit. Counting brackets in strings too errs on the safe side.
	depth := 0
	for _, c := range text {
		switch c {
		case '[', '{':
			if depth++; depth > MaxDepth {
				return nil, ErrTooDeep
			}
		case ']', '}':
			depth = max(0, depth-1)
		}
	}
	text, err := hujson.Standardize(append(text, '\n'))
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return text, nil
}

// Decode says where a value is of the wrong type, in the file's terms.
func Decode[T any](text []byte, into *T) error {
	err := json.Unmarshal(text, into)
	if typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		place := cmp.Or(strings.ToLower(typeErr.Field), "the top level")
		if line := bytes.Count(text[:min(int(typeErr.Offset), len(text))], []byte("\n")); line > 0 {
			place = fmt.Sprintf("line %d: %s", line+1, place)
		}
		return fmt.Errorf("%s: did not expect a JSON %s", place, typeErr.Value)
	}
	return err
}

// Encode returns indented JSON that leaves the < and > of queries readable.
func Encode[T any](value T) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return text.Bytes(), err
}

// A Message is a protocol message as a value for Encode and Decode.
type Message[M proto.Message] struct {
	Value M
	full  bool
}

// Of returns m as a Message that leaves out zeros and empty lists.
func Of[M proto.Message](m M) Message[M] { return Message[M]{Value: m} }

// Full returns m as a Message that has them, which is easier on scripts.
func Full[M proto.Message](m M) Message[M] { return Message[M]{m, true} }

// MarshalJSON uses the field names of the .proto files.
func (m Message[M]) MarshalJSON() ([]byte, error) {
	return protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: m.full}.Marshal(m.Value)
}

// UnmarshalJSON keeps the library's name out of its errors.
func (m *Message[M]) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	m.Value = m.Value.ProtoReflect().Type().New().Interface().(M)
	if err := protojson.Unmarshal(text, m.Value); err != nil {
		return errors.New(strings.TrimSpace(strings.TrimPrefix(err.Error(), "proto:")))
	}
	return nil
}
