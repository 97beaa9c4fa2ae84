package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

// Go's collector first runs at 4 MB, and again each time the heap doubles. A
// syntax tree stays alive to the end, so those cycles find little to free.
const (
	leastGrowth    = 64 << 20
	mostGrowth     = 256 << 20
	runtimeMinimum = 4 << 20
)

// freeGrowth is raised by prepareHeap, and read when a collection ends.
var freeGrowth atomic.Uint64

// deferCollection lets the heap grow by freeGrowth between collections, or
// double if that is more. A user's GOGC overrides it.
func deferCollection() {
	if os.Getenv("GOGC") == "" {
		freeGrowth.Store(leastGrowth)
		paceFrom(0)
	}
}

func paceFrom(liveBytes uint64) {
	percent := max(100, 100*freeGrowth.Load()/max(liveBytes, runtimeMinimum))
	debug.SetGCPercent(int(percent))
	// The next collection frees this object, and so calls back.
	runtime.AddCleanup(new([4]uintptr), func(struct{}) {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		paceFrom(stats.NextGC * 100 / (100 + percent)) // the goal follows from what was live
	}, struct{}{})
}

// prepareHeap spares a large input the page faults that would be a quarter of
// its time, and the collections of a tree that is all still in use.
func prepareHeap(path string) {
	const (
		large        = 256 << 10 // for less, the faults cost less than the remedy
		heapPerInput = 48
	)
	if info, err := os.Stat(path); err == nil && !info.IsDir() && info.Size() >= large && os.Getenv("GOGC") == "" {
		freeGrowth.Store(uint64(min(max(heapPerInput*info.Size(), leastGrowth), mostGrowth)))
		preferHugePages(leastGrowth - 2*runtimeMinimum)
	}
}
