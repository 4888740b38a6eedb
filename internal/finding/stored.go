package finding

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/planfuzz/planfuzz/internal/jsonfile"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// FormatVersion is that of the check files that are written.
const FormatVersion = 1

// A Stored check is self-contained. It holds the requests themselves and not the
// recipe, so it means the same after the relations have changed.
type Stored struct {
	ID        string
	Relation  *relation.Relation
	Kind      Kind
	Planner   Maker
	Options   *pb.Options
	Tolerance relation.Tolerance
	Check     *relation.Check
	// Limit is set for a difference in cost between two builds.
	Limit *Limit
}

// A Maker is the planner that a finding was made on. Its command is not stored.
type Maker struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	BuiltIn bool   `json:"built_in"`
}

type checkFile struct {
	FormatVersion int                           `json:"format_version"`
	ID            string                        `json:"id"`
	Relation      string                        `json:"relation"`
	Kind          Kind                          `json:"kind"`
	Planner       Maker                         `json:"planner"`
	Options       jsonfile.Message[*pb.Options] `json:"options"`
	Tolerance     relation.Tolerance            `json:"tolerance"`
	Limit         *Limit                        `json:"limit,omitempty"`
	requests
}

// requests are all that it takes to judge a check.
type requests struct {
	Base           jsonfile.Message[*pb.Workload]   `json:"base"`
	Related        jsonfile.Message[*pb.Workload]   `json:"related,omitzero"`
	Derivation     jsonfile.Message[*pb.Derivation] `json:"derivation,omitzero"`
	Apart          jsonfile.Message[*pb.Workload]   `json:"apart,omitzero"`
	RelatedOptions jsonfile.Message[*pb.Options]    `json:"related_options,omitzero"`
	FarCheaper     bool                             `json:"far_cheaper,omitzero"`
	Rereads        bool                             `json:"rereads,omitzero"`
	Agree          []relation.Pair                  `json:"agree,omitempty"`
	Execute        bool                             `json:"execute,omitzero"`
}

func storable(w *pb.Workload) jsonfile.Message[*pb.Workload] {
	return jsonfile.Of(workload.WithoutValues(w))
}

func requestsOf(c *relation.Check) requests {
	return requests{storable(c.Base), storable(c.Related), jsonfile.Of(c.Derivation), storable(c.Apart), jsonfile.Of(c.Options), c.FarCheaper, c.Rereads, c.Agree, c.Execute}
}

// check returns a check of r, or if it may be one and has only a base, a probe.
func (q requests) check(r *relation.Relation, mayProbe bool) (*relation.Check, error) {
	switch {
	case q.Related.Value == nil && mayProbe:
		return &relation.Check{Base: q.Base.Value}, nil
	case len(q.Related.Value.GetQueries()) == 0 || r.Expect != relation.Reuses && q.Derivation.Value != nil:
		return nil, fmt.Errorf("the related workload or the derivation does not fit %s", r.Name)
	case slices.ContainsFunc(q.Agree, func(p relation.Pair) bool { return min(p.Base, p.Related) < 0 }):
		return nil, errors.New("agree: the place of a query cannot be negative")
	}
	return &relation.Check{
		Relation: r, Base: q.Base.Value, Related: q.Related.Value, Apart: q.Apart.Value,
		Options: q.RelatedOptions.Value, Derivation: q.Derivation.Value, FarCheaper: q.FarCheaper,
		Rereads: q.Rereads, Agree: q.Agree, Execute: q.Execute,
	}, nil
}

// Marshal returns the check file.
func (s Stored) Marshal() ([]byte, error) {
	return jsonfile.Encode(checkFile{FormatVersion, s.ID, s.Relation.Name, s.Kind, s.Planner, jsonfile.Of(s.Options), s.Tolerance, s.Limit, requestsOf(s.Check)})
}

// Load reads a check file.
func Load(path string) (*Stored, error) {
	text, err := jsonfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	stored, err := parseStored(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return stored, nil
}

func parseStored(text []byte) (*Stored, error) {
	var file checkFile
	err := jsonfile.Decode(text, &file)
	switch {
	case file.FormatVersion > FormatVersion:
		return nil, fmt.Errorf("format version %d is newer than this program, which reads %d", file.FormatVersion, FormatVersion)
	case err != nil:
		return nil, err
	case file.FormatVersion < 1 || len(file.Base.Value.GetQueries()) == 0:
		return nil, errors.New("not a check file: it needs a format_version and a base workload")
	}
	r, err := relation.Named(file.Relation)
	if err != nil {
		return nil, err
	}
	check, err := file.check(r, file.Kind != KindViolation || file.Limit != nil)
	if err != nil {
		return nil, err
	}
	return &Stored{file.ID, r, file.Kind, file.Planner, cmp.Or(file.Options.Value, &pb.Options{}), file.Tolerance, check, file.Limit}, nil
}
