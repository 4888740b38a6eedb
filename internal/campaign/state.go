package campaign

import (
	"time"

	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/supervisor"
)

// maxIncidents bounds the incidents that are described. All count as restarts.
const maxIncidents = 500

// A State is all that has come of a campaign's first cases. A campaign goes on from
// one, reports are written from one, and those of shards add up to one. Its size
// does not depend on the number of cases.
type State struct {
	Tally
	Buckets *finding.Buckets `json:"violations"`
	// Builds has the work of the planner, or of builds A and B.
	Builds  []supervisor.Stats `json:"builds"`
	Elapsed time.Duration      `json:"elapsed_ns"`
	// Complete is set once the campaign has reached one of its limits.
	Complete bool `json:"complete"`
	// Abandoned is how many cases were still being planned when it ended.
	Abandoned int `json:"abandoned"`
}

// NewState returns that of a campaign on some builds that has not begun.
func NewState(builds int) *State {
	return &State{Tally: newTally(), Buckets: &finding.Buckets{}, Builds: make([]supervisor.Stats, builds)}
}

// Add adds the state of another campaign on the same builds, which ran beside it.
// It leaves Complete as it is.
func (s *State) Add(other *State) {
	s.add(&other.Tally)
	s.Buckets.Merge(other.Buckets)
	for build, stats := range other.Builds {
		s.addStats(build, stats)
	}
	s.Elapsed, s.Abandoned = max(s.Elapsed, other.Elapsed), s.Abandoned+other.Abandoned
}

func (s *State) addStats(build int, stats supervisor.Stats) {
	sum := &s.Builds[build]
	sum.Add(stats)
	sum.Incidents = sum.Incidents[:min(len(sum.Incidents), maxIncidents)]
}

func (s *State) clone() *State {
	clone := NewState(len(s.Builds))
	clone.Add(s)
	clone.Complete = s.Complete
	return clone
}
