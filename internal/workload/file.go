package workload

import (
	"bufio"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/jsonfile"
	"github.com/planfuzz/planfuzz/internal/workload/document"
	"github.com/planfuzz/planfuzz/internal/workload/grafana"
)

// A syntax is what a file's name says that it is written in.
type syntax uint8

const (
	unknownSyntax syntax = iota
	jsonOrYAML
	jsonLines
	promqlText
	sqlText
)

var syntaxes = map[string]syntax{
	".json": jsonOrYAML, ".yaml": jsonOrYAML, ".yml": jsonOrYAML, ".rules": jsonOrYAML,
	".log": jsonLines, ".jsonl": jsonLines, ".ndjson": jsonLines,
	".promql": promqlText, ".sql": sqlText,
}

// rotation is what logrotate adds to a log's name.
var rotation = regexp.MustCompile(`(\.log)[.-][\d-]+$`)

func syntaxOf(name string) syntax {
	return syntaxes[filepath.Ext(rotation.ReplaceAllString(strings.ToLower(name), "$1"))]
}

// A format is one kind of JSON or YAML document.
type format struct {
	is   func(document.Value) bool
	read func(*draft, document.Value) error
	// nests is set if it is also looked for inside other documents.
	nests bool
}

var formats = []format{
	{isASAP, (*draft).readASAP, false},
	{isNative, (*draft).readNative, false},
	{grafana.Is, (*draft).readDashboard, true},
	{isRuleFile, (*draft).readRuleFile, true},
	{isRuleGroup, (*draft).readRuleGroup, true},
}

var errNoWorkload = errors.New("not a workload: expected native or ASAP JSON, rules, a dashboard, a query log, or a .promql or .sql file")

// A file is being read into drafts.
type file struct {
	path    string
	assumed defaults
	parser  document.Parser
	drafts  []*draft
}

func (f *file) newDraft() *draft {
	d := &draft{path: f.path, assumed: f.assumed}
	f.drafts = append(f.drafts, d)
	return d
}

func (f *file) read() error {
	opened, err := jsonfile.Open(f.path)
	if err != nil {
		return err
	}
	defer func() { _ = opened.Close() }()
	stream, syntax := bufio.NewReaderSize(opened, 64<<10), syntaxOf(f.path)
	if start, _ := stream.Peek(stream.Size()); syntax == jsonLines || syntax <= jsonOrYAML && startsQueryLog(start) {
		return f.newDraft().readQueryLog(stream)
	}
	text, err := jsonfile.ReadAll(stream)
	if err != nil {
		return err
	}
	switch syntax {
	case promqlText:
		f.newDraft().readPromQL(lineEnds.Replace(string(text)))
		return nil
	case sqlText:
		return f.newDraft().readSQL(lineEnds.Replace(string(text)))
	default:
		return f.readDocuments(text)
	}
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (f *file) readDocuments(text []byte) error {
	documents, err := f.parser.Parse(f.path, text)
	for _, root := range documents {
		if err == nil {
			err = f.search(root, atTop)
		}
	}
	if err == nil && len(f.drafts) == 0 && len(documents) > 0 {
		return errNoWorkload
	}
	return err
}

// A depth is where in a file a value is.
type depth uint8

const (
	atTop depth = iota
	nested
	embedded
)

// search reads v if it is in a format, and else all that is in it. That finds what
// Kubernetes resources, lists of them, Helm values and API replies wrap.
func (f *file) search(v document.Value, at depth) error {
	if v.Kind == document.String && at == nested {
		return f.searchText(v)
	}
	if i := slices.IndexFunc(formats, func(f format) bool { return v.Kind == document.Map && (f.nests || at == atTop) && f.is(v) }); i >= 0 {
		return formats[i].read(f.newDraft(), v)
	}
	for _, item := range v.Items {
		if err := f.search(item, max(at, nested)); err != nil {
			return err
		}
	}
	return nil
}

// searchText reads a file that is held as a string, as in a ConfigMap. One that is
// broken does not lose the others.
func (f *file) searchText(v document.Value) error {
	looksLikeOne := syntaxOf(v.Key) == jsonOrYAML || strings.HasPrefix(v.Word(), "{") || strings.Contains(v.Text, "rules:")
	if !looksLikeOne || !strings.Contains(strings.ToLower(v.Text), "expr") {
		return nil
	}
	documents, err := f.parser.Embedded(v)
	if err != nil {
		f.newDraft().notes.add(fmt.Sprintf("passed over %s: line %d: %.80q: %v", f.path, v.Line, v.Key, err), "")
		return nil
	}
	return f.search(document.Value{Items: documents}, embedded)
}
