//go:build unix

package credit

import (
	"os/exec"
	"syscall"
)

// killChildrenToo has a cancelled command end with all that it started, since a rule is often run through a wrapper.
func killChildrenToo(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
