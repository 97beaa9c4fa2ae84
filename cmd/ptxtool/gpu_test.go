package main

import (
	"path/filepath"
	"runtime"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ptxtool/ptxtool/internal/cudatest"
)

// TestGPUScripts runs testdata/gpu against the fake driver. There $KERNELS is the module that the fake can run.
func TestGPUScripts(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the fake driver is for Linux")
	}
	library := cudatest.BuildFake(t)
	kernels, err := filepath.Abs("../../internal/cudatest/testdata/kernels.ptx")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:  "testdata/gpu",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			env.Setenv("PTXTOOL_LIBCUDA", library)
			env.Setenv("KERNELS", kernels)
			return nil
		},
	})
}
