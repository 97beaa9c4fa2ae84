//go:build (amd64 || arm64) && !nogpu

package driver

import (
	"fmt"
	"syscall"

	"golang.org/x/sys/windows"
)

const libraryName = "nvcuda.dll"

func openLibrary(path string) (uintptr, error) {
	// The working folder is not searched: a DLL planted there would run.
	handle, err := windows.LoadLibraryEx(path, 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", path, err)
	}
	return uintptr(handle), nil
}

// findSymbol returns 0 if there is none.
func findSymbol(library uintptr, name string) uintptr {
	address, _ := windows.GetProcAddress(windows.Handle(library), name)
	return address
}

func callAddress(function uintptr, args []uintptr) uintptr {
	result, _, _ := syscall.SyscallN(function, args...)
	return result
}
