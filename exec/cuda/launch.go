package cuda

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"time"
	"unsafe"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cuda/internal/driver"
)

// portableCluster is how many blocks a cluster may have without asking for more.
const portableCluster = 8

// Launch implements exec.Module. A GPU cannot stop a kernel: if ctx ends first,
// the kernel runs on until the process exits, and the device is lost.
func (m *Module) Launch(ctx context.Context, launch exec.Launch) (exec.Result, error) {
	kernel, launch, err := exec.Check(m.program, launch)
	if err != nil {
		return exec.Result{}, err
	}
	values, err := m.values(launch.Args)
	if err != nil {
		return exec.Result{}, err
	}
	if ctx.Err() != nil {
		return exec.Result{}, m.interrupted(ctx, kernel)
	}
	stopCapture := func(bool) (stdout, stderr []byte) { return nil, nil }
	if m.prints {
		stopCapture = driver.StartCapture().Stop
	}

	var elapsed time.Duration
	done := make(chan error, 1)
	go func() {
		done <- m.loaded.do(func() (err error) {
			elapsed, err = m.run(launch, values)
			return err
		})
	}()
	select {
	case <-ctx.Done():
		m.loaded.device.lost.Store(true)
		stopCapture(true)
		return exec.Result{}, m.interrupted(ctx, kernel)
	case err = <-done:
	}

	stdout, stderr := stopCapture(false)
	var writeErr error
	if launch.Stdout != nil && len(stdout) > 0 {
		_, writeErr = launch.Stdout.Write(stdout)
	}
	if faults := m.faults(kernel, err, stderr); faults != nil {
		m.loaded.device.lost.Store(true)
		return exec.Result{}, faults
	}
	if err != nil {
		return exec.Result{}, fmt.Errorf("cannot launch %s: %w", kernel.Name, err)
	}
	return exec.Result{Elapsed: elapsed}, writeErr
}

// values returns the bytes of each parameter.
func (m *Module) values(args []exec.Arg) ([][]byte, error) {
	values := make([][]byte, len(args))
	for i, arg := range args {
		values[i] = arg.Bytes
		if arg.Buffer != nil {
			address, err := m.loaded.device.addressOf(arg.Buffer)
			if err != nil {
				return nil, fmt.Errorf("parameter %d: %w", i, err)
			}
			values[i] = exec.Bytes([]uint64{address})
		}
	}
	return values, nil
}

// run launches between two events, and waits. The context is current.
func (m *Module) run(launch exec.Launch, values [][]byte) (time.Duration, error) {
	api := m.loaded.device.api
	function, err := m.prepare(launch)
	if err != nil {
		return 0, err
	}
	var events [2]driver.Handle
	for i := range events {
		if events[i], err = api.CreateEvent(); err != nil {
			return 0, err
		}
		defer func() { _ = api.DestroyEvent(events[i]) }() // fails only after a fault, which is reported
	}
	if err := cmp.Or(api.RecordEvent(events[0]), start(api, function, launch, values)); err != nil {
		return 0, err
	}
	// Waiting for the context, and not for the event, also flushes printf.
	recordErr := api.RecordEvent(events[1])
	if err := cmp.Or(api.Synchronize(), recordErr); err != nil {
		return 0, err
	}
	milliseconds, err := api.Milliseconds(events[0], events[1])
	return time.Duration(milliseconds * float64(time.Millisecond)), err
}

// prepare finds the kernel, and lifts the limits that the launch would exceed.
func (m *Module) prepare(launch exec.Launch) (driver.Handle, error) {
	api := m.loaded.device.api
	function, err := api.Function(m.handle, launch.Kernel)
	if err != nil {
		return 0, err
	}
	// The default limit is 48 KB less the static memory, so any amount may exceed it.
	if launch.SharedBytes > 0 {
		if err := api.Call("cuFuncSetAttribute", function, driver.FunctionDynamicShared, launch.SharedBytes); err != nil {
			return 0, fmt.Errorf("this GPU does not give the kernel %d bytes of dynamic shared memory: %w", launch.SharedBytes, err)
		}
	}
	if launch.Cluster.Count() > portableCluster {
		err = api.Call("cuFuncSetAttribute", function, driver.FunctionNonPortableClusters, 1)
	}
	return function, err
}

func start(api driver.Driver, function driver.Handle, launch exec.Launch, values [][]byte) error {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	params := make([]*byte, len(values))
	for i, value := range values {
		params[i] = unsafe.SliceData(value)
		pinner.Pin(params[i])
	}
	var attributes []driver.LaunchAttribute
	if launch.Cooperative {
		attributes = append(attributes, driver.LaunchAttribute{ID: driver.LaunchCooperative, Value: [16]uint32{1}})
	}
	if launch.Cluster != (exec.Dim{}) {
		c := extents(launch.Cluster)
		attributes = append(attributes, driver.LaunchAttribute{ID: driver.LaunchCluster, Value: [16]uint32{c[0], c[1], c[2]}})
	}
	grid, block := extents(launch.Grid), extents(launch.Block)
	if attributes == nil { // drivers before CUDA 11.8 have only this call
		return api.Call("cuLaunchKernel", function, grid[0], grid[1], grid[2], block[0], block[1], block[2], launch.SharedBytes, nil, params, nil)
	}
	pinner.Pin(&attributes[0])
	config := driver.LaunchConfig{
		Grid: grid, Block: block, SharedBytes: uint32(launch.SharedBytes),
		Attributes: &attributes[0], AttributeCount: uint32(len(attributes)),
	}
	return api.Call("cuLaunchKernelEx", &config, function, params, nil)
}

func extents(d exec.Dim) [3]uint32 { return [3]uint32{uint32(d.X), uint32(d.Y), uint32(d.Z)} }
