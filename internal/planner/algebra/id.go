package algebra

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
)

// An ID stands for a meaning: equal IDs, equal answers.
type ID [16]byte

// An identity collects the parts of an ID. Each part is self-delimiting.
type identity []byte

func (d identity) number(n int64) identity { return binary.AppendVarint(d, n) }

func (d identity) text(s string) identity { return append(d.number(int64(len(s))), s...) }

func (d identity) id(id ID) identity { return append(d, id[:]...) }

func (d identity) flag(b bool) identity {
	if b {
		return append(d, 1)
	}
	return append(d, 0)
}

func (d identity) names(names Names) identity {
	d = d.number(int64(len(names)))
	for _, name := range names {
		d = d.text(name)
	}
	return d
}

func (d identity) keys(k Keys) identity { return d.flag(k.Without).names(k.Labels) }

func (d identity) selection(s Selection) identity {
	d = d.number(int64(len(s)))
	for _, c := range s {
		d = d.text(c.Label).flag(c.Finite).names(c.Values).number(int64(len(c.Tests)))
		for _, t := range c.Tests {
			d = d.text(t.Text)
		}
	}
	return d
}

func (d identity) measure(m Measure) identity {
	return d.text(m.Name).number(int64(math.Float64bits(m.Rank))).text(m.Column)
}

// state adds what two measures must have in common to be read from one node.
// Accumulators for several columns fit in one node.
func (d identity) state(m Measure) identity {
	d = d.number(int64(m.State))
	if m.State != Moments {
		d = d.text(m.Column)
	}
	if m.State == Opaque {
		d = d.text(m.Name)
	}
	return d
}

func (d identity) sum() ID {
	digest := sha256.Sum256(d)
	return ID(digest[:len(ID{})])
}
