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
	s := &shrinker{c, keeps, maxAttempts, map[[sha256.Size]byte]bool{}}
	_, err := s.isNew(c)
	// Stay with a pass while it works, and stop after a whole round in which none did.
	for i, idle := 0, 0; idle < len(passes) && err == nil; {
		var stepped bool
		if stepped, err = s.step(passes[i]); stepped {
			idle = 0
		} else {
			i, idle = (i+1)%len(passes), idle+1
		}
	}
	return s.Case, err
}

// step moves to the first candidate of a pass that is kept.
func (s *shrinker) step(candidates pass) (bool, error) {
	for candidate := range candidates(s.Case) {
		if isNew, err := s.isNew(candidate); err != nil {
			return false, err
		} else if !isNew || !candidate.parses() {
			continue
		}
		if s.attempts--; s.attempts < 0 {
			return false, ErrAttempts
		}
		if kept, err := s.keeps(candidate); err != nil {
			return false, err
		} else if kept {
			s.Case = candidate
			return true, nil
		}
	}
	return false, nil
}

// parses fills in the tree that a pass left out.
func (c Case) parses() bool {
	var err error
	if i := slices.Index(c.Trees, nil); i >= 0 {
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
