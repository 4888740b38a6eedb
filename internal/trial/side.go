package trial

import (
	"github.com/planfuzz/planfuzz/internal/relation"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Side is one of the workloads of a check.
type Side string

// The sides.
const (
	Base    Side = "base"
	Apart   Side = "apart"
	Related Side = "related"
)

// Sides lists them all. A check need not have each.
var Sides = []Side{Base, Apart, Related}

// Workload returns the side of a check, or nil.
func (s Side) Workload(c *relation.Check) *pb.Workload { return pick(s, c.Base, c.Apart, c.Related) }

// Options returns those that the side is planned with, besides the court's.
func (s Side) Options(c *relation.Check) *pb.Options { return pick(s, nil, nil, c.Options) }

// Reply returns the reply for the side, or nil.
func (s Side) Reply(r relation.Replies) *pb.Reply { return pick(s, r.Base, r.Apart, r.Related) }

func pick[T any](s Side, base, apart, related *T) *T {
	switch s {
	case Apart:
		return apart
	case Related:
		return related
	default:
		return base
	}
}
