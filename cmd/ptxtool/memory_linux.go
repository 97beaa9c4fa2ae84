package main

import (
	"runtime"
	"syscall"
)

// preferHugePages asks that the next size bytes of heap come in pages of 2 MB.
// Go has no setting for that, and maps each new piece of heap afresh, which drops
// any advice. So this advises one untouched object, and frees it for reuse.
func preferHugePages(size int64) {
	if syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) == nil {
		runtime.GC()
	}
}
