// Package hardware checks the CPU executor and the Go compiler against a real GPU.
// All that it needs is linked in, so a prebuilt binary can do it on any machine.
// None of its kernels faults.
package hardware

import (
	"context"
	"embed"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/internal/launch"
)

//go:generate sh -c "cd testdata && nvcc -ptx -arch=sm_75 texture.cu && nvcc -ptx -arch=sm_90a tensor.cu"

//go:embed testdata/*.ptx
var modules embed.FS

func loadModule(name string) (*launch.Module, error) {
	text, err := modules.ReadFile("testdata/" + name + ".ptx")
	if err != nil {
		return nil, err
	}
	return launch.Parse(name+".ptx", text, "")
}

func (p probe) run(ctx context.Context, device exec.Device, m *launch.Module) ([]launch.Output, error) {
	spec, err := launch.NewSpec(p.args, p.set)
	if err != nil {
		return nil, err
	}
	spec.Kernel, spec.Grid, spec.Block = p.kernel, p.grid, p.block
	outcome, err := launch.RunOn(ctx, device, m, spec, launch.Options{})
	return outcome.Outputs, err
}
