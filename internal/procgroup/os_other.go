//go:build !linux

package procgroup

import (
	"syscall"

	"github.com/shirou/gopsutil/v4/process"
)

func joining(group int) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pgid: group}
}

// shareBytes cannot tell shared pages from others here.
func shareBytes(p *process.Process) uint64 { return residentBytes(p) }
