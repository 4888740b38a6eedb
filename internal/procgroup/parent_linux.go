package procgroup

import "syscall"

// joining also has the kernel kill the process when its parent dies, in case the
// guard is frozen then.
func joining(group int) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pgid: group, Pdeathsig: syscall.SIGKILL}
}
