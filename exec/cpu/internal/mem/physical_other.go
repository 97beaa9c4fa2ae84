//go:build !linux

package mem

func physicalMemory() int64 { return MaxSize }
