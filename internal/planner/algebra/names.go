package algebra

import "slices"

// Names is a sorted set of labels, columns or values. No method changes it.
type Names []string

// NewNames returns the set of the given names.
func NewNames(names ...string) Names {
	sorted := slices.Clone(names)
	slices.Sort(sorted)
	return slices.Compact(sorted)
}

// Has reports whether name is in the set.
func (n Names) Has(name string) bool {
	if len(n) < 8 {
		return slices.Contains(n, name)
	}
	_, found := slices.BinarySearch(n, name)
	return found
}

// Within reports whether every name is also in other.
func (n Names) Within(other Names) bool {
	if len(n) > len(other) {
		return false
	}
	for _, name := range n {
		if !other.Has(name) {
			return false
		}
	}
	return true
}

// Union returns the names in either set.
func (n Names) Union(other Names) Names {
	switch {
	case other.Within(n):
		return n
	case n.Within(other):
		return other
	}
	both := slices.Concat(n, other)
	slices.Sort(both)
	return slices.Compact(both)
}

// Minus returns the names that are not in other.
func (n Names) Minus(other Names) Names {
	return n.Where(func(name string) bool { return !other.Has(name) })
}

// Where returns the names that keep accepts.
func (n Names) Where(keep func(string) bool) Names {
	drop := func(name string) bool { return !keep(name) }
	if !slices.ContainsFunc(n, drop) {
		return n
	}
	return slices.DeleteFunc(slices.Clone(n), drop)
}
