package hardware

import (
	"context"
	"embed"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/examples"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/internal/launch"
	"github.com/ptxtool/ptxtool/internal/sweep"
	"github.com/ptxtool/ptxtool/verify"
)

// After a change to a .cu file, testdata/compile.sh remakes its PTX with nvcc.
//
//go:embed testdata/*.ptx
var modules embed.FS

// probe is one launch of a kernel in testdata, with arguments as "ptxtool run" takes them.
type probe struct {
	module, kernel string
	grid, block    exec.Dim
	shared         int
	args, set      []string
}

func (p probe) String() string {
	return strings.Join(slices.Concat([]string{p.kernel}, p.args, p.set), " ")
}

func (p probe) checksum(r *launch.Recording) sweep.Checksum {
	input, result := crc32.NewIEEE(), crc32.NewIEEE()
	for _, arg := range r.Spec.Args {
		input.Write(arg.Array.Data)
	}
	for _, output := range r.Outputs {
		result.Write(output.Array.Data)
	}
	for _, line := range slices.Sorted(strings.Lines(string(r.Printed))) {
		result.Write([]byte(line))
	}
	return sweep.Checksum{Case: p.String(), Input: input.Sum32(), Result: result.Sum32()}
}

// prober is a device that runs probes, and loads each module only once.
type prober struct {
	exec.Device
	parsed map[string]*launch.Module
	loaded map[*verify.Program]exec.Module
}

func newProber(device exec.Device) *prober {
	return &prober{device, map[string]*launch.Module{}, map[*verify.Program]exec.Module{}}
}

func (d *prober) module(name string) (*launch.Module, error) {
	if m := d.parsed[name]; m != nil {
		return m, nil
	}
	text, err := modules.ReadFile("testdata/" + name + ".ptx")
	if example, ok := strings.CutPrefix(name, "examples/"); ok {
		text, err = examples.PTX.ReadFile(example + "/kernels.ptx")
	}
	if err == nil {
		d.parsed[name], err = launch.Parse(name+".ptx", text, "")
	}
	return d.parsed[name], err
}

func (d *prober) Load(program *verify.Program) (exec.Module, error) {
	var err error
	if d.loaded[program] == nil {
		d.loaded[program], err = d.Device.Load(program)
	}
	return d.loaded[program], err
}

func (d *prober) run(ctx context.Context, p probe) (*launch.Recording, error) {
	m, err := d.module(p.module)
	if err != nil {
		return nil, err
	}
	spec, err := launch.NewSpec(p.args, p.set)
	if err != nil {
		return nil, err
	}
	spec.Kernel, spec.Grid, spec.Block, spec.SharedBytes = p.kernel, p.grid, p.block, p.shared
	var printed strings.Builder
	outcome, err := launch.RunOn(ctx, d, m, spec, launch.Options{Stdout: &printed})
	return &launch.Recording{
		Module: m.Path, Device: outcome.Device, Printed: []byte(printed.String()), PTX: m.PTX, Spec: spec, Outputs: outcome.Outputs,
	}, err
}
