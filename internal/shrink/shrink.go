// Package shrink makes a case smaller for as long as a predicate keeps it. It knows
// nothing of relations or planners.
package shrink

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/workload"
)

// A Case is a workload, and the query in it that a relation is applied to.
type Case struct {
	workload.Parsed
	Target int
}

// A Predicate reports whether a case still shows the fault. An error ends shrinking.
type Predicate func(Case) (bool, error)

// ErrAttempts means that shrinking ran out of attempts.
var ErrAttempts = errors.New("the limit on attempts was reached")

type shrinker struct {
	Case
	keeps    Predicate
	attempts int
	// tried holds the cases that were kept, too, so that steps cannot go in circles.
	tried map[[sha256.Size]byte]bool
}

// Minimize returns the smallest case that it reaches from c in at most maxAttempts
// calls of keeps, also when it returns an error. With none, the case is 1-minimal:
// keeps rejects every single step from it.
func Minimize(c Case, keeps Predicate, maxAttempts int) (Case, error) {
	if maxAttempts == 0 {
		return c, ErrAttempts
	}
	s := &shrinker{c, keeps, maxAttempts, map[[sha256.Size]byte]bool{}}
	_, err := s.isNew(c)
	for i, idle := 0, 0; idle < len(passes) && err == nil; i = (i + 1) % len(passes) {
		before := s.Workload
		for from := 0; from >= 0 && err == nil; {
			from, err = s.step(passes[i], from)
		}
		if idle++; s.Workload != before {
			idle = 0
		}
	}
	return s.Case, err
}

// step moves to the first candidate of a pass that is kept, and returns its place
// in the pass, or else -1. It skips those before from: they are much like the ones
// that were just rejected, and the next round will come back to them.
func (s *shrinker) step(candidates pass, from int) (int, error) {
	at := -1
	for candidate := range candidates(s.Case) {
		if at++; at < from {
			continue
		}
		if isNew, err := s.isNew(candidate); err != nil {
			return -1, err
		} else if !isNew || !candidate.parses() {
			continue
		}
		if s.attempts--; s.attempts < 0 {
			return -1, ErrAttempts
		}
		if kept, err := s.keeps(candidate); err != nil {
			return -1, err
		} else if kept {
			s.Case = candidate
			return at, nil
		}
	}
	return -1, nil
}

// parses fills in the trees that a pass left out.
func (c Case) parses() bool {
	var err error
	for i := slices.Index(c.Trees, nil); i >= 0 && err == nil; i = slices.Index(c.Trees, nil) {
		c.Trees[i], err = workload.ParseQuery(c.Queries[i])
	}
	return err == nil
}

func (s *shrinker) isNew(c Case) (bool, error) {
	wire, err := proto.Marshal(c.Workload)
	if err != nil {
		return false, fmt.Errorf("encoding a case: %w", err)
	}
	key := sha256.Sum256(binary.AppendUvarint(wire, uint64(c.Target)))
	seen := s.tried[key]
	s.tried[key] = true
	return !seen, nil
}
