//go:build nogpu || !(linux || windows) || !(amd64 || arm64)

package driver

import "errors"

const libraryName = ""

func openLibrary(string) (uintptr, error) {
	return 0, errors.New("this build cannot load it: that needs 64-bit Linux or Windows, and no nogpu tag")
}

func findSymbol(uintptr, string) uintptr     { return 0 }
func callAddress(uintptr, []uintptr) uintptr { return 0 }
