package journal

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/campaign"
	"github.com/planfuzz/planfuzz/internal/relation"
)

// Merge joins the journals in some folders: shards of one campaign, campaigns on
// different seeds, or earlier merges. It refuses to count a case twice.
func Merge(dirs []string) (*Journal, error) {
	var m merger
	for _, dir := range dirs {
		j, err := Read(dir)
		if err == nil {
			err = m.add(dir, j)
		}
		if err != nil {
			return nil, err
		}
	}
	slices.SortFunc(m.Parts, func(a, b Part) int { return cmp.Or(cmp.Compare(a.Seed, b.Seed), a.Shard.Index-b.Shard.Index) })
	return m.Journal, nil
}

type merger struct {
	*Journal
	firstDir string
	// seeds has the first part of each seed, and shards the folder of every part.
	seeds  map[uint64]Part
	shards map[shardOfSeed]string
}

type shardOfSeed struct {
	seed  uint64
	shard campaign.Shard
}

func (m *merger) add(dir string, j *Journal) error {
	if m.Journal == nil {
		*m = merger{New(j.Terms), dir, map[uint64]Part{}, map[shardOfSeed]string{}}
		m.Parts, m.Complete = nil, true
	}
	if err := cmp.Or(allAlike(m.Judging, j.Judging), m.Files.agree(j.Files)); err != nil || len(j.Builds) != len(m.Builds) {
		return fmt.Errorf("%s and %s do not match: %w", m.firstDir, dir, cmp.Or(err, errors.New("only one is a comparison")))
	}
	for _, part := range j.Parts {
		if err := m.admit(dir, part); err != nil {
			return err
		}
	}
	m.Relations, m.Unsupported = union(m.Relations, j.Relations), union(m.Unsupported, j.Unsupported)
	m.Complete = m.Complete && j.Complete
	m.Add(j.State)
	return nil
}

func (m *merger) admit(dir string, part Part) error {
	first, seen := m.seeds[part.Seed]
	if !seen {
		first, m.seeds[part.Seed] = part, part
	}
	firstDir := m.shards[shardOfSeed{part.Seed, first.Shard}]
	if other, twice := m.shards[shardOfSeed{part.Seed, part.Shard}]; twice {
		return fmt.Errorf("%s and %s overlap: both have shard %s of seed %d", other, dir, part.Shard, part.Seed)
	} else if first.Shard.Of != part.Shard.Of {
		return fmt.Errorf("%s and %s do not match, and may overlap: they have shards %s and %s of seed %d", firstDir, dir, first.Shard, part.Shard, part.Seed)
	} else if err := allAlike(first.Settings, part.Settings); err != nil {
		return fmt.Errorf("%s and %s do not match: %w", firstDir, dir, err)
	}
	m.shards[shardOfSeed{part.Seed, part.Shard}], m.Parts = dir, append(m.Parts, part)
	return nil
}

// union keeps the order in which the relations are listed.
func union(these, those []string) (names []string) {
	for _, r := range relation.All() {
		if slices.Contains(these, r.Name) || slices.Contains(those, r.Name) {
			names = append(names, r.Name)
		}
	}
	return names
}

// missingNamed is how many missing shards of a seed are named.
const missingNamed = 50

// Missing names, for each seed, the shards that are not among the parts.
func (t *Terms) Missing() (missing []string) {
	present, of := map[shardOfSeed]bool{}, map[uint64]int{}
	for _, part := range t.Parts {
		present[shardOfSeed{part.Seed, part.Shard}], of[part.Seed] = true, part.Shard.Of
	}
	for _, seed := range slices.Sorted(maps.Keys(of)) {
		var names []string
		for index := range of[seed] {
			if shard := (campaign.Shard{Index: index, Of: of[seed]}); !present[shardOfSeed{seed, shard}] {
				names = append(names, shard.String())
			}
		}
		if more := len(names) - missingNamed; more > 0 {
			names = append(names[:missingNamed], fmt.Sprint("and ", more, " more"))
		}
		if names != nil {
			missing = append(missing, fmt.Sprintf("%s of seed %d", strings.Join(names, ", "), seed))
		}
	}
	return missing
}
