//go:build !unix

package shell

import "os/exec"

// isolate does nothing here, so cancelling ends only the shell.
func isolate(*exec.Cmd) {}
