// Package driver is the thin layer between package cuda and NVIDIA's driver
// library. Library binds it at run time, with neither cgo nor a toolkit.
// Another binding embeds a Library and overrides the calls that it has.
package driver

import "fmt"

// Handle is a context, a module, a function, an event or another opaque pointer of cuda.h.
type Handle uintptr

// Driver is the driver API. A call that fails returns a Code, perhaps wrapped.
// The calls from Synchronize on need a context that is current on the calling thread.
type Driver interface {
	// Version returns the CUDA version, 13020 for 13.2.
	Version() (int, error)
	DeviceCount() (int, error)
	DeviceName(ordinal int) (string, error)
	DeviceMemory(ordinal int) (int64, error)
	DeviceAttribute(ordinal, attribute int) (int, error)

	// RetainContext returns the device's primary context.
	RetainContext(ordinal int) (Handle, error)
	ReleaseContext(ordinal int) error
	PushContext(context Handle) error
	PopContext() error
	Synchronize() error

	// LoadModule compiles PTX. The caller pins the logs.
	LoadModule(ptx string, infoLog, errorLog []byte) (Handle, error)
	UnloadModule(module Handle) error
	Function(module Handle, name string) (Handle, error)
	Global(module Handle, name string) (address uint64, size int64, err error)

	Alloc(size int64) (uint64, error)
	Free(address uint64) error
	Zero(address uint64, size int64) error
	CopyIn(address uint64, data []byte) error
	CopyOut(data []byte, address uint64) error

	CreateEvent() (Handle, error)
	DestroyEvent(event Handle) error
	RecordEvent(event Handle) error
	Milliseconds(start, end Handle) (float64, error)

	// Call calls any function of the library by its symbol. An argument is an
	// integer, nil, a string, a pointer or a slice. The caller pins whatever
	// those point to in turn.
	Call(symbol string, args ...any) error
}

// Gorgonia is set by package gorgonia, which package cuda cannot import.
var Gorgonia func(*Library) Driver

// Code is a CUresult other than CUDA_SUCCESS.
type Code int32

// The codes that package cuda tells apart.
const (
	NoDevice            Code = 100
	InvalidImage        Code = 200
	NoBinaryForGPU      Code = 209
	InvalidPTX          Code = 218
	UnsupportedVersion  Code = 222
	IllegalAddress      Code = 700
	LaunchTimeout       Code = 702
	Assert              Code = 710
	StackError          Code = 714
	IllegalInstruction  Code = 715
	MisalignedAddress   Code = 716
	InvalidAddressSpace Code = 717
	InvalidPC           Code = 718
	LaunchFailed        Code = 719
)

func (c Code) Error() string { return fmt.Sprintf("CUDA error %d", int32(c)) }

// Error is a failed call, in the driver's own words.
type Error struct {
	Symbol            string
	Code              Code
	Name, Description string // "CUDA_ERROR_OUT_OF_MEMORY", "out of memory"
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %s (%s)", e.Symbol, e.Description, e.Name) }

// Unwrap returns the Code.
func (e *Error) Unwrap() error { return e.Code }
