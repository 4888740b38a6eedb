package proof

import "testing"

// A tally counts the answers on which each kind of claim held. Empty answers agree
// too easily to count as proof, so they are counted apart.
type tally map[string]struct{ telling, empty int }

func (counts tally) add(kind string, a answer) {
	n := counts[kind]
	if a.telling() {
		n.telling++
	} else {
		n.empty++
	}
	counts[kind] = n
}

// require does nothing after a failure, which has cut the counting short.
func (counts tally) require(t *testing.T, kind string, least int) {
	t.Helper()
	if t.Failed() {
		return
	}
	n := counts[kind]
	t.Logf("%s: %d answers, and %d empty ones", kind, n.telling, n.empty)
	if n.telling < least {
		t.Errorf("%s was proved on %d answers that were not empty, want at least %d", kind, n.telling, least)
	}
}
