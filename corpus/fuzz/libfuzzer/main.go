//go:build libfuzzer

// Libfuzzer is a C archive that gives libFuzzer one of the targets of corpus/fuzz.
// .clusterfuzzlite/build.sh builds it.
package main

// #include <stddef.h>
// #include <stdint.h>
import "C"

import (
	"unsafe"

	"github.com/ptxtool/ptxtool/corpus/fuzz"
)

// target is set by the linker.
var target = "Backend"

//export LLVMFuzzerTestOneInput
func LLVMFuzzerTestOneInput(data *C.uint8_t, size C.size_t) C.int {
	fuzz.Target(target)(C.GoBytes(unsafe.Pointer(data), C.int(size)))
	return 0
}

func main() {}
