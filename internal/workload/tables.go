package workload

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"strings"

	"github.com/planfuzz/planfuzz/internal/jsonfile"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// tablesFile declares the tables of the ASAP and .sql files beside it.
const tablesFile = "tables.json"

// A table is a declaration in ASAP's format.
type table struct {
	Name      string        `json:"name"`
	Columns   []tableColumn `json:"columns"`
	TimeIndex *float64      `json:"time_index,omitempty"`
}

type tableColumn struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Nullable *bool  `json:"nullable"`
}

var columnTypes = map[string]pb.ColumnType{
	"timestamp": pb.ColumnType_COLUMN_TYPE_TIMESTAMP,
	"utf8":      pb.ColumnType_COLUMN_TYPE_STRING,
	"string":    pb.ColumnType_COLUMN_TYPE_STRING,
	"float64":   pb.ColumnType_COLUMN_TYPE_FLOAT,
	"double":    pb.ColumnType_COLUMN_TYPE_FLOAT,
	"int64":     pb.ColumnType_COLUMN_TYPE_INTEGER,
	"bigint":    pb.ColumnType_COLUMN_TYPE_INTEGER,
}

var columnTypeNames = map[pb.ColumnType]string{
	pb.ColumnType_COLUMN_TYPE_TIMESTAMP: "timestamp",
	pb.ColumnType_COLUMN_TYPE_STRING:    "utf8",
	pb.ColumnType_COLUMN_TYPE_FLOAT:     "float64",
	pb.ColumnType_COLUMN_TYPE_INTEGER:   "int64",
}

// parseTables reads the values of --table flags.
func parseTables(declarations []string) ([]*pb.Source, error) {
	tables := make([]table, len(declarations))
	for i, text := range declarations {
		standard, err := jsonfile.Standardize([]byte(text))
		if err == nil {
			err = jsonfile.Decode(standard, &tables[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return tableSources(tables)
}

// tablesBeside reads the tables.json next to a workload, if there is one.
func tablesBeside(workloadPath string) (sources []*pb.Source, err error) {
	path := filepath.Join(filepath.Dir(workloadPath), tablesFile)
	text, err := jsonfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var tables []table
	if err == nil {
		err = jsonfile.Decode(text, &tables)
	}
	if err == nil {
		sources, err = tableSources(tables)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return sources, nil
}

func tableSources(tables []table) (sources []*pb.Source, err error) {
	for _, t := range tables {
		source, err := t.source()
		if err != nil {
			return nil, fmt.Errorf("table %q: %w", t.Name, err)
		}
		sources = append(sources, source)
	}
	return sources, checkSources(sources, checkSource)
}

func (t table) source() (*pb.Source, error) {
	source := &pb.Source{Name: t.Name}
	for _, c := range t.Columns {
		kind, ok := columnTypes[strings.ToLower(strings.TrimSpace(c.Type))]
		if !ok {
			return nil, fmt.Errorf("column %q has the type %q; the types are timestamp, utf8, string, float64, double, int64 and bigint", c.Name, c.Type)
		}
		source.Columns = append(source.Columns, &pb.Column{Name: c.Name, Type: kind, NotNull: c.Nullable != nil && !*c.Nullable})
	}
	switch i := t.TimeIndex; {
	case t.Name == "":
		return nil, errors.New("it has no name")
	case len(t.Columns) == 0:
		return nil, errors.New("it has no columns")
	case i == nil:
	case *i < 0 || *i >= float64(len(t.Columns)) || *i != math.Trunc(*i):
		return nil, fmt.Errorf("time_index %g is not one of its columns, which count from 0", *i)
	default:
		source.TimeColumn = t.Columns[int(*i)].Name
	}
	return source, nil
}

func tableOf(s *pb.Source, lost *notes) table {
	t := table{Name: s.GetName()}
	for i, c := range s.GetColumns() {
		kind, known := columnTypeNames[c.GetType()]
		lost.addIf(!known, "types other than timestamps, strings and numbers, which become strings", s.GetName())
		t.Columns = append(t.Columns, tableColumn{c.GetName(), cmp.Or(kind, "utf8"), new(!c.GetNotNull())})
		if c.GetName() == s.GetTimeColumn() {
			t.TimeIndex = new(float64(i))
		}
	}
	return t
}
