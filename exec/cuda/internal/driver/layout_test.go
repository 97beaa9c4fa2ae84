package driver

import (
	"testing"
	"unsafe"
)

// The fake driver asserts the same sizes of cuda.h's structs.
func TestSizes(t *testing.T) {
	got := [...]uintptr{
		unsafe.Sizeof(LaunchConfig{}), unsafe.Sizeof(LaunchAttribute{}), unsafe.Sizeof(ArrayDescriptor{}),
		unsafe.Sizeof(Copy3D{}), unsafe.Sizeof(ResourceDescriptor{}), unsafe.Sizeof(TextureDescriptor{}),
	}
	if want := [...]uintptr{56, 72, 40, 200, 144, 104}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
