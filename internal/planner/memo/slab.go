package memo

const slabChunk = 64

// A slab hands out values that never move, and hands them out again after a
// reset. Building a memo would otherwise spend most of its time allocating.
type slab[T any] struct {
	chunks []*[slabChunk]T
	len    int
}

// add returns a value that still holds whatever it was last used for.
func (s *slab[T]) add() *T {
	if s.len == len(s.chunks)*slabChunk {
		s.chunks = append(s.chunks, new([slabChunk]T))
	}
	s.len++
	return s.at(s.len - 1)
}

func (s *slab[T]) at(i int) *T { return &s.chunks[i/slabChunk][i%slabChunk] }

func (s *slab[T]) reset() { s.len = 0 }
