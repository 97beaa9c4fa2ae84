//go:build linux

package hostmem

import (
	"fmt"
	"os"
	"sync"
	"syscall"
)

// Bytes returns the size of memory and swap, or less if a container or ulimit -v allows less.
func Bytes() int64 { return once() }

var once = sync.OnceValue(func() int64 {
	bytes := uint64(unknown)
	if info := new(syscall.Sysinfo_t); syscall.Sysinfo(info) == nil {
		bytes = uint64((int64(info.Totalram) + int64(info.Totalswap)) * int64(info.Unit))
	}
	if limit, ok := firstNumber("/sys/fs/cgroup/memory.max"); ok {
		bytes = min(bytes, limit)
	}
	if limit := new(syscall.Rlimit); syscall.Getrlimit(syscall.RLIMIT_AS, limit) == nil && limit.Cur < 1<<62 {
		pages, _ := firstNumber("/proc/self/statm") // Go reserves a gigabyte or so that it never fills
		bytes = min(bytes, limit.Cur-min(limit.Cur, pages*uint64(os.Getpagesize())))
	}
	return int64(bytes)
})

func firstNumber(path string) (n uint64, ok bool) {
	text, _ := os.ReadFile(path) // a missing file holds no number
	_, err := fmt.Sscan(string(text), &n)
	return n, err == nil
}
