package gpu

// Barrier waits until every thread of the block has reached it or has returned,
// and makes their earlier writes visible to each other.
//
//ptx:asm bar.sync 0;
func Barrier() { self().meetBlock(false) }

// BarrierCount is a [Barrier] that returns how many threads passed true.
func BarrierCount(vote bool) int { return int(barrierCount(vote)) }

//ptx:asm bar.red.popc.u32 $n, 0, $vote;
func barrierCount(vote bool) (n uint32) { return self().meetBlock(vote) }

// WarpBarrier is a [Barrier] among the threads of one warp.
//
//ptx:asm bar.warp.sync 0xffffffff;
func WarpBarrier() { meetWarp(struct{}{}) }

// FenceBlock orders the calling thread's accesses to memory, as its block sees them.
//
//ptx:asm membar.cta;
func FenceBlock() { self().pause() }

// FenceDevice orders the calling thread's accesses to memory, as the grid sees them.
//
//ptx:asm membar.gl;
func FenceDevice() { self().pause() }

// FenceSystem orders the calling thread's accesses to memory, as the host and
// other devices see them.
//
//ptx:asm membar.sys;
func FenceSystem() { self().pause() }

// Sleep lets other threads run for about so many nanoseconds. A loop that waits
// for another thread of its block must call it, or a fence, to end under [Launch.Run].
//
//ptx:asm nanosleep.u32 $nanoseconds;
func Sleep(nanoseconds uint32) { self().pause() }
