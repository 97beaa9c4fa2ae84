// Package cpu runs PTX kernels on the host's processor, bit for bit as a GPU
// does. Every access is checked for bounds and alignment, and a barrier that
// can never complete is reported rather than waited for. An optional sanitizer
// finds races and uses of uninitialised memory.
package cpu

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/engine"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Options configure a Device. The zero value is the fastest.
type Options struct {
	// Threads is how many blocks run at once. Zero means one for each processor.
	Threads int
	// Sanitize adds checks for races and for uses of uninitialised memory. Blocks then run one at a time.
	Sanitize bool
	// Profile fills in exec.Result.Profile.
	Profile bool
	// Trace, unless nil, follows one thread.
	Trace *Trace
}

type (
	// Trace follows one thread, given by the coordinates Block and Thread, and
	// calls Step for each instruction that it reaches.
	Trace = engine.Trace
	// Step is one instruction of a traced thread: its Instr, the Depth of calls,
	// whether it was Skipped by its guard, and the registers it Reads and Writes.
	Step = engine.Step
	// Value is the Name, Type and Bits of a register.
	Value = engine.Value
)

// Device is the host's processor, as an exec.Device. It is safe for concurrent
// use, and runs one launch at a time.
type Device struct{ machine *engine.Machine }

// New returns a device with no memory allocated.
func New(options Options) *Device {
	options.Threads = max(0, options.Threads)
	return &Device{engine.NewMachine(engine.Options(options))}
}

// Name describes the processor, and the vector instructions that are used.
func (d *Device) Name() string { return fmt.Sprintf("CPU (%s, %s)", runtime.GOARCH, vec.Best()) }

// Load allocates a program's variables. A kernel is decoded at its first launch.
func (d *Device) Load(program *verify.Program) (exec.Module, error) {
	loaded, err := d.machine.Load(program)
	if err != nil {
		return nil, err
	}
	return &module{d, loaded}, nil
}

// Alloc returns size bytes of zeroed global memory.
func (d *Device) Alloc(size int64) (exec.Buffer, error) {
	object, err := d.machine.Memory.Add("a buffer", isa.Global, size)
	if err != nil {
		return nil, err
	}
	return &buffer{device: d, object: object}, nil
}

// Close frees all memory.
func (d *Device) Close() error {
	for _, object := range d.machine.Memory.All() {
		d.machine.Memory.Remove(object)
	}
	return nil
}

type module struct {
	device *Device
	loaded *engine.Module
}

func (m *module) Program() *verify.Program { return m.loaded.Program }

func (m *module) Variable(name string) (exec.Buffer, error) {
	v, err := exec.FindVariable(m.Program(), name, isa.NoType)
	if err != nil {
		return nil, err
	}
	object := m.loaded.Object(v)
	if object == nil {
		return nil, fmt.Errorf("%s is declared but not defined in this module", name)
	}
	return &buffer{device: m.device, object: object, borrowed: true}, nil
}

func (m *module) Launch(ctx context.Context, launch exec.Launch) (exec.Result, error) {
	kernel, launch, err := exec.Check(m.Program(), launch)
	if err != nil {
		return exec.Result{}, err
	}
	request := engine.Request{
		Kernel: kernel, Grid: launch.Grid, Block: launch.Block, Cluster: launch.Cluster,
		SharedBytes: launch.SharedBytes, Cooperative: launch.Cooperative, Stdout: launch.Stdout,
		Args: make([]engine.Argument, len(launch.Args)),
	}
	for i, arg := range launch.Args {
		if request.Args[i].Bytes = arg.Bytes; arg.Buffer == nil {
			continue
		}
		own, ok := arg.Buffer.(*buffer)
		if !ok || own.device != m.device {
			return exec.Result{}, errors.New("a buffer among the arguments belongs to another device")
		}
		request.Args[i].Object = own.object
	}
	return m.loaded.Launch(ctx, request)
}

func (m *module) Close() error {
	m.loaded.Close()
	return nil
}
