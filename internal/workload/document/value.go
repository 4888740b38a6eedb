// Package document reads JSON and YAML into one kind of tree, in which each value
// knows its line. Files made by other programs vary in shape from version to
// version, so a look-up that fails gives an empty value and not an error.
package document

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A Kind is the shape of a value.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	String
	// Literal is a number or a truth value, spelled as in JSON.
	Literal
	List
	Map
)

// A Value is a node of a document. The zero value is a missing one.
type Value struct {
	// Key is set in the items of a map.
	Key   string
	Text  string
	Items []Value
	Line  int32
	Kind  Kind
	// block is set for a string whose lines are lines of the file.
	block bool
}

// Get follows keys, in any letter case. Of two equal keys the last counts.
func (v Value) Get(keys ...string) Value {
	if len(keys) == 0 {
		return v
	}
	if v.Kind == Map {
		for _, item := range slices.Backward(v.Items) {
			if strings.EqualFold(item.Key, keys[0]) {
				return item.Get(keys[1:]...)
			}
		}
	}
	return Value{}
}

// All returns each value of a key, for a file that repeats it by mistake.
func (v Value) All(key string) (values []Value) {
	for _, item := range v.Items {
		if strings.EqualFold(item.Key, key) {
			values = append(values, item)
		}
	}
	return values
}

// Has reports whether the keys lead to something other than null.
func (v Value) Has(keys ...string) bool { return v.Get(keys...).Kind != Null }

// Word returns the scalar that the keys lead to, without space around it.
func (v Value) Word(keys ...string) string { return strings.TrimSpace(v.Get(keys...).Text) }

// Is reports whether the keys lead to true.
func (v Value) Is(keys ...string) bool { return strings.EqualFold(v.Word(keys...), "true") }

// Texts returns the scalars of a list, or the one that v is.
func (v Value) Texts() (texts []string) {
	if v.Kind == String || v.Kind == Literal {
		return []string{v.Text}
	}
	for _, item := range v.Items {
		if v.Kind == List && (item.Kind == String || item.Kind == Literal) {
			texts = append(texts, item.Text)
		}
	}
	return texts
}

// JSON spells v with each value on its own line of the file, so that the errors of
// a JSON decoder name the right one.
func (v Value) JSON() []byte {
	w := writer{line: 1}
	w.moveTo(v.Line)
	w.write(v)
	return w.text
}

type writer struct {
	text []byte
	line int32
}

func (w *writer) moveTo(line int32) {
	for ; w.line < line; w.line++ {
		w.text = append(w.text, '\n')
	}
}

func (w *writer) write(v Value) {
	switch v.Kind {
	case Null:
		w.text = append(w.text, "null"...)
	case String:
		w.quote(v.Text)
	case Literal:
		w.text = append(w.text, v.Text...)
	case List:
		w.writeItems('[', v, ']')
	case Map:
		w.writeItems('{', v, '}')
	}
}

func (w *writer) writeItems(open byte, v Value, shut byte) {
	w.text = append(w.text, open)
	for i, item := range v.Items {
		if i > 0 {
			w.text = append(w.text, ',')
		}
		if w.moveTo(item.Line); v.Kind == Map {
			w.quote(item.Key)
			w.text = append(w.text, ':')
		}
		w.write(item)
	}
	w.text = append(w.text, shut)
}

func (w *writer) quote(text string) {
	w.text, _ = jsontext.AppendQuote(w.text, text) // the parsers give only UTF-8
}
