package tree

import (
	"strconv"
	"strings"
)

// Aliases hands out names that are not taken. The zero value has taken none.
type Aliases struct {
	// taken has the last number that was put after each name.
	taken  map[string]int
	before *Aliases
}

// New returns wanted, or else its first letters with a number.
func (a *Aliases) New(wanted string) string {
	const longest = 50 // leaves room for the number in PostgreSQL's 63 bytes
	if a.taken == nil {
		a.taken = map[string]int{}
	}
	name := wanted
	for a.has(name) {
		a.taken[wanted] = max(a.taken[wanted], 1) + 1
		name = strings.ToValidUTF8(wanted[:min(len(wanted), longest)], "") + strconv.Itoa(a.taken[wanted])
	}
	a.taken[name] = 1
	return name
}

func (a *Aliases) has(name string) bool { return a != nil && (a.taken[name] > 0 || a.before.has(name)) }

// Fork returns aliases that go on from a without changing it.
func (a *Aliases) Fork() *Aliases { return &Aliases{before: a} }
