package algebra

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A Selection is the rows that meet every constraint. It has at most one
// constraint for a label, and is sorted by label.
type Selection []Constraint

// A Constraint limits one label. The zero value, but for its label, allows all.
type Constraint struct {
	Label string
	// If Finite, the label has one of Values.
	Finite bool
	Values Names
	// Tests is sorted by text. A finite constraint keeps none that can be run.
	Tests []Test
}

// A Test is a condition on a label other than a list of values.
type Test struct {
	Text string
	// Passes is nil if only the database could tell.
	Passes func(value string) bool
}

// OneOf constrains label to the given values.
func OneOf(label string, values ...string) Constraint {
	return Constraint{Label: label, Finite: true, Values: NewNames(values...)}
}

// NoneOf constrains label to differ from each of the values.
func NoneOf(label string, values ...string) Constraint {
	tests := make([]Test, len(values))
	for i, value := range values {
		tests[i] = Test{"!=" + strconv.Quote(value), func(v string) bool { return v != value }}
	}
	return Constraint{Label: label, Tests: mergeTests(tests, nil)}
}

// Passing constrains label to pass test.
func Passing(label string, test Test) Constraint {
	return Constraint{Label: label, Tests: []Test{test}}
}

// Only returns a finite constraint with other values.
func (c Constraint) Only(values Names) Constraint {
	c.Values = values
	return c
}

// Pinned reports whether the label has just one value.
func (c Constraint) Pinned() bool { return c.Finite && len(c.Values) == 1 }

// Empty reports whether no value meets the constraint.
func (c Constraint) Empty() bool { return c.Finite && len(c.Values) == 0 }

// Equal reports whether both put the same conditions on their label.
func (c Constraint) Equal(other Constraint) bool {
	return c.Finite == other.Finite && slices.Equal(c.Values, other.Values) && slices.EqualFunc(c.Tests, other.Tests, sameTest)
}

// Within reports whether whatever meets c is known to meet other.
func (c Constraint) Within(other Constraint) bool {
	if other.Finite && (!c.Finite || !c.Values.Within(other.Values)) {
		return false
	}
	return !slices.ContainsFunc(other.Tests, func(t Test) bool { return !c.implies(t) })
}

func (c Constraint) implies(test Test) bool {
	if c.Finite && test.Passes != nil {
		return !slices.ContainsFunc(c.Values, func(v string) bool { return !test.Passes(v) })
	}
	_, found := slices.BinarySearchFunc(c.Tests, test, byText)
	return found
}

func (c Constraint) and(other Constraint) Constraint {
	switch {
	case c.Finite && other.Finite:
		c.Values = c.Values.Where(other.Values.Has)
	case other.Finite:
		c.Finite, c.Values = true, other.Values
	}
	c.Tests = mergeTests(c.Tests, other.Tests)
	if c.Finite {
		c.Tests = slices.DeleteFunc(c.Tests, func(t Test) bool {
			if t.Passes != nil {
				c.Values = c.Values.Where(t.Passes)
			}
			return t.Passes != nil
		})
	}
	return c
}

// cover returns the narrowest constraint that both are within.
func (c Constraint) cover(other Constraint) Constraint {
	cover := Constraint{Label: c.Label, Finite: c.Finite && other.Finite}
	if cover.Finite {
		cover.Values = c.Values.Union(other.Values)
	}
	cover.Tests = slices.DeleteFunc(mergeTests(c.Tests, other.Tests), func(t Test) bool {
		return !c.implies(t) || !other.implies(t)
	})
	return cover
}

func sameTest(a, b Test) bool { return a.Text == b.Text }

func byText(a, b Test) int { return cmp.Compare(a.Text, b.Text) }

func mergeTests(a, b []Test) []Test {
	both := slices.Concat(a, b)
	slices.SortFunc(both, byText)
	return slices.CompactFunc(both, sameTest)
}

// On returns the constraint on label.
func (s Selection) On(label string) Constraint {
	for i := range s {
		if s[i].Label == label {
			return s[i]
		}
	}
	return Constraint{Label: label}
}

// And returns the rows of s that also meet c.
func (s Selection) And(c Constraint) Selection { return s.Replace(s.On(c.Label).and(c)) }

// Replace returns s with c as the only constraint on its label.
func (s Selection) Replace(c Constraint) Selection {
	i, found := slices.BinarySearchFunc(s, c, func(a, b Constraint) int { return cmp.Compare(a.Label, b.Label) })
	if found {
		return slices.Concat(s[:i], Selection{c}, s[i+1:])
	}
	return slices.Concat(s[:i], Selection{c}, s[i:])
}

// Equal reports whether both have the same constraints.
func (s Selection) Equal(other Selection) bool {
	if len(s) != len(other) {
		return false
	}
	for i := range s {
		if s[i].Label != other[i].Label || !s[i].Equal(other[i]) {
			return false
		}
	}
	return true
}

// Within reports whether every row of s is known to be in other.
func (s Selection) Within(other Selection) bool {
	for i := range other {
		if !s.On(other[i].Label).Within(other[i]) {
			return false
		}
	}
	return true
}

// Cover returns the narrowest selection that both are within.
func (s Selection) Cover(other Selection) Selection {
	var cover Selection
	for _, c := range s {
		if c = c.cover(other.On(c.Label)); c.Finite || len(c.Tests) > 0 {
			cover = append(cover, c)
		}
	}
	return cover
}

// Unpinned returns the keys that can still tell rows of s apart.
func (s Selection) Unpinned(keys Keys) Keys {
	for i := range s {
		if s[i].Pinned() {
			keys = keys.Drop(s[i].Label)
		}
	}
	return keys
}

func (s Selection) String() string {
	var parts []string
	for _, c := range s {
		if c.Finite {
			parts = append(parts, c.Label+c.valuesText())
		}
		for _, t := range c.Tests {
			parts = append(parts, c.Label+t.Text)
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func (c Constraint) valuesText() string {
	quoted := make([]string, len(c.Values))
	for i, v := range c.Values {
		quoted[i] = strconv.Quote(v)
	}
	if c.Pinned() {
		return "=" + quoted[0]
	}
	return " in (" + strings.Join(quoted, ", ") + ")"
}
