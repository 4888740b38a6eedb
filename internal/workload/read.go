package workload

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Flags are what every command that reads workloads takes beside their paths.
type Flags struct {
	Table []string `sep:"none" placeholder:"JSON" help:"Declare a SQL table. Repeatable."`
	Facts string   `placeholder:"FILE" help:"Series counts and label cardinalities, in place of those that are assumed."`
}

// Given is what is known beside the files that are read.
type Given struct {
	Tables []*pb.Source
	facts  facts
}

// Given reads what the flags name.
func (f Flags) Given() (given *Given, err error) {
	given = &Given{}
	if given.Tables, err = parseTables(f.Table); err != nil {
		return nil, fmt.Errorf("--table: %w", err)
	}
	if f.Facts == "" {
		return given, nil
	}
	if given.facts, err = readFacts(f.Facts); err != nil {
		return nil, fmt.Errorf("--facts: %s: %w", f.Facts, err)
	}
	return given, nil
}

// SizedTables returns the tables with what the facts say of them.
func (g *Given) SizedTables() []*pb.Source {
	b := newBuilding(&pb.Workload{})
	b.declare(g.Tables)
	g.facts.override(b)
	return b.Sources
}

// A draft is a workload as a file states it, before its queries are checked.
type draft struct {
	path string
	// workload holds all but the queries. It is nil if the format has no facts.
	workload *pb.Workload
	// rowsPerSecond is for each source that has no size of its own.
	rowsPerSecond float64
	queries       []entry
	notes         notes
	// schema holds statements that declare tables, for the queries of any file.
	schema []declaration
	// assumed is what stands for what the file does not say.
	assumed defaults
}

type entry struct {
	query *pb.Query
	place string
	// problem is set if the reader already knows that the query is unusable.
	problem error
}

// Files are read, but their queries are not yet checked.
type Files struct {
	Given
	paths  []string
	drafts []*draft
	seen   map[string]bool
	// broken says why files of folders were passed over.
	broken []error
}

// Read loads files and checks their queries, for a planner that has no sources of its own.
func Read(paths []string, given *Given) (*Input, error) {
	files, err := Load(paths, given)
	if err != nil {
		return nil, err
	}
	return files.Input(nil)
}

// Load reads files, and the files under folders. A broken file is an error if it is
// named, and a note if it is only in a folder. given may be nil.
func Load(paths []string, given *Given) (*Files, error) {
	r := &Files{Given: *cmp.Or(given, &Given{}), paths: paths, seen: map[string]bool{}}
	if r.facts.path != "" {
		r.firstVisit(r.facts.path) // it may be in one of the folders
	}
	for _, path := range paths {
		if err := r.readPath(path); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// readPath follows links, and reads what several of them lead to once.
func (r *Files) readPath(path string) error {
	if !r.firstVisit(path) {
		return nil
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return r.readFile(path)
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if inner := filepath.Join(path, entry.Name()); isWanted(inner) {
			r.passOver(r.readPath(inner))
		}
	}
	return err
}

// isWanted says whether to read what is in a folder. Pipes and devices may never end.
func isWanted(path string) bool {
	name := filepath.Base(path)
	if strings.HasPrefix(name, ".") || strings.EqualFold(name, tablesFile) {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir() || syntaxOf(name) != unknownSyntax && (err != nil || info.Mode().IsRegular())
}

func (r *Files) passOver(err error) {
	if err != nil {
		r.broken = append(r.broken, err)
	}
}

func (r *Files) firstVisit(path string) (first bool) {
	path, _ = filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	first, r.seen[path] = !r.seen[path], true
	return first
}

func (r *Files) readFile(path string) error {
	f := &file{path: path, assumed: r.facts.defaults.orStated()}
	if err := f.read(); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	r.drafts = append(r.drafts, f.drafts...)
	return nil
}
