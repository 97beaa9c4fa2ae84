package driver

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"sync"
	"unsafe"
)

// Library is the driver's shared library, loaded at run time.
type Library struct {
	handle  uintptr
	symbols sync.Map // of string to uintptr
}

// Load loads the system's driver, or the file that $PTXTOOL_LIBCUDA names. It
// does not initialise the driver, which can take seconds.
func Load() (*Library, error) {
	handle, err := openLibrary(cmp.Or(os.Getenv("PTXTOOL_LIBCUDA"), libraryName))
	if err != nil {
		return nil, err
	}
	return &Library{handle: handle}, nil
}

// Call implements Driver.
func (l *Library) Call(symbol string, args ...any) error {
	address := l.find(symbol)
	if address == 0 {
		return fmt.Errorf("the NVIDIA driver is too old: it lacks %s", symbol)
	}
	if code := Code(call(address, args...)); code != 0 {
		return l.Describe(symbol, code)
	}
	return nil
}

func (l *Library) find(symbol string) uintptr {
	address, ok := l.symbols.Load(symbol)
	if !ok {
		address = findSymbol(l.handle, symbol)
		l.symbols.Store(symbol, address)
	}
	return address.(uintptr)
}

// Describe asks the driver what a code means, so that codes newer than this program have names too.
func (l *Library) Describe(symbol string, code Code) *Error {
	ask := func(query, otherwise string) string {
		var text *byte
		if address := l.find(query); address == 0 || int32(call(address, code, &text)) != 0 {
			return otherwise
		}
		length := 0
		for *(*byte)(unsafe.Add(unsafe.Pointer(text), length)) != 0 {
			length++
		}
		return string(unsafe.Slice(text, length))
	}
	return &Error{symbol, code, ask("cuGetErrorName", code.Error()), ask("cuGetErrorString", "unknown error")}
}

// call calls a C function whose arguments are all integers or pointers.
func call(function uintptr, args ...any) uintptr {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	words := make([]uintptr, len(args))
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			arg = append([]byte(text), 0)
		}
		switch v := reflect.ValueOf(arg); {
		case arg == nil:
		case v.CanInt():
			words[i] = uintptr(v.Int())
		case v.CanUint():
			words[i] = uintptr(v.Uint())
		default:
			pinner.Pin(v.UnsafePointer())
			words[i] = v.Pointer()
		}
	}
	return callAddress(function, words)
}

// get calls a function that returns its result through its first argument.
func get[T any](l *Library, symbol string, args ...any) (T, error) {
	result := new(T)
	err := l.Call(symbol, append([]any{result}, args...)...)
	return *result, err
}

func (l *Library) getInt(symbol string, args ...any) (int, error) {
	result, err := get[int32](l, symbol, args...)
	return int(result), err
}

// onDevice calls a function whose last argument is a CUdevice.
func (l *Library) onDevice(ordinal int, symbol string, args ...any) error {
	device, err := l.getInt("cuDeviceGet", ordinal)
	if err != nil {
		return err
	}
	return l.Call(symbol, append(args, device)...)
}

// Text returns the C string in buffer.
func Text(buffer []byte) string {
	text, _, _ := bytes.Cut(buffer, []byte{0})
	return string(text)
}

// The methods below implement Driver.

func (l *Library) Version() (int, error)     { return l.getInt("cuDriverGetVersion") }
func (l *Library) DeviceCount() (int, error) { return l.getInt("cuDeviceGetCount") }

func (l *Library) DeviceName(ordinal int) (string, error) {
	name := make([]byte, 256)
	err := l.onDevice(ordinal, "cuDeviceGetName", name, len(name))
	return Text(name), err
}

func (l *Library) DeviceMemory(ordinal int) (size int64, err error) {
	err = l.onDevice(ordinal, "cuDeviceTotalMem_v2", &size)
	return size, err
}

func (l *Library) DeviceAttribute(ordinal, attribute int) (int, error) {
	var value int32
	err := l.onDevice(ordinal, "cuDeviceGetAttribute", &value, attribute)
	return int(value), err
}

func (l *Library) RetainContext(ordinal int) (context Handle, err error) {
	err = l.onDevice(ordinal, "cuDevicePrimaryCtxRetain", &context)
	return context, err
}

func (l *Library) ReleaseContext(ordinal int) error {
	return l.onDevice(ordinal, "cuDevicePrimaryCtxRelease_v2")
}

func (l *Library) PushContext(context Handle) error { return l.Call("cuCtxPushCurrent_v2", context) }
func (l *Library) PopContext() error                { return l.Call("cuCtxPopCurrent_v2", new(Handle)) }
func (l *Library) Synchronize() error               { return l.Call("cuCtxSynchronize") }

func (l *Library) LoadModule(ptx string, infoLog, errorLog []byte) (Handle, error) {
	options := []int32{jitInfoLog, jitInfoLogSize, jitErrorLog, jitErrorLogSize}
	values := []uintptr{
		uintptr(unsafe.Pointer(&infoLog[0])), uintptr(len(infoLog)),
		uintptr(unsafe.Pointer(&errorLog[0])), uintptr(len(errorLog)),
	}
	return get[Handle](l, "cuModuleLoadDataEx", ptx, len(options), options, values)
}

func (l *Library) UnloadModule(module Handle) error { return l.Call("cuModuleUnload", module) }

func (l *Library) Function(module Handle, name string) (Handle, error) {
	return get[Handle](l, "cuModuleGetFunction", module, name)
}

func (l *Library) Global(module Handle, name string) (address uint64, size int64, err error) {
	err = l.Call("cuModuleGetGlobal_v2", &address, &size, module, name)
	return address, size, err
}

func (l *Library) Alloc(size int64) (uint64, error) { return get[uint64](l, "cuMemAlloc_v2", size) }
func (l *Library) Free(address uint64) error        { return l.Call("cuMemFree_v2", address) }

func (l *Library) Zero(address uint64, size int64) error {
	return l.Call("cuMemsetD8_v2", address, 0, size)
}

func (l *Library) CopyIn(address uint64, data []byte) error {
	return l.Call("cuMemcpyHtoD_v2", address, data, len(data))
}

func (l *Library) CopyOut(data []byte, address uint64) error {
	return l.Call("cuMemcpyDtoH_v2", data, address, len(data))
}

func (l *Library) CreateEvent() (Handle, error)    { return get[Handle](l, "cuEventCreate", 0) }
func (l *Library) DestroyEvent(event Handle) error { return l.Call("cuEventDestroy_v2", event) }
func (l *Library) RecordEvent(event Handle) error  { return l.Call("cuEventRecord", event, nil) }

func (l *Library) Milliseconds(start, end Handle) (float64, error) {
	milliseconds, err := get[float32](l, "cuEventElapsedTime", start, end)
	return float64(milliseconds), err
}
