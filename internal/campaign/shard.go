package campaign

import (
	"fmt"
	"strconv"
	"strings"
)

// A Shard is every Of-th case of a campaign, from the one numbered Index.
type Shard struct{ Index, Of int }

// maxShards is above what the common schedulers allow in one job.
const maxShards = 1_000_000

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Of) }

// MarshalText writes I/N.
func (s Shard) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads I/N.
func (s *Shard) UnmarshalText(text []byte) error {
	index, of, _ := strings.Cut(string(text), "/")
	var errIndex, errOf error
	s.Index, errIndex = strconv.Atoi(strings.TrimSpace(index))
	s.Of, errOf = strconv.Atoi(strings.TrimSpace(of))
	if errIndex != nil || errOf != nil || s.Index < 0 || s.Index >= s.Of || s.Of > maxShards {
		return fmt.Errorf("%q is not I/N, with I from 0 to N-1 and N at most %d", text, maxShards)
	}
	return nil
}

// number returns that of the shard's nth case.
func (s Shard) number(n int) int { return s.Index + n*s.Of }

// Share returns how many of a campaign's cases are the shard's.
func (s Shard) Share(cases int) int {
	if cases <= s.Index {
		return 0
	}
	return (cases-s.Index-1)/s.Of + 1
}
