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

// A key is a digest of an exact task. Names and order are never normalised: the
// relations that change them must reach the planner.
type key [sha256.Size]byte

func keyOf(task *pb.PlanTask) (key, error) {
	wire, err := proto.Marshal(task)
	if err != nil {
		return key{}, fmt.Errorf("encoding the task: %w", err)
	}
	return sha256.Sum256(wire), nil
}

type cache = otter.Cache[key, *pb.Reply]

func newCache(maxBytes uint64) *cache {
	return otter.Must(&otter.Options[key, *pb.Reply]{
		MaximumWeight: maxBytes,
		Weigher:       func(_ key, r *pb.Reply) uint32 { return uint32(entryBytes + proto.Size(r)) },
		Executor:      func(upkeep func()) { upkeep() }, // waking a goroutine costs more
	})
}

// throughCache yields a reply for each task, and asks plan for just those that are
// neither remembered nor the same as an earlier one.
func throughCache(c *cache, tasks []*pb.PlanTask, plan func([]*pb.PlanTask) replies) replies {
	return func(yield func(*pb.Reply, error) bool) {
		slots, unknown, err := lookUp(c, tasks)
		if err != nil {
			yield(nil, err)
			return
		}
		// yieldKnown goes on up to the next task that waits for the planner.
		yieldKnown := func() bool {
			for ; len(slots) > 0 && slots[0].known; slots = slots[1:] {
				if !yield(cached(slots[0].reply), nil) {
					return false
				}
			}
			return len(slots) > 0
		}
		if !yieldKnown() {
			return
		}
		for reply, err := range plan(unknown) {
			s := slots[0]
			if s.reply, s.known, slots = reply, true, slots[1:]; err == nil && reply != nil && s.keep {
				c.Set(s.key, reply)
			}
			if !yield(reply, err) || err != nil || !yieldKnown() {
				return
			}
		}
	}
}

// A slot is where a task's reply goes. Equal tasks have the same one.
type slot struct {
	key         key
	reply       *pb.Reply
	known, keep bool
}

func lookUp(c *cache, tasks []*pb.PlanTask) (slots []*slot, unknown []*pb.PlanTask, err error) {
	slots = make([]*slot, len(tasks))
	seen := make(map[key]*slot, len(tasks))
	for i, task := range tasks {
		s := &slot{keep: !task.GetOptions().GetBypassCache()}
		if s.keep {
			if s.key, err = keyOf(task); err != nil {
				return nil, nil, err
			}
			if slots[i] = seen[s.key]; slots[i] != nil {
				continue
			}
			seen[s.key] = s
			s.reply, s.known = c.GetIfPresent(s.key)
		}
		if slots[i] = s; !s.known {
			unknown = append(unknown, task)
		}
	}
	return slots, unknown, nil
}

func cached(reply *pb.Reply) *pb.Reply {
	if reply = proto.CloneOf(reply); reply != nil {
		reply.Cached = true
	}
	return reply
}
