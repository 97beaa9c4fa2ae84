// Package testenv finds the outside programs that some tests compare against.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// Tool is an outside program, or a folder of headers.
type Tool struct {
	Variable string // the environment variable that gives its path
	Program  string // its name on PATH, if it is a program
}

// The tools that CI installs.
var (
	Ptxas   = Tool{"PTXAS", "ptxas"}     // 13.2
	Ptxas12 = Tool{Variable: "PTXAS_12"} // 12.1, for sm_50 to sm_72
	Clang   = Tool{"CLANG", "clang-22"}
	Llc     = Tool{"LLC", "llc-22"}
	CC      = Tool{"CC", "cc"}
	CUDA    = Tool{Variable: "CUDA_INCLUDE"} // the folder that holds cuda.h of CUDA 12.9
)

// Find returns the tool's path, or "" if it is missing.
func (tool Tool) Find() string {
	if path := os.Getenv(tool.Variable); path != "" {
		return path
	}
	path, _ := exec.LookPath(tool.Program)
	return path
}

// Need returns the tool's path. If it is missing, the test is skipped, or
// fails where PTXTOOL_NO_SKIP is set, as it is in CI.
func (tool Tool) Need(t testing.TB) string {
	t.Helper()
	path := tool.Find()
	if path == "" {
		stop := t.Skipf
		if os.Getenv("PTXTOOL_NO_SKIP") != "" {
			stop = t.Fatalf
		}
		stop("this test needs a tool that is missing: set $%s to its path", tool.Variable)
	}
	return path
}
