package procgroup

import (
	"slices"
	"sync"
	"syscall"

	"github.com/shirou/gopsutil/v4/process"
)

// A Family follows the descendants of a process, in whichever group they are. It
// looks into each process of the machine only once, so it is cheap to ask often.
type Family struct {
	mu    sync.Mutex
	group int
	// related says of each process at the last look whether it is of the family.
	related map[int32]bool
}

// NewFamily takes every process that exists for a stranger. Call it before the
// family's first process starts, and Found after.
func NewFamily() *Family {
	f := &Family{related: map[int32]bool{}}
	pids, _ := process.Pids() // without a list, only the founder is followed
	for _, pid := range pids {
		f.related[pid] = false
	}
	return f
}

// Found names the first process.
func (f *Family) Found(pid int) {
	f.related[int32(pid)] = true
	f.group, _ = syscall.Getpgid(pid) // it may have ended
}

func (f *Family) members() (members []*process.Process) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if pids, err := process.Pids(); err == nil {
		now := make(map[int32]bool, len(pids))
		for _, pid := range pids {
			now[pid] = f.relates(pid)
		}
		f.related = now
	}
	for pid, related := range f.related {
		if related {
			members = append(members, &process.Process{Pid: pid})
		}
	}
	return members
}

func (f *Family) relates(pid int32) bool {
	if related, known := f.related[pid]; known {
		return related
	}
	f.related[pid] = false // which ends a cycle of reused numbers
	if group, err := syscall.Getpgid(int(pid)); err == nil && group == f.group {
		f.related[pid] = true // even if its parent is gone
	} else if parent, err := (&process.Process{Pid: pid}).Ppid(); err == nil {
		f.related[pid] = f.relates(parent)
	}
	return f.related[pid]
}

// HoldsMore reports whether the family has more than so many bytes in memory. Pages
// that its members share count once, which is slow to tell and so is told last.
func (f *Family) HoldsMore(bytes uint64) bool {
	members := f.members()
	sum := func(measure func(*process.Process) uint64) (total uint64) {
		for _, member := range members {
			total += measure(member)
		}
		return total
	}
	return sum(residentBytes) > bytes && sum(shareBytes) > bytes
}

func residentBytes(p *process.Process) uint64 {
	if memory, err := p.MemoryInfo(); err == nil {
		return memory.RSS
	}
	return 0 // it has ended
}

// AnyFrozen reports whether a signal has stopped one of the family.
func (f *Family) AnyFrozen() bool {
	return slices.ContainsFunc(f.members(), func(p *process.Process) bool { return Frozen(int(p.Pid)) })
}

// Frozen reports whether a signal has stopped a process.
func Frozen(pid int) bool {
	states, _ := (&process.Process{Pid: int32(pid)}).Status() // one that has ended is not frozen
	return slices.Contains(states, process.Stop)
}
