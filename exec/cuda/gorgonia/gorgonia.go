//go:build cuda

package gorgonia

import (
	"reflect"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cuda"
	"github.com/ptxtool/ptxtool/exec/cuda/internal/driver"
)

// Open opens a GPU in its primary context.
func Open(ordinal int) (*cuda.Device, error) { return cuda.Gorgonia.Open(ordinal) }

// Attach returns a device that works in the caller's context, on any goroutine.
func Attach(context cu.CUContext) (*cuda.Device, error) {
	return cuda.Gorgonia.Attach(uintptr(toHandle(context)))
}

// Buffer returns memory of the caller's as an argument for device. The caller still frees it.
func Buffer(device *cuda.Device, pointer cu.DevicePtr, size int64) exec.Buffer {
	return device.Wrap(uint64(pointer), size)
}

func init() {
	driver.Gorgonia = func(library *driver.Library) driver.Driver { return binding{library} }
}

// binding makes its calls through gorgonia. Only Call is the library's own: gorgonia
// cuts each parameter of a launch to 8 bytes, and lacks function attributes,
// clusters, cooperative launches, texture objects and tensor maps.
type binding struct{ *driver.Library }

// opaque are gorgonia's structs that hold one C pointer and give no access to it.
type opaque interface {
	cu.CUContext | cu.Module | cu.Function | cu.Event
}

func toHandle[T opaque](value T) driver.Handle    { return *(*driver.Handle)(unsafe.Pointer(&value)) }
func fromHandle[T opaque](handle driver.Handle) T { return *(*T)(unsafe.Pointer(&handle)) }

// check turns gorgonia's result, whose type is not exported, into the driver's own words.
func (b binding) check(symbol string, err error) error {
	if reflect.TypeOf(err) != reflect.TypeOf(cu.Success) {
		return err
	}
	return b.Describe(symbol, driver.Code(reflect.ValueOf(err).Int()))
}

func (b binding) Version() (int, error) {
	if version := cu.Version(); version >= 0 {
		return version, nil
	}
	return b.Library.Version() // for the error, which gorgonia drops
}

func (b binding) DeviceCount() (int, error) {
	count, err := cu.NumDevices()
	return count, b.check("cuDeviceGetCount", err)
}

// onDevice calls a method of the device with the given ordinal.
func onDevice[T any](b binding, ordinal int, symbol string, method func(cu.Device) (T, error)) (result T, err error) {
	device, err := cu.GetDevice(ordinal)
	if err != nil {
		return result, b.check("cuDeviceGet", err)
	}
	result, err = method(device)
	return result, b.check(symbol, err)
}

func (b binding) DeviceName(ordinal int) (string, error) {
	return onDevice(b, ordinal, "cuDeviceGetName", func(d cu.Device) (string, error) { return d.Name() })
}

func (b binding) DeviceMemory(ordinal int) (int64, error) {
	return onDevice(b, ordinal, "cuDeviceTotalMem_v2", cu.Device.TotalMem)
}

func (b binding) DeviceAttribute(ordinal, attribute int) (int, error) {
	return onDevice(b, ordinal, "cuDeviceGetAttribute", func(d cu.Device) (int, error) { return d.Attribute(cu.DeviceAttribute(attribute)) })
}

func (b binding) RetainContext(ordinal int) (driver.Handle, error) {
	context, err := onDevice(b, ordinal, "cuDevicePrimaryCtxRetain", cu.Device.RetainPrimaryCtx)
	return toHandle(context), err
}

func (b binding) ReleaseContext(ordinal int) error {
	_, err := onDevice(b, ordinal, "cuDevicePrimaryCtxRelease_v2", func(d cu.Device) (struct{}, error) { return struct{}{}, d.ReleasePrimaryCtx() })
	return err
}

func (b binding) PushContext(context driver.Handle) error {
	return b.check("cuCtxPushCurrent_v2", cu.PushCurrentCtx(fromHandle[cu.CUContext](context)))
}

func (b binding) PopContext() error {
	_, err := cu.PopCurrentCtx()
	return b.check("cuCtxPopCurrent_v2", err)
}

func (b binding) Synchronize() error { return b.check("cuCtxSynchronize", cu.Synchronize()) }

func (b binding) LoadModule(ptx string, infoLog, errorLog []byte) (driver.Handle, error) {
	module, err := cu.LoadDataEx(ptx, &cu.JITInfoLogBuffer{Buffer: infoLog}, &cu.JITErrorLogBuffer{Buffer: errorLog})
	return toHandle(module), b.check("cuModuleLoadDataEx", err)
}

func (b binding) UnloadModule(module driver.Handle) error {
	return b.check("cuModuleUnload", fromHandle[cu.Module](module).Unload())
}

func (b binding) Function(module driver.Handle, name string) (driver.Handle, error) {
	function, err := fromHandle[cu.Module](module).Function(name)
	return toHandle(function), b.check("cuModuleGetFunction", err)
}

func (b binding) Global(module driver.Handle, name string) (uint64, int64, error) {
	pointer, size, err := fromHandle[cu.Module](module).Global(name)
	return uint64(pointer), size, b.check("cuModuleGetGlobal_v2", err)
}

func (b binding) Alloc(size int64) (uint64, error) {
	pointer, err := cu.MemAlloc(size)
	return uint64(pointer), b.check("cuMemAlloc_v2", err)
}

func (b binding) Free(address uint64) error {
	return b.check("cuMemFree_v2", cu.MemFree(cu.DevicePtr(address)))
}

func (b binding) Zero(address uint64, size int64) error {
	return b.check("cuMemsetD8_v2", cu.MemsetD8(cu.DevicePtr(address), 0, size))
}

func (b binding) CopyIn(address uint64, data []byte) error {
	return b.check("cuMemcpyHtoD_v2", cu.MemcpyHtoD(cu.DevicePtr(address), unsafe.Pointer(&data[0]), int64(len(data))))
}

func (b binding) CopyOut(data []byte, address uint64) error {
	return b.check("cuMemcpyDtoH_v2", cu.MemcpyDtoH(unsafe.Pointer(&data[0]), cu.DevicePtr(address), int64(len(data))))
}

func (b binding) CreateEvent() (driver.Handle, error) {
	event, err := cu.MakeEvent(cu.DefaultEvent)
	return toHandle(event), b.check("cuEventCreate", err)
}

func (b binding) DestroyEvent(handle driver.Handle) error {
	event := fromHandle[cu.Event](handle)
	return b.check("cuEventDestroy_v2", cu.DestroyEvent(&event))
}

func (b binding) RecordEvent(event driver.Handle) error {
	return b.check("cuEventRecord", fromHandle[cu.Event](event).Record(cu.Stream{}))
}

func (b binding) Milliseconds(start, end driver.Handle) (float64, error) {
	milliseconds, err := fromHandle[cu.Event](start).Elapsed(fromHandle[cu.Event](end))
	return milliseconds, b.check("cuEventElapsedTime", err)
}
