package workload

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// An assembler makes workloads of drafts.
type assembler struct {
	Input
	Given
	own   []*pb.Source
	notes notes
}

// Input checks the queries, now that every table has been declared. own are the
// planner's sources, which replace any others of their names.
func (r *Files) Input(own []*pb.Source) (*Input, error) {
	a := &assembler{Given: r.Given, own: own}
	for _, err := range r.broken {
		a.passOver(err)
	}
	a.assemble(r.drafts)
	switch where := strings.Join(r.paths, ", "); {
	case a.Usable > 0:
		return &a.Input, nil
	case len(a.Skipped) > 0:
		return nil, fmt.Errorf("no usable query: %s", a.Skipped[0])
	case len(r.broken) > 0:
		return nil, fmt.Errorf("no usable query in %s: passed over %w", where, r.broken[0])
	default:
		return nil, fmt.Errorf("no query in %s", where)
	}
}

func (a *assembler) passOver(err error) { a.notes.add("passed over "+err.Error(), "") }

func (a *assembler) assemble(drafts []*draft) {
	loose := a.begin(&pb.Workload{Sources: a.declaredTables(drafts)})
	for _, d := range drafts {
		a.notes.addAll(d.notes)
		if d.workload == nil {
			a.addQueries(loose, d)
			continue
		}
		stated := a.begin(proto.CloneOf(d.workload))
		a.addQueries(stated, d)
		a.keep(stated, d.rowsPerSecond)
	}
	if a.loose = len(loose.Queries) > 0; a.loose {
		a.assumeTables(loose)
		a.keep(loose, 0)
	}
	a.facts.noteUnused(a.Workloads, &a.notes)
	a.Notes = a.notes.lines()
}

func (a *assembler) begin(w *pb.Workload) *building {
	b := newBuilding(w)
	b.declare(a.Tables)
	for _, s := range a.own {
		b.put(s)
	}
	return b
}

func (a *assembler) addQueries(b *building, d *draft) {
	for _, e := range d.queries {
		if e.problem == nil {
			e.problem = b.add(e.query)
		}
		if e.problem != nil {
			a.Skipped = append(a.Skipped, Skip{d.path, e.place, e.problem.Error(), d.workload != nil})
		}
	}
}

func (a *assembler) keep(b *building, rowsPerSecond float64) {
	if len(b.Queries) == 0 {
		return
	}
	a.assumeMetrics(b, rowsPerSecond)
	a.facts.override(b)
	a.Workloads, a.Usable = append(a.Workloads, b.Parsed), a.Usable+len(b.Queries)
}
