//go:build !linux

package procgroup

import "syscall"

func joining(group int) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pgid: group}
}
