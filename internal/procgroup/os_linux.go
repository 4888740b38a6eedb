package procgroup

import (
	"syscall"

	"github.com/shirou/gopsutil/v4/process"
)

// joining also has the kernel kill the process when its parent dies, in case the
// guard is frozen then.
func joining(group int) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pgid: group, Pdeathsig: syscall.SIGKILL}
}

// shareBytes divides each resident page among the processes that have it.
func shareBytes(p *process.Process) uint64 {
	if maps, err := p.MemoryMaps(true); err == nil && len(*maps) == 1 {
		return (*maps)[0].Pss << 10
	}
	return residentBytes(p)
}
