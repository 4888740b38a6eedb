package generate

import (
	"cmp"
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// maxNeighbours keeps a seeded case within reach of an exact search. Real files have
// many selections of one metric, and each subset of them could share a scan.
const maxNeighbours = 7

// A seedQuery is one query of a user's workload.
type seedQuery struct {
	from  workload.Parsed
	index int
	// readers lists, for each source that it reads, the queries that read that.
	readers [][]int
}

func indexSeeds(workloads []workload.Parsed, languages []pb.Language) (seeds []seedQuery) {
	for _, w := range workloads {
		first := len(seeds)
		readers, sources := map[string][]int{}, map[int][]string{}
		for i, q := range w.Queries {
			if !slices.Contains(languages, q.GetLanguage()) {
				continue
			}
			seeds = append(seeds, seedQuery{from: w, index: i})
			for _, read := range w.Trees[i].Reads() {
				if !slices.Contains(sources[i], read.Source) {
					sources[i], readers[read.Source] = append(sources[i], read.Source), append(readers[read.Source], i)
				}
			}
		}
		for i := range seeds[first:] {
			seed := &seeds[first+i]
			for _, source := range sources[seed.index] {
				seed.readers = append(seed.readers, readers[source])
			}
		}
	}
	return seeds
}

// neighbours returns the other queries that read the same sources: all of them,
// or else those nearest in the files.
func (s seedQuery) neighbours() (near []int) {
	for _, readers := range s.readers {
		at, _ := slices.BinarySearch(readers, s.index)
		near = slices.Concat(near, readers[max(0, at-maxNeighbours):at], readers[at+1:min(len(readers), at+1+maxNeighbours)])
	}
	distance := func(i int) int { return max(i-s.index, s.index-i) }
	slices.SortFunc(near, func(a, b int) int { return cmp.Or(cmp.Compare(distance(a), distance(b)), cmp.Compare(a, b)) })
	near = slices.Compact(near)
	return near[:min(len(near), maxNeighbours)]
}

func (s seedQuery) asWritten() (w workload.Parsed, targets []int) {
	numbers := append(s.neighbours(), s.index)
	slices.Sort(numbers)
	return s.from.Only(numbers...), []int{slices.Index(numbers, s.index)}
}

// mutate takes a seed query and a few neighbours, changes some requirements, and
// adds edits of them.
func (b *builder) mutate(s seedQuery) error {
	b.w = s.from.Only(append(lang.Some(b.r, b.r.IntN(3), s.neighbours()), s.index)...)
	for i, q := range b.w.Queries {
		if b.r.IntN(2) == 0 {
			b.w.Queries[i] = workload.CopyQuery(q)
			b.setTargets(b.w.Queries[i])
		}
	}
	for range 1 + b.r.IntN(2) {
		if err := b.add(b.edit(b.r.IntN(len(b.w.Queries)))); err != nil {
			return err
		}
	}
	b.setRetention()
	return nil
}
