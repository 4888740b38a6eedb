package relation

import (
	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Check is the requests of one relation on one case.
type Check struct {
	// A probe has only Base.
	Relation      *Relation
	Base, Related *pb.Workload
	// Apart, if set, is planned by itself, and its cost is added to Base's.
	Apart *pb.Workload
	// Options, if set, is merged into the options for Related.
	Options *pb.Options
	// Variant names which of its changes the relation made, if it has several.
	Variant string
	// Identity is set if Related is Base after an identity of relational algebra.
	Identity lang.Identity
	// Estimated is set if the costs are estimates that execution could refute.
	Estimated bool

	// Agree lists the queries whose answers must be the same on both sides. They are
	// compared if planning returns them, or else if Execute is set.
	Agree   []Pair
	Execute bool

	// Derivation is set for reuse: how Related's last query follows from Base. A
	// check of reuse without one is Spelled.
	Derivation *pb.Derivation
	// FarCheaper is set if the facts say that the derivation reads far less than
	// that query would alone. Only then can a planner with no Price be judged.
	FarCheaper bool
	// Rereads is set if q′ reads just the raw data that q does, and a violation shows
	// that the planner reads it twice. Were it read once, something would be saved and
	// all such checks would hold, so they have one cause whatever their relations.
	Rereads bool
	// Shape is the statistic of the site that was edited, to bucket violations by.
	Shape lang.Statistic
}

// Spelled reports whether Base is q and q′ in one statement, and Related is that
// statement with the sharing spelled out.
func (c *Check) Spelled() bool {
	return c.Relation != nil && c.Relation.Expect == Reuses && c.Derivation == nil
}

// Added returns q′.
func (c *Check) Added() *pb.Query { return c.Related.GetQueries()[len(c.Related.GetQueries())-1] }

// Alone returns the workload of just q′.
func (c *Check) Alone() *pb.Workload { return workload.WithQueries(c.Related, c.Added()) }
