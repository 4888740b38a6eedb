package workload

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/planfuzz/planfuzz/internal/jsonfile"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// FormatVersion is that of the native files that are written.
const FormatVersion = 1

// The native format is the protocol's Workload message as JSON or YAML.
func readNative(doc document) (*draft, error) {
	text, err := doc.asJSON()
	if err != nil {
		return nil, err
	}
	var header struct {
		Snake uint32 `json:"format_version"`
		Camel uint32 `json:"formatVersion"`
	}
	if _ = json.Unmarshal(text, &header); max(header.Snake, header.Camel) > FormatVersion {
		return nil, fmt.Errorf("format version %d is newer than this program, which reads %d", max(header.Snake, header.Camel), FormatVersion)
	}
	var file jsonfile.Message[*pb.Workload]
	if err := file.UnmarshalJSON(spellOutEnums(text)); err != nil {
		if doc.yaml != nil { // the place is in JSON that the user never saw
			err = errors.New(jsonPlace.ReplaceAllString(err.Error(), ""))
		}
		return nil, err
	}
	d := &draft{workload: WithQueries(file.Value)}
	for i, q := range file.Value.GetQueries() {
		e := entry{query: q, place: fmt.Sprintf("queries[%d]", i)}
		if q.GetLanguage() == pb.Language_LANGUAGE_UNSPECIFIED {
			e.problem = errors.New(`the query has no language; give "promql" or "sql"`)
		}
		d.queries = append(d.queries, e)
	}
	return d, nil
}

var (
	jsonPlace = regexp.MustCompile(`\(line \d+:\d+\): `)
	// A quote inside a string is escaped, so this matches only real fields.
	enumField = regexp.MustCompile(`"(language|metric_type|metricType|type)"(\s*:\s*)"(\w+)"`)
	enumTypes = map[string]string{"language": "LANGUAGE_", "metric_type": "METRIC_TYPE_", "metricType": "METRIC_TYPE_", "type": "COLUMN_TYPE_"}
)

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
