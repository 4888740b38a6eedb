package workload

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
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

var (
	jsonPlace = regexp.MustCompile(`\((line \d+):\d+\)`)
	// A quote inside a string is escaped, so this matches only real fields.
	enumField = regexp.MustCompile(`"(language|metric_type|metricType|type)"(\s*:\s*)"(\w+)"`)
	enumTypes = map[string]string{"language": "LANGUAGE_", "metric_type": "METRIC_TYPE_", "metricType": "METRIC_TYPE_", "type": "COLUMN_TYPE_"}
)

func decodeNative(root document.Value) (*pb.Workload, error) {
	var file jsonfile.Message[*pb.Workload]
	if err := file.UnmarshalJSON(spellOutEnums(root.JSON())); err != nil {
		return nil, errors.New(jsonPlace.ReplaceAllString(err.Error(), "$1")) // only the line is the file's
	}
	return file.Value, nil
}

// spellOutEnums lets people write "promql" for "LANGUAGE_PROMQL".
func spellOutEnums(text []byte) []byte {
	return enumField.ReplaceAllFunc(text, func(field []byte) []byte {
		part := enumField.FindStringSubmatch(string(field))
		prefix := enumTypes[part[1]]
		return fmt.Appendf(nil, `"%s"%s"%s"`, part[1], part[2], prefix+strings.TrimPrefix(strings.ToUpper(part[3]), prefix))
	})
}

// Marshal returns w as a native file.
func Marshal(w *pb.Workload) ([]byte, error) {
	w = Copy(w)
	w.FormatVersion = FormatVersion
	return jsonfile.Encode(jsonfile.Of(w))
}
