package proof

import "syscall"

// endWithParent stops the server even if the tests panic or time out.
func endWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGQUIT }
