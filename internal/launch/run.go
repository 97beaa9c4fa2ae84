package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu"
	"github.com/ptxtool/ptxtool/exec/cuda"
)

// Device says where to run. The zero Device is the CPU.
type Device struct {
	GPU      bool
	Ordinal  int
	Fallback bool // to the CPU, if there is no GPU
}

// ParseDevice reads "auto", "cpu", "gpu" or "gpu:N".
func ParseDevice(text string) (Device, error) {
	switch text {
	case "cpu":
		return Device{}, nil
	case "auto", "gpu":
		return Device{GPU: true, Fallback: text == "auto"}, nil
	}
	number, ok := strings.CutPrefix(text, "gpu:")
	ordinal, err := strconv.ParseUint(number, 10, 16)
	if !ok || err != nil {
		return Device{}, fmt.Errorf("%q is not auto, cpu, gpu or gpu:N", text)
	}
	return Device{GPU: true, Ordinal: int(ordinal)}, nil
}

// Options say how to run a Spec.
type Options struct {
	Device  Device
	Repeat  int           // launches, each from the same input; 0 means 1
	Timeout time.Duration // for all launches together; 0 means none

	CPU    cpu.Options `json:"-"`
	Stdout io.Writer   `json:"-"` // takes what the first launch prints
	Worker []string    `json:"-"` // the command that calls Serve; a GPU is driven from there
}

// Run launches a kernel of m, and leaves spec as it was. A fault is a diag.List.
// Even with an error, the Outcome has the Device and Notes that were known.
func Run(ctx context.Context, m *Module, spec *Spec, opts Options) (outcome Outcome, err error) {
	defer func() {
		var faults diag.List
		if outcome.Notes = m.Relocate(outcome.Notes); errors.As(err, &faults) {
			err = m.Relocate(faults)
		}
	}()
	// No driver takes a 32-bit module, so there the CPU is no fallback but the choice.
	if opts.Device.GPU && (!opts.Device.Fallback || m.Program.AddressBits == 64) {
		outcome, err = runInWorker(ctx, m, spec, opts)
		if !opts.Device.Fallback || !errors.Is(err, cuda.ErrUnavailable) {
			return outcome, err
		}
	}
	device := cpu.New(opts.CPU)
	defer device.Close()
	return RunOn(ctx, device, m, spec, opts)
}

// RunOn is Run on a device of this process, with diagnostics left in the PTX.
// Only Repeat, Timeout and Stdout of opts count. Closing the device frees what it allocated.
func RunOn(ctx context.Context, device exec.Device, m *Module, spec *Spec, opts Options) (Outcome, error) {
	outcome := Outcome{Device: device.Name()}
	kernel, err := exec.FindKernel(m.Program, spec.Kernel)
	if err != nil {
		return outcome, err
	}
	params, err := exec.MatchParams(kernel, len(spec.Args))
	if err != nil {
		return outcome, err
	}
	if outcome.Notes, err = checkTypes(m.Program, kernel, params, spec.Args); err != nil {
		return outcome, err
	}
	b := binder{device: device}
	if b.module, err = device.Load(m.Program); err != nil {
		return outcome, err
	}
	if loaded, ok := b.module.(*cuda.Module); ok {
		outcome.Notes = append(outcome.Notes, loaded.Diagnostics()...)
	}
	if err := b.bind(spec, kernel, params); err != nil {
		return outcome, err
	}
	result, err := b.repeat(ctx, spec, opts)
	if err != nil {
		return outcome, err
	}
	outcome.Elapsed, outcome.Instructions, outcome.Profile = result.Elapsed, result.Instructions, result.Profile
	outcome.Outputs, err = b.outputs()
	return outcome, err
}

// repeat returns the result of the quickest launch.
func (b *binder) repeat(ctx context.Context, spec *Spec, opts Options) (exec.Result, error) {
	if opts.Repeat > 1 {
		b.keepVariables()
	}
	if opts.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, opts.Timeout)
		defer cancel()
	}
	launch := exec.Launch{
		Kernel: spec.Kernel, Grid: spec.Grid, Block: spec.Block, Cluster: spec.Cluster,
		SharedBytes: spec.SharedBytes, Cooperative: spec.Cooperative, Args: b.args, Stdout: opts.Stdout,
	}
	best, err := b.module.Launch(ctx, launch)
	launch.Stdout = nil
	for i := 1; i < opts.Repeat && err == nil; i++ {
		if err := b.restore(); err != nil {
			return best, err
		}
		var result exec.Result
		if result, err = b.module.Launch(ctx, launch); result.Elapsed < best.Elapsed {
			best = result
		}
	}
	return best, err
}
