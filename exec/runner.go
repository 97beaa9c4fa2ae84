package exec

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Runner launches the kernels of one module on Go values.
type Runner struct {
	Device Device
	Module Module
}

// Load verifies the PTX text of one module and loads it on device. Name is for diagnostics.
func Load(device Device, name string, ptx []byte) (*Runner, error) {
	program, err := verify.Parse(name, ptx)
	if err != nil {
		return nil, err
	}
	return NewRunner(device, program)
}

// NewRunner loads program on device. Closing the device unloads it.
func NewRunner(device Device, program *verify.Program) (*Runner, error) {
	module, err := device.Load(program)
	if err != nil {
		return nil, err
	}
	return &Runner{device, module}, nil
}

// Run launches a kernel with args in place of launch.Args. Each is one of:
//
//   - a slice or a pointer, whose memory is copied to the device, and back
//     after a launch that ran to its end; a nil pointer is the address 0;
//   - a Buffer or a Slice, which stays on the device, or an Arg;
//   - a number, a bool, an array or a struct, passed by value in Go's layout.
//     An int or a float64 is converted to fit, so that constants need no type.
//
// Nothing that is copied may hold a pointer. A slice of numbers must have the
// type of the kernel's slice, where the kernel names one; see LengthMark.
func (r *Runner) Run(ctx context.Context, launch Launch, args ...any) (Result, error) {
	kernel, err := FindKernel(r.Module.Program(), launch.Kernel)
	if err != nil {
		return Result{}, err
	}
	params, err := MatchParams(kernel, len(args))
	if err != nil {
		return Result{}, err
	}
	copies := staging{device: r.Device}
	defer copies.free()
	launch.Args = make([]Arg, len(args))
	for i, value := range args {
		if launch.Args[i], err = copies.arg(params[i], value); err != nil {
			return Result{}, ArgError(kernel, i, err)
		}
	}
	result, err := r.Module.Launch(ctx, launch)
	if err != nil {
		return result, err
	}
	return result, copies.copyBack()
}

// Upload returns a new buffer that holds data.
func Upload(device Device, data []byte) (Buffer, error) {
	buffer, err := device.Alloc(int64(len(data)))
	if err != nil || len(data) == 0 {
		return buffer, err
	}
	if _, err := buffer.WriteAt(data, 0); err != nil {
		return nil, errors.Join(err, buffer.Free())
	}
	return buffer, nil
}

// Download fills data from the start of buffer.
func Download(buffer Buffer, data []byte) error {
	if n, err := buffer.ReadAt(data, 0); n < len(data) {
		return err
	}
	return nil
}

// Bytes returns the memory of a slice, not a copy, for a Buffer to read or
// write. T must hold no pointers.
func Bytes[T any](slice []T) []byte {
	return memoryOf(reflect.ValueOf(slice))
}

// memoryOf returns the bytes that a slice or a pointer refers to.
func memoryOf(v reflect.Value) []byte {
	size := int(v.Type().Elem().Size())
	if v.Kind() == reflect.Slice {
		size *= v.Len()
	}
	return unsafe.Slice((*byte)(v.UnsafePointer()), size)
}

// staging holds the device's copies of host memory during one launch.
type staging struct {
	device  Device
	hosts   [][]byte
	buffers []Buffer
}

func (s *staging) arg(p Param, value any) (Arg, error) {
	switch value := value.(type) {
	case nil:
		return Arg{}, errors.New("nil has no type")
	case Arg:
		return value, nil
	case typedBuffer:
		return Arg{Buffer: value}, p.checkElement(value.element())
	case Buffer:
		return Arg{Buffer: value}, nil
	case int:
		return intArg(p, value)
	case float64:
		if slices.Contains([]isa.Type{isa.U32, isa.S32, isa.U64, isa.S64}, p.Type) {
			return Arg{}, fmt.Errorf("%s takes an integer, not %v", p.Name, value)
		}
		if p.Size == 4 {
			return Arg{Bytes: Bytes([]float32{float32(value)})}, nil
		}
	}
	v := reflect.ValueOf(value)
	byValue := v.Kind() != reflect.Slice && v.Kind() != reflect.Pointer
	if byValue {
		v = reflect.New(v.Type())
		v.Elem().Set(reflect.ValueOf(value))
	}
	switch {
	case holdsPointers(v.Type().Elem()):
		return Arg{}, pointersError(v.Type().Elem())
	case byValue:
		return Arg{Bytes: memoryOf(v)}, nil
	case v.Kind() == reflect.Pointer && v.IsNil():
		return Arg{Bytes: make([]byte, p.Size)}, nil
	}
	if err := p.checkElement(v.Type().Elem()); err != nil {
		return Arg{}, err
	}
	buffer, err := s.copyIn(memoryOf(v))
	return Arg{Buffer: buffer}, err
}

// checkElement refuses numbers of one type for a slice of another. Bytes and structs stand for
// any type, and so do 16-bit integers for the 16-bit floats that Go lacks.
func (p Param) checkElement(given reflect.Type) error {
	kind, size := given.Kind(), int64(given.Size())
	if p.Element == "" || size == 1 || kind > reflect.Float64 {
		return nil
	}
	sameClass := p.Element[0] == 'b' || size == 2 || (p.Element[0] == 'f') == (kind >= reflect.Float32)
	if size != p.ElementSize || !sameClass {
		return fmt.Errorf("%s holds %s, and the slice holds %s", p.Name, p.Element, given)
	}
	return nil
}

func intArg(p Param, value int) (Arg, error) {
	bits, width := uint64(value), 8*min(p.Size, 8)
	switch {
	case p.Type == isa.F32:
		bits = uint64(math.Float32bits(float32(value)))
	case p.Type == isa.F64:
		bits = math.Float64bits(float64(value))
	case width > 0 && value>>width != 0 && value>>(width-1) != -1:
		return Arg{}, fmt.Errorf("%d does not fit in %d bits", value, width)
	}
	return Arg{Bytes: binary.LittleEndian.AppendUint64(nil, bits)[:width/8]}, nil
}

func pointersError(t reflect.Type) error {
	return fmt.Errorf("%s holds pointers, which mean nothing on the device", t)
}

func holdsPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return holdsPointers(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if holdsPointers(field.Type) {
				return true
			}
		}
		return false
	}
	return t.Kind() > reflect.Complex128
}

// copyIn gives memory that is passed twice one buffer, so that a kernel can work in place.
func (s *staging) copyIn(host []byte) (Buffer, error) {
	start := func(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }
	for i, other := range s.hosts {
		if start(host) == start(other) && len(host) == len(other) {
			return s.buffers[i], nil
		}
		if max(start(host), start(other)) < min(start(host)+uintptr(len(host)), start(other)+uintptr(len(other))) {
			return nil, errors.New("it overlaps part of an earlier argument")
		}
	}
	buffer, err := Upload(s.device, host)
	if err == nil {
		s.hosts, s.buffers = append(s.hosts, host), append(s.buffers, buffer)
	}
	return buffer, err
}

func (s *staging) copyBack() error {
	for i, host := range s.hosts {
		if err := Download(s.buffers[i], host); err != nil {
			return err
		}
	}
	return nil
}

func (s *staging) free() {
	for _, buffer := range s.buffers {
		_ = buffer.Free() // only a lost device fails here, and the launch has reported that
	}
}
