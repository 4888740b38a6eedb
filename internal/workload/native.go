package workload

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/planfuzz/planfuzz/internal/jsonfile"
	"github.com/planfuzz/planfuzz/internal/workload/document"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// FormatVersion is that of the native files that are written.
const FormatVersion = 1

// The native format is the protocol's Workload message as JSON or YAML.
func isNative(v document.Value) bool { return v.Has("queries") }

func (d *draft) readNative(root document.Value) error {
	w, err := decodeNative(root)
	if err = cmp.Or(checkVersion(root), err); err != nil {
		return err
	}
	d.workload = WithQueries(w)
	for i, q := range w.GetQueries() {
		e := entry{query: q, place: fmt.Sprintf("queries[%d]", i)}
		if q.GetLanguage() == pb.Language_LANGUAGE_UNSPECIFIED {
			e.problem = errors.New(`the query has no language; give "promql" or "sql"`)
		}
		d.queries = append(d.queries, e)
	}
	return checkSources(d.workload.GetSources(), checkSource)
}

func checkVersion(root document.Value) error {
	if version, _ := strconv.ParseFloat(cmp.Or(root.Word("format_version"), root.Word("formatVersion")), 64); version > FormatVersion {
		return fmt.Errorf("format version %g is newer than this program, which reads %d", version, FormatVersion)
	}
	return nil
}

// enumPrefixes has the fields whose values people may write short, as "promql" for "LANGUAGE_PROMQL".
var enumPrefixes = map[string]string{"language": "LANGUAGE_", "metric_type": "METRIC_TYPE_", "metricType": "METRIC_TYPE_", "type": "COLUMN_TYPE_"}

func decodeNative(root document.Value) (*pb.Workload, error) {
	var file jsonfile.Message[*pb.Workload]
	spellOutEnums(root.Items)
	err := file.UnmarshalJSON(root.JSON())
	return file.Value, err
}

func spellOutEnums(items []document.Value) {
	for i, v := range items {
		if prefix := enumPrefixes[v.Key]; prefix != "" && v.Kind == document.String {
			items[i].Text = prefix + strings.TrimPrefix(strings.ToUpper(v.Word()), prefix)
		}
		spellOutEnums(v.Items)
	}
}

// Marshal returns w as a native file.
func Marshal(w *pb.Workload) ([]byte, error) {
	w = Copy(w)
	w.FormatVersion = FormatVersion
	return jsonfile.Encode(jsonfile.Of(w))
}
