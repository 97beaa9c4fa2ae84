// Package cuda runs PTX on NVIDIA GPUs. It needs the driver at run time, and
// neither cgo nor a toolkit at any time.
//
// A kernel that faults or overruns its context leaves the driver unusable for the
// rest of the process. Run kernels that may do so in a process of their own.
package cuda

import (
	"errors"
	"fmt"

	"github.com/ptxtool/ptxtool/exec/cuda/internal/driver"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// ErrUnavailable means that this machine has no driver, or not the GPU that was asked for.
var ErrUnavailable = errors.New("no GPU is available")

// Binding is a way to reach the driver.
type Binding int

// The bindings.
const (
	Dynamic  Binding = iota // loads the driver's library at run time; the default
	Gorgonia                // needs package gorgonia among the program's imports
)

// Load loads the driver's library, and starts nothing. If that fails, the error is ErrUnavailable.
func (b Binding) Load() error {
	_, err := b.load()
	return err
}

func (b Binding) load() (driver.Driver, error) {
	if b != Dynamic && driver.Gorgonia == nil {
		return nil, errors.New("this binding needs an import of exec/cuda/gorgonia, and the build tag cuda")
	}
	library, err := driver.Load()
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w: the NVIDIA driver cannot be loaded: %w", ErrUnavailable, err)
	case b != Dynamic:
		return driver.Gorgonia(library), nil
	}
	return library, nil
}

// Open opens a GPU through the default binding. The first has ordinal 0.
func Open(ordinal int) (*Device, error) { return Dynamic.Open(ordinal) }

// List describes each GPU that the default binding finds.
func List() ([]Info, error) { return Dynamic.List() }

// Info describes a GPU and its driver.
type Info struct {
	Ordinal         int
	Name            string
	Target          isa.Target
	Multiprocessors int
	MemoryBytes     int64
	CUDA            string      // the driver's version of CUDA, such as "13.0"
	PTX             isa.Version // the newest that the driver takes
}

// List describes each GPU. If there is none, the error is ErrUnavailable.
func (b Binding) List() ([]Info, error) {
	api, count, err := b.start()
	if err != nil {
		return nil, err
	}
	infos := make([]Info, count)
	for ordinal := range infos {
		if infos[ordinal], err = describe(api, ordinal); err != nil {
			return nil, err
		}
	}
	return infos, nil
}

// Open opens a GPU in its primary context, which CUDA's runtime uses too.
func (b Binding) Open(ordinal int) (*Device, error) {
	api, count, err := b.start()
	if err != nil {
		return nil, err
	}
	if ordinal < 0 || ordinal >= count {
		return nil, fmt.Errorf("%w as number %d: this machine has %d, numbered from 0", ErrUnavailable, ordinal, count)
	}
	info, err := describe(api, ordinal)
	if err != nil {
		return nil, err
	}
	context, err := api.RetainContext(ordinal)
	if err != nil {
		return nil, fmt.Errorf("%w: %s cannot be used: %w", ErrUnavailable, info.Name, err)
	}
	return &Device{api: api, info: info, context: context, retained: true}, nil
}

// Attach returns a Device that works in a CUcontext of the caller's. Closing it leaves the context alone.
func (b Binding) Attach(context uintptr) (*Device, error) {
	api, _, err := b.start()
	if err != nil {
		return nil, err
	}
	d := &Device{api: api, context: driver.Handle(context)}
	var ordinal int32
	if err := d.do(func() error { return api.Call("cuCtxGetDevice", &ordinal) }); err != nil {
		return nil, err
	}
	if d.info, err = describe(api, int(ordinal)); err != nil {
		return nil, err
	}
	return d, nil
}

func (b Binding) start() (api driver.Driver, count int, err error) {
	if api, err = b.load(); err != nil {
		return nil, 0, err
	}
	if err = api.Call("cuInit", 0); err == nil {
		count, err = api.DeviceCount()
	}
	switch {
	case errors.Is(err, driver.NoDevice) || err == nil && count == 0:
		return nil, 0, fmt.Errorf("%w: the NVIDIA driver is installed, but finds no card", ErrUnavailable)
	case err != nil:
		return nil, 0, fmt.Errorf("%w: the NVIDIA driver does not start: %w", ErrUnavailable, err)
	}
	return api, count, nil
}

func describe(api driver.Driver, ordinal int) (Info, error) {
	var errs [6]error
	var version, major, minor int
	info := Info{Ordinal: ordinal}
	version, errs[0] = api.Version()
	info.Name, errs[1] = api.DeviceName(ordinal)
	info.MemoryBytes, errs[2] = api.DeviceMemory(ordinal)
	info.Multiprocessors, errs[3] = api.DeviceAttribute(ordinal, driver.DeviceMultiprocessors)
	major, errs[4] = api.DeviceAttribute(ordinal, driver.DeviceMajor)
	minor, errs[5] = api.DeviceAttribute(ordinal, driver.DeviceMinor)
	info.Target = isa.Target{SM: uint16(10*major + minor)}
	info.CUDA = fmt.Sprintf("%d.%d", version/1000, version%1000/10)
	info.PTX = newestPTX(version)
	return info, errors.Join(errs[:]...)
}
