//go:build (amd64 || arm64) && !nogpu

package driver

import "github.com/ebitengine/purego"

const libraryName = "libcuda.so.1"

func openLibrary(path string) (uintptr, error) {
	return purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

// findSymbol returns 0 if there is none. The library 0 stands for the whole process.
func findSymbol(library uintptr, name string) uintptr {
	address, _ := purego.Dlsym(library, name)
	return address
}

func callAddress(function uintptr, args []uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, args...)
	return result
}
