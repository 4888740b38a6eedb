// Package jsonfile reads JSON however people have saved it, and writes it the same
// on every run. Workloads, checks and summaries all go through it.
package jsonfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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

// Valid reports whether text is standard JSON.
func Valid(text []byte) bool { return jsontext.Value(text).IsValid(options) }

// Standardize blanks out comments and trailing commas, so that places stay put.
func Standardize(text []byte) ([]byte, error) {
	if Valid(text) {
		return text, nil
	}
	if depth(text) > MaxDepth { // hujson recurses with no limit
		return nil, ErrTooDeep
	}
	text, err := hujson.Standardize(append(text, '\n'))
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return text, nil
}

// depth is how deeply the brackets nest that are outside strings and comments.
func depth(text []byte) (deepest int) {
	for open := 0; len(text) > 0; {
		c := text[0]
		switch text = text[1:]; {
		case c == '[' || c == '{':
			open++
			deepest = max(deepest, open)
		case c == ']' || c == '}':
			open--
		case c == '/' && bytes.HasPrefix(text, []byte("/")):
			_, text, _ = bytes.Cut(text, []byte("\n"))
		case c == '/' && bytes.HasPrefix(text, []byte("*")):
			_, text, _ = bytes.Cut(text[1:], []byte("*/"))
		case c == '"':
			end := 0
			for ; end < len(text) && text[end] != '"'; end++ {
				if text[end] == '\\' {
					end++
				}
			}
			text = text[min(end+1, len(text)):]
		}
	}
	return deepest
}

// Starts reports whether text starts as a JSON object does, or as a comment before one.
func Starts(text []byte) bool {
	text = bytes.TrimSpace(text)
	return len(text) > 0 && (text[0] == '{' || text[0] == '/')
}
