package main

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// reserveHugePages asks for the next size bytes of heap in huge pages. Many
// distributions give those only on request, and Go's runtime does not ask. So
// this asks for a block that it never touches, and frees it for reuse.
func reserveHugePages(size int) {
	if unix.Madvise(make([]byte, size), unix.MADV_HUGEPAGE) == nil {
		runtime.GC()
	}
}
