package mem

import "syscall"

// preferHugePages asks for pages of 2 MB, with which a kernel that streams through a buffer runs much faster.
func preferHugePages(data []byte) {
	_ = syscall.Madvise(data, syscall.MADV_HUGEPAGE) // it is only advice
}
