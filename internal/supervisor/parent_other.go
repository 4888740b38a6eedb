//go:build !linux

package supervisor

import "syscall"

// tiedToParent can only make a process group here: Pdeathsig is Linux's.
func tiedToParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
