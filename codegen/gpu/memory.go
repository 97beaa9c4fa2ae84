package gpu

import "unsafe"

// DynamicShared returns the shared memory that the launch asked for, as so many
// T as fit. It is aligned to 16 bytes and starts undefined. Every call in a block
// returns the same memory.
func DynamicShared[T any]() []T { return Cast[T](dynamicShared()) }

//ptx:builtin dynamic-shared
func dynamicShared() []byte { return self().block.shared }

// Cast returns the memory of s as so many To as fit. It panics if s is not
// aligned for To. Neither type may hold pointers.
func Cast[To, From any](s []From) []To {
	var from From
	var to To
	data := unsafe.Pointer(unsafe.SliceData(s))
	if unsafe.Alignof(to) > unsafe.Alignof(from) && uintptr(data)%unsafe.Alignof(to) != 0 {
		panic("gpu.Cast: the slice is not aligned for the new element type")
	}
	return unsafe.Slice((*To)(data), uintptr(len(s))*unsafe.Sizeof(from)/unsafe.Sizeof(to))
}
