package rule

import (
	"fmt"
	"hash/crc32"

	"github.com/planfuzz/planfuzz/internal/planner/algebra"
)

// ShareEqual computes once what several queries need.
//
//	before: sum(x) and topk(3, sum(x)) each compute sum(x)
//	after:  both read one node
//
// With it off, a node belongs to the query that asked for it.
var ShareEqual = &Rule{
	Name: "share-equal",
	Kind: sharing,
	Does: "Computes an expression once, however many queries hold it.",
}

// An Owner is the query that asked for a node, and a digest of what for. A node
// that is wanted for another target or statistic is shared by another rule. The
// zero Owner, which is the only one while share-equal is on, stays zero.
type Owner struct {
	Query   int32
	purpose uint32
}

// OwnerOf returns the owner of the nodes that the numbered query asks for.
func OwnerOf(off Set, query int, target algebra.Accuracy) Owner {
	if !off.Has(ShareEqual) {
		return Owner{}
	}
	return Owner{Query: int32(query + 1)}.mix(target.String())
}

// Reading returns the owner of the state from which o reads e.
func (o Owner) Reading(e *algebra.Expr) Owner {
	if o == (Owner{}) {
		return o
	}
	return o.mix(fmt.Sprint(e.Stat.Name, e.Stat.Rank, e.Unscaled != nil))
}

func (o Owner) mix(text string) Owner {
	o.purpose = crc32.Update(o.purpose, crc32.IEEETable, []byte(text))
	return o
}

// cover returns the owner of a node that serves both.
func (o Owner) cover(other Owner) Owner {
	const nobody = -1
	switch {
	case o == other:
		return o
	case o.purpose == other.purpose:
		return Owner{nobody, o.purpose}
	}
	return Owner{Query: nobody}
}

// duplicates reports whether only share-equal lets one read the other's equal node.
func (o Owner) duplicates(other Owner) bool { return o != other && o.purpose == other.purpose }

// Precedes orders the owners of equal nodes, so that two cannot read each other.
func (o Owner) Precedes(other Owner) bool { return o.purpose < other.purpose }
