package document

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/planfuzz/planfuzz/internal/jsonfile"
)

const (
	maxValues = 5_000_000
	// Aliases may add this many values to a file, and as much text as a file may hold.
	maxAliasedValues = 500_000
)

var errTooMany = fmt.Errorf("more values or lines than the limit of %d", maxValues)

// A Parser reads one file, and those that it holds as strings, within one set of limits.
type Parser struct{ values, aliasedValues, aliasedBytes int }

// Parse returns the documents of a file that are not null.
func (p *Parser) Parse(name string, text []byte) (documents []Value, err error) {
	start := bytes.TrimSpace(text)
	if len(start) == 0 {
		return nil, nil
	}
	// A tree is many times the size of its text, so what it would come to is checked first.
	if max(bytes.Count(text, []byte(",")), bytes.Count(start, []byte("\n"))) > maxValues {
		return nil, errTooMany
	}
	// YAML has JSON's syntax, but for its comments and some escapes.
	if strings.EqualFold(filepath.Ext(name), ".json") || start[0] == '/' || jsonfile.Valid(text) {
		documents, err = p.parseJSON(text)
	} else {
		documents, err = p.parseYAML(text)
	}
	return slices.DeleteFunc(documents, func(v Value) bool { return v.Kind == Null }), err
}

// Embedded parses a string as a file, and gives its values the outer file's lines.
func (p *Parser) Embedded(v Value) ([]Value, error) {
	documents, err := p.Parse(v.Key, []byte(v.Text))
	v.place(documents)
	return documents, err
}

func (v Value) place(inner []Value) {
	for i := range inner {
		if !v.block {
			inner[i].Line = 0
		}
		inner[i].Line += v.Line
		v.place(inner[i].Items)
	}
}

func (p *Parser) count(depth int) error {
	switch p.values++; {
	case p.values > maxValues:
		return errTooMany
	case depth > jsonfile.MaxDepth:
		return jsonfile.ErrTooDeep
	}
	return nil
}

func (p *Parser) parseJSON(text []byte) ([]Value, error) {
	text, err := jsonfile.Standardize(text)
	if err != nil {
		return nil, err
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	root, err := p.fromJSON(&jsonTokens{Decoder: decoder, text: text, line: 1}, 0)
	return []Value{root}, err
}

// jsonTokens are those of a text that is known to be valid.
type jsonTokens struct {
	*jsontext.Decoder
	text    []byte
	counted int64
	line    int32
	// items holds those of the lists and maps that are open, so that each is allocated once.
	items []Value
}

func (t *jsonTokens) next() jsontext.Token {
	token, _ := t.ReadToken()
	t.line += int32(bytes.Count(t.text[t.counted:t.InputOffset()], []byte("\n")))
	t.counted = t.InputOffset()
	return token
}

func (p *Parser) fromJSON(tokens *jsonTokens, depth int) (v Value, err error) {
	token := tokens.next()
	v.Line, err = tokens.line, p.count(depth)
	switch token.Kind() {
	case 'n':
	case '"':
		v.Kind, v.Text = String, token.String()
	case '[':
		v.Kind = List
	case '{':
		v.Kind = Map
	default:
		v.Kind, v.Text = Literal, token.String()
	}
	if err == nil && (v.Kind == List || v.Kind == Map) {
		v.Items, err = p.jsonItems(tokens, v.Kind, depth+1)
	}
	return v, err
}

func (p *Parser) jsonItems(tokens *jsonTokens, of Kind, depth int) ([]Value, error) {
	first := len(tokens.items)
	for tokens.PeekKind() != ']' && tokens.PeekKind() != '}' {
		var key string
		if of == Map {
			key = tokens.next().String()
		}
		item, err := p.fromJSON(tokens, depth)
		if item.Key = key; err != nil {
			return nil, err
		}
		tokens.items = append(tokens.items, item)
	}
	tokens.next()
	items := slices.Clone(tokens.items[first:])
	tokens.items = tokens.items[:first]
	return items, nil
}

func (p *Parser) parseYAML(text []byte) (documents []Value, err error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var root yaml.Node
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, explained(text, err)
		}
		v, err := p.fromYAML(root.Content[0], 0, false)
		if err != nil {
			return nil, err
		}
		documents = append(documents, v)
	}
}

// explained names two usual causes, of which the YAML parser's errors give no hint.
func explained(text []byte, err error) error {
	n := 0
	for line := range bytes.Lines(text) {
		switch n++; {
		case !utf8.Valid(line):
			return fmt.Errorf("line %d is not UTF-8 text", n)
		case bytes.HasPrefix(bytes.TrimSpace(line), []byte("{{")) && bytes.Contains(text, []byte(".Values")):
			return fmt.Errorf("line %d: it is a Helm template; give what `helm template` prints", n)
		}
	}
	return err
}

func (p *Parser) fromYAML(node *yaml.Node, depth int, aliased bool) (Value, error) {
	if aliased {
		p.aliasedValues, p.aliasedBytes = p.aliasedValues+1, p.aliasedBytes+len(node.Value)
	}
	if p.aliasedValues > maxAliasedValues || p.aliasedBytes > jsonfile.MaxBytes {
		return Value{}, fmt.Errorf("its aliases expand to more than the limit of %d values or %d MiB", maxAliasedValues, jsonfile.MaxBytes>>20)
	}
	if node.Kind == yaml.AliasNode {
		return p.fromYAML(node.Alias, depth, true)
	}
	if err := p.count(depth); err != nil || node.Kind == yaml.ScalarNode {
		return scalar(node), err
	}
	v := Value{Kind: List, Line: int32(node.Line), Items: make([]Value, len(node.Content))}
	for i, child := range node.Content {
		var err error
		if v.Items[i], err = p.fromYAML(child, depth+1, aliased); err != nil {
			return Value{}, err
		}
	}
	if node.Kind == yaml.MappingNode {
		v.Kind, v.Items = Map, entries(v.Items)
	}
	return v, nil
}

func scalar(node *yaml.Node) Value {
	v := Value{Kind: String, Text: node.Value, Line: int32(node.Line), block: node.Style == yaml.LiteralStyle}
	switch node.Tag {
	case "!!null":
		v.Kind, v.Text = Null, ""
	case "!!int", "!!float", "!!bool":
		var decoded any
		undecoded := node.Decode(&decoded)
		if text, err := json.Marshal(decoded); cmp.Or(undecoded, err) == nil { // JSON has no .inf
			v.Kind, v.Text = Literal, string(text)
		}
	}
	return v
}

// entries pairs keys with their values, and adds what `<<` merges in.
func entries(pairs []Value) []Value {
	own, merged := make([]Value, 0, len(pairs)/2), []Value(nil)
	for pair := range slices.Chunk(pairs, 2) {
		key, value := pair[0].Text, pair[1]
		switch value.Key = key; {
		case key != "<<":
			own = append(own, value)
		case value.Kind == Map:
			merged = append(merged, value.Items...)
		default:
			for _, item := range value.Items {
				merged = append(merged, item.Items...)
			}
		}
	}
	if merged == nil {
		return own
	}
	taken := map[string]bool{}
	return slices.DeleteFunc(append(own, merged...), func(v Value) (again bool) {
		again, taken[v.Key] = taken[v.Key], true
		return again
	})
}
