//go:build unix

package shell

import (
	"os/exec"
	"syscall"
)

// isolate puts the command in a process group of its own, and cancels the whole group.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
