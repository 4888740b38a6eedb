package workload

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A format is one kind of workload file.
type format struct {
	// keys are the top-level keys of which any one marks a document as this format.
	keys []string
	read func(document) (*draft, error)
}

var formats = []format{
	{[]string{"query_workload", "workload"}, readASAP},
	{[]string{"queries"}, readNative},
	{[]string{"groups", "spec", "items"}, readRules},
}

// A draft is a workload as a file states it, before its queries are checked.
type draft struct {
	// workload holds all but the queries. It is nil if the format has no facts.
	workload *pb.Workload
	// rowsPerSecond is for each source that has no size of its own.
	rowsPerSecond float64
	queries       []entry
	notes         []string
}

type entry struct {
	query *pb.Query
	place string
	// problem is set if the reader already knows that the query is unusable.
	problem error
}

// Input is what some files hold.
type Input struct {
	// Workloads has one for each file with facts of its own, and one for the
	// queries of all other files together. None is empty.
	Workloads []Parsed
	Usable    int
	Skipped   []Skip
	// Notes says what was assumed, not modelled or passed over.
	Notes []string
}

// A Skip is a query that cannot be used.
type Skip struct {
	File, Place, Reason string
	// InWorkload is set if the file was written as a workload, and not for Prometheus.
	InWorkload bool
}

func (s Skip) String() string { return fmt.Sprintf("%s: %s: %s", s.File, s.Place, s.Reason) }

var errNoWorkload = errors.New("not a workload: expected native or ASAP JSON, or a Prometheus rule file")

type reader struct {
	Input
	tables []*pb.Source
	// loose collects the queries of files that have no facts.
	loose Parsed
	seen  map[string]bool
}

// Read reads files, and the JSON and YAML files under folders. A broken file is
// an error if it is named, and a note if it is only in a folder.
func Read(paths []string, tables []*pb.Source) (*Input, error) {
	r := &reader{tables: tables, loose: Parsed{Workload: &pb.Workload{}}, seen: map[string]bool{}}
	for _, path := range paths {
		if err := r.readPath(path); err != nil {
			return nil, err
		}
	}
	r.keep(r.loose, 0)
	switch {
	case r.Usable > 0:
		return &r.Input, nil
	case len(r.Skipped) > 0:
		return nil, fmt.Errorf("no usable query: %s", r.Skipped[0])
	case len(r.Notes) > 0:
		return nil, fmt.Errorf("no usable query in %s: %s", strings.Join(paths, ", "), r.Notes[0])
	default:
		return nil, fmt.Errorf("no query in %s", strings.Join(paths, ", "))
	}
}

func (r *reader) readPath(root string) error {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return r.readFile(root)
	}
	return fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		switch hidden := name != "." && strings.HasPrefix(filepath.Base(name), "."); {
		case err != nil:
			return fmt.Errorf("reading %s: %w", path, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir() || !hasWorkloadExtension(name) || strings.EqualFold(entry.Name(), tablesFile):
		default:
			if err := r.readFile(path); err != nil {
				r.note("passed over " + err.Error())
			}
		}
		return nil
	})
}

func hasWorkloadExtension(name string) bool {
	return slices.Contains([]string{".json", ".yaml", ".yml", ".rules"}, strings.ToLower(filepath.Ext(name)))
}

func (r *reader) readFile(path string) error {
	absolute, _ := filepath.Abs(path)
	if r.seen[absolute] {
		return nil
	}
	r.seen[absolute] = true
	drafts, err := readDrafts(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, d := range drafts {
		if err := r.add(path, d); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func readDrafts(path string) (drafts []*draft, err error) {
	documents, err := readDocuments(path)
	if err != nil {
		return nil, err
	}
	for _, doc := range documents {
		i := slices.IndexFunc(formats, func(f format) bool { return slices.ContainsFunc(f.keys, doc.has) })
		if i < 0 {
			continue
		}
		d, err := formats[i].read(doc)
		if err != nil {
			return nil, err
		}
		drafts = append(drafts, d)
	}
	if len(drafts) == 0 && len(documents) > 0 {
		return nil, errNoWorkload
	}
	return drafts, nil
}

func (r *reader) add(path string, d *draft) error {
	into := &r.loose
	if d.workload != nil {
		if err := checkSources(d.workload.GetSources()); err != nil {
			return err
		}
		declare(d.workload, r.tables)
		into = &Parsed{Workload: d.workload}
		defer func() { r.keep(*into, d.rowsPerSecond) }()
	}
	for _, e := range d.queries {
		tree, err := usable(e.query, into.Workload)
		if err = cmp.Or(e.problem, err); err != nil {
			r.Skipped = append(r.Skipped, Skip{path, e.place, err.Error(), d.workload != nil})
			continue
		}
		into.Queries, into.Trees = append(into.Queries, e.query), append(into.Trees, tree)
	}
	for _, note := range d.notes {
		r.note(note)
	}
	return nil
}

func (r *reader) keep(p Parsed, rowsPerSecond float64) {
	if len(p.Queries) == 0 {
		return
	}
	inferred := inferMetrics(p)
	for _, s := range p.Sources {
		if s.GetSeriesCount() == 0 && s.GetRowsPerSecond() == 0 {
			s.RowsPerSecond = rowsPerSecond
		}
	}
	if rowsPerSecond == 0 && len(inferred) > 0 {
		for _, s := range inferred {
			s.SeriesCount = defaultSeries
		}
		r.note(fmt.Sprintf("metrics with no facts are taken to have %d series, sampled every %d s, and %d values for a label",
			defaultSeries, defaultSampleIntervalMs/1000, defaultLabelValues))
	}
	r.Workloads, r.Usable = append(r.Workloads, p), r.Usable+len(p.Queries)
}

func (r *reader) note(text string) {
	if !slices.Contains(r.Notes, text) {
		r.Notes = append(r.Notes, text)
	}
}

// Merged returns all the input as one workload, unless its files disagree.
func (in *Input) Merged() (Parsed, error) {
	all := Parsed{Workload: WithQueries(in.Workloads[0].Workload)}
	all.Sources = nil
	known := map[string]*pb.Source{}
	for _, w := range in.Workloads {
		if w.GetDiscardsRawData() != all.GetDiscardsRawData() || w.GetRetainsResults() != all.GetRetainsResults() {
			return Parsed{}, errors.New("the files disagree on what the deployment retains")
		}
		all.Queries, all.Trees = append(all.Queries, w.Queries...), append(all.Trees, w.Trees...)
		for _, s := range w.Sources {
			if other := known[s.GetName()]; other == nil {
				known[s.GetName()], all.Sources = s, append(all.Sources, s)
			} else if !proto.Equal(other, s) {
				return Parsed{}, fmt.Errorf("the files give different facts for %q", s.GetName())
			}
		}
	}
	return all, nil
}

// Account counts the queries.
func (in *Input) Account() string {
	return fmt.Sprintf("queries: %d read, %d usable, %d skipped", in.Usable+len(in.Skipped), in.Usable, len(in.Skipped))
}

// Remarks returns a line for each skip and each note.
func (in *Input) Remarks() (lines []string) {
	for _, skip := range in.Skipped {
		lines = append(lines, "skipped "+skip.String())
	}
	return append(lines, in.Notes...)
}
