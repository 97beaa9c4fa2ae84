//go:build cuda

package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ptxtool/ptxtool/codegen"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/internal/launch"
)

func TestMain(m *testing.M) {
	if os.Getenv("BE_THE_WORKER") != "" {
		main()
		return
	}
	m.Run()
}

func TestServesALaunch(t *testing.T) {
	m, err := launch.Load("../../internal/cudatest/testdata/kernels.ptx", nil, "", codegen.Options{})
	if err != nil {
		t.Fatal(err)
	}
	spec, err := launch.NewSpec([]string{"f32:2", "list:f32:1,2.5"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	spec.Kernel, spec.Block = "scale", exec.Dim{X: 2}
	t.Setenv("BE_THE_WORKER", "1")
	outcome, err := launch.Run(t.Context(), m, spec, launch.Options{Device: launch.Device{GPU: true}, Worker: os.Args[:1]})
	if err != nil {
		t.Fatal(err)
	}
	if got := outcome.Outputs[0].Array.Data; !strings.HasPrefix(outcome.Device, "GPU") || !slices.Equal(got, exec.Bytes([]float32{2, 5})) {
		t.Errorf("got %v on %s", got, outcome.Device)
	}
}
