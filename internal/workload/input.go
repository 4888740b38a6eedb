package workload

import (
	"fmt"

	"google.golang.org/protobuf/proto"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Input is what some files hold.
type Input struct {
	// Workloads has one for each file with facts of its own, and then one for the
	// queries of all other files together. None is empty.
	Workloads []Parsed
	Usable    int
	Skipped   []Skip
	// Notes says what was assumed, not modelled or passed over.
	Notes []string
	// loose is set if the last workload is that of the files with no facts.
	loose bool
}

// A Skip is a query that cannot be used.
type Skip struct {
	File, Place, Reason string
	// InWorkload is set if the file was written as a workload, and not for another program.
	InWorkload bool
}

func (s Skip) String() string { return fmt.Sprintf("%s: %s: %s", s.File, s.Place, s.Reason) }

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

// Merged returns all the input as one workload. Where files disagree the first
// counts, and conflicts says so. What was only assumed gives way in silence.
func (in *Input) Merged() (all Parsed, conflicts []string) {
	first := in.Workloads[0]
	b := newBuilding(&pb.Workload{DiscardsRawData: first.GetDiscardsRawData(), RetainsResults: first.GetRetainsResults()})
	var differ notes
	for i, w := range in.Workloads {
		stated := !in.loose || i < len(in.Workloads)-1
		differ.addIf(stated && (w.GetDiscardsRawData() != b.GetDiscardsRawData() || w.GetRetainsResults() != b.GetRetainsResults()),
			"the files disagree on what the deployment retains", "")
		b.Queries, b.Trees = append(b.Queries, w.Queries...), append(b.Trees, w.Trees...)
		b.AddedIndexes = append(b.AddedIndexes, w.GetAddedIndexes()...)
		for _, s := range w.Sources {
			if earlier := b.sources[s.GetName()]; earlier != nil {
				both := overlay(s, earlier)
				differ.addIf(stated && !proto.Equal(overlay(both, s), both), "the files give different facts", s.GetName())
				s = both
			}
			b.put(s)
		}
	}
	return b.Parsed, differ.lines()
}
