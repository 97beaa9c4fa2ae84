//go:build linux

package hostmem

import "syscall"

// Bytes returns the size of memory and swap.
func Bytes() int64 {
	var info syscall.Sysinfo_t
	if syscall.Sysinfo(&info) != nil {
		return unknown
	}
	return (int64(info.Totalram) + int64(info.Totalswap)) * int64(info.Unit)
}
