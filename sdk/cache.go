package sdk

import (
	"crypto/sha256"
	"fmt"

	"github.com/maypok86/otter/v2"
	"google.golang.org/protobuf/proto"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

const (
	cacheBytes = 4 << 20
	// entryBytes is about what an entry takes beside its reply's contents.
	entryBytes = 320
)

// A cache remembers replies by a digest of the exact task. Names and order are
// never normalised: the relations that change them must reach the planner.
type cache struct {
	replies *otter.Cache[[sha256.Size]byte, *pb.Reply]
}

func newCache(maxBytes uint64) *cache {
	return &cache{otter.Must(&otter.Options[[sha256.Size]byte, *pb.Reply]{
		MaximumWeight: maxBytes,
		Weigher: func(_ [sha256.Size]byte, r *pb.Reply) uint32 {
			return uint32(entryBytes + proto.Size(r))
		},
		Executor: func(upkeep func()) { upkeep() }, // waking a goroutine costs more
	})}
}

// reply returns the remembered reply to task, or else what plan returns.
func (c *cache) reply(task *pb.PlanTask, plan func() (*pb.Reply, error)) (*pb.Reply, error) {
	wire, err := proto.Marshal(task)
	if err != nil {
		return nil, fmt.Errorf("encoding the task: %w", err)
	}
	key := sha256.Sum256(wire)
	if known, ok := c.replies.GetIfPresent(key); ok {
		hit := proto.CloneOf(known)
		hit.Cached = true
		return hit, nil
	}
	reply, err := plan()
	if err == nil && reply != nil {
		c.replies.Set(key, reply)
	}
	return reply, err
}
