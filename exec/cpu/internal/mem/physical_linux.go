package mem

import (
	"sync"
	"syscall"
)

var physical struct {
	sync.Once
	bytes int64
}

// physicalMemory bounds an allocation, because Go cannot recover from one that the system refuses.
func physicalMemory() int64 {
	physical.Do(func() {
		physical.bytes = MaxSize
		var info syscall.Sysinfo_t
		if syscall.Sysinfo(&info) == nil {
			physical.bytes = int64(info.Totalram+info.Totalswap) * int64(info.Unit)
		}
	})
	return physical.bytes
}
