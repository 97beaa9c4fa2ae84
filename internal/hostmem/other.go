//go:build !linux

package hostmem

// Bytes returns a bound that is larger than most machines' memory.
func Bytes() int64 { return unknown }
