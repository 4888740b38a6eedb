package workload

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/planfuzz/planfuzz/internal/jsonfile"
)

// A document is one JSON value or YAML document that is not null. Each format
// takes whichever form it reads best; the file's own form has the line numbers.
type document struct {
	path string
	keys []string
	// One of these is set.
	json []byte
	yaml *yaml.Node
}

func (d document) has(key string) bool {
	return slices.ContainsFunc(d.keys, func(k string) bool { return strings.EqualFold(k, key) })
}

func readDocuments(path string) ([]document, error) {
	text, err := jsonfile.ReadText(path)
	if err != nil {
		return nil, err
	}
	return parseDocuments(path, text)
}

func parseDocuments(path string, text []byte) ([]document, error) {
	if strings.EqualFold(filepath.Ext(path), ".json") {
		return jsonDocument(path, text)
	}
	var documents []document
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var root yaml.Node
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		if top := root.Content[0]; top.Tag != "!!null" {
			doc := document{path: path, yaml: top}
			for i := 0; top.Kind == yaml.MappingNode && i < len(top.Content); i += 2 {
				doc.keys = append(doc.keys, top.Content[i].Value)
			}
			documents = append(documents, doc)
		}
	}
}

func jsonDocument(path string, text []byte) ([]document, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}
	text, err := jsonfile.Standardize(text)
	if err != nil || string(bytes.TrimSpace(text)) == "null" {
		return nil, err
	}
	var top map[string]json.RawMessage
	_ = json.Unmarshal(text, &top) // what is not an object has no keys
	return []document{{path: path, keys: slices.Collect(maps.Keys(top)), json: text}}, nil
}

func (d document) asJSON() ([]byte, error) {
	if d.yaml == nil {
		return d.json, nil
	}
	var value any
	if err := d.yaml.Decode(&value); err != nil {
		return nil, oneLine(err)
	}
	return json.Marshal(value)
}

func (d document) asYAML() (*yaml.Node, error) {
	if d.yaml != nil {
		return d.yaml, nil
	}
	var root yaml.Node
	return &root, yaml.Unmarshal(d.json, &root)
}

// oneLine keeps the first of the problems that a YAML decoder lists.
func oneLine(err error) error {
	if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok {
		problem, _, _ := strings.Cut(typeErr.Errors[0], " into ")
		return errors.New(strings.Replace(problem, "cannot unmarshal", "did not expect", 1))
	}
	return err
}
