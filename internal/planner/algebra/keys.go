package algebra

import (
	"slices"
	"strings"
)

// Keys says which labels tell groups apart: those listed or, if Without is set,
// all but those listed.
type Keys struct {
	Labels  Names
	Without bool
}

// AllKeys keeps every series, or every row of an input, in a group of its own.
func AllKeys() Keys { return Keys{Without: true} }

// Has reports whether label is a key.
func (k Keys) Has(label string) bool { return k.Labels.Has(label) != k.Without }

// Equal reports whether both have the same keys.
func (k Keys) Equal(other Keys) bool {
	return k.Without == other.Without && slices.Equal(k.Labels, other.Labels)
}

// Minus returns the keys that other lacks.
func (k Keys) Minus(other Keys) Keys { return k.Intersect(other.complement()) }

// Within reports whether every key is also a key of other.
func (k Keys) Within(other Keys) bool {
	if k.Without {
		return other.Without && other.Labels.Within(k.Labels)
	}
	return !slices.ContainsFunc(k.Labels, func(label string) bool { return !other.Has(label) })
}

// Intersect returns the keys of both.
func (k Keys) Intersect(other Keys) Keys {
	switch {
	case !k.Without:
		return Keys{Labels: k.Labels.Where(other.Has)}
	case !other.Without:
		return Keys{Labels: other.Labels.Where(k.Has)}
	}
	return Keys{Labels: k.Labels.Union(other.Labels), Without: true}
}

// Union returns the keys of either.
func (k Keys) Union(other Keys) Keys {
	return k.complement().Intersect(other.complement()).complement()
}

// Add returns the keys and label.
func (k Keys) Add(label string) Keys {
	if k.Has(label) {
		return k
	}
	return k.Union(Keys{Labels: Names{label}})
}

// Drop returns the keys less label.
func (k Keys) Drop(label string) Keys { return k.complement().Add(label).complement() }

func (k Keys) complement() Keys { return Keys{Labels: k.Labels, Without: !k.Without} }

func (k Keys) String() string {
	list := "(" + strings.Join(k.Labels, ", ") + ")"
	if k.Without {
		return "without " + list
	}
	return "by " + list
}
