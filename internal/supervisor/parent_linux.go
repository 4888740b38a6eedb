package supervisor

import "syscall"

// tiedToParent has the kernel kill a plugin whose fuzzer dies, even of SIGKILL.
func tiedToParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
