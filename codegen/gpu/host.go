package gpu

import (
	"fmt"
	"io"
	"iter"
	"os"
	"runtime/debug"
	"sync"
	"unsafe"
)

// Launch is the shape of one run of a kernel. In its extents a zero counts as one.
type Launch struct {
	Grid, Block Dim
	SharedBytes int       // the size of [DynamicShared]
	Stdout      io.Writer // takes what [Printf] prints; nil means os.Stdout
}

// For returns a launch of one dimension with at least n threads, in blocks of 256.
func For(n int) Launch { return Cover(Dim{X: n}, Dim{X: 256}) }

// Cover returns a launch of as few blocks of the given shape as have a thread for
// each index below extent. It has at least one block.
func Cover(extent, block Dim) Launch {
	extent, block = extent.orOne(), block.orOne()
	blocks := func(n, size int) int { return (n + size - 1) / size }
	return Launch{Grid: Dim{blocks(extent.X, block.X), blocks(extent.Y, block.Y), blocks(extent.Z, block.Z)}, Block: block}
}

// Output returns where [Printf] prints.
func (l Launch) Output() io.Writer {
	if l.Stdout == nil {
		return os.Stdout
	}
	return l.Stdout
}

// Panic is the error of a launch in which a thread panicked.
type Panic struct {
	Value         any // what was passed to panic
	Block, Thread Dim
	Stack         []byte
}

func (p *Panic) Error() string {
	return fmt.Sprintf("panic in thread %v of block %v: %v\n\n%s", p.Thread, p.Block, p.Value, p.Stack)
}

// Threads take turns, so that package-level variables serve as shared memory
// and the functions of this package know who calls them.
var (
	turn    sync.Mutex
	running *thread
)

func self() *thread {
	if running == nil {
		panic("gpu: a kernel was called outside Launch.Run")
	}
	return running
}

// Run calls kernel as ordinary Go, once for each thread. One thread runs at a
// time, until it returns or waits for others, and blocks run in order; so every
// run gives the same result. Calls of Run wait for each other.
//
// It stops with a [*Panic] if a thread panics, and with another error if the
// shape is one that no GPU takes or if threads wait for each other for ever.
func (l Launch) Run(kernel func()) error {
	l.Grid, l.Block = l.Grid.orOne(), l.Block.orOne()
	if err := l.validate(); err != nil {
		return err
	}
	turn.Lock()
	defer turn.Unlock()
	defer func() { running = nil }()
	for index := range l.Grid.indices {
		b := block{Launch: l, index: index, shared: alignedBytes(l.SharedBytes)}
		if err := b.run(kernel); err != nil {
			return err
		}
	}
	return nil
}

func (l Launch) validate() error {
	const maxThreads = maxWarps * WarpSize
	switch {
	case !l.Grid.fits(Dim{1<<31 - 1, 65535, 65535}):
		return fmt.Errorf("gpu: grid %v is outside {1 1 1} to {2147483647 65535 65535}", l.Grid)
	case !l.Block.fits(Dim{maxThreads, maxThreads, 64}) || l.Block.X*l.Block.Y*l.Block.Z > maxThreads:
		return fmt.Errorf("gpu: block %v must have 1 to %d threads, and at most 64 along Z", l.Block, maxThreads)
	case l.SharedBytes < 0:
		return fmt.Errorf("gpu: SharedBytes is %d", l.SharedBytes)
	}
	return nil
}

func (d Dim) orOne() Dim {
	for _, n := range []*int{&d.X, &d.Y, &d.Z} {
		if *n == 0 {
			*n = 1
		}
	}
	return d
}

func (d Dim) fits(limit Dim) bool {
	return min(d.X, d.Y, d.Z) > 0 && d.X <= limit.X && d.Y <= limit.Y && d.Z <= limit.Z
}

func (d Dim) indices(yield func(Dim) bool) {
	for z := range d.Z {
		for y := range d.Y {
			for x := range d.X {
				if !yield(Dim{x, y, z}) {
					return
				}
			}
		}
	}
}

func alignedBytes(n int) []byte {
	const alignment = 16
	memory := make([]byte, n+alignment)
	skip := -uintptr(unsafe.Pointer(&memory[0])) % alignment
	return memory[skip:][:n:n]
}

type block struct {
	Launch
	index   Dim
	shared  []byte
	threads []*thread
	votes   uint32 // the count of the last barrier
	failure error
}

type state uint8

const (
	ready state = iota
	atWarp
	atBarrier
	returned
)

type thread struct {
	block  *block
	index  Dim
	rank   int
	state  state
	resume func() (state, bool)
	stop   func()
	yield  func(state) bool
	offer  any            // its part in the operation at which it waits
	offers *[WarpSize]any // those of its whole warp, once they have met
	copies copyQueue
}

// abandoned unwinds a waiting thread when its launch has failed.
type abandoned struct{}

func (b *block) run(kernel func()) error {
	for index := range b.Block.indices {
		t := &thread{block: b, index: index, rank: len(b.threads)}
		t.resume, t.stop = iter.Pull(func(yield func(state) bool) { t.run(kernel, yield) })
		defer t.stop()
		b.threads = append(b.threads, t)
	}
	for {
		for _, t := range b.threads {
			if t.step(); b.failure != nil {
				return b.failure
			}
		}
		b.releaseWarps()
		switch n := census(b.threads); {
		case n[ready] > 0:
		case n[atWarp] > 0:
			return fmt.Errorf("gpu: block %v is stuck: part of a warp waits in a warp operation, and part at a barrier", b.index)
		case n[atBarrier] > 0:
			b.releaseBarrier()
		default:
			return nil
		}
	}
}

func census(threads []*thread) (n [returned + 1]int) {
	for _, t := range threads {
		n[t.state]++
	}
	return n
}

func (b *block) releaseWarps() {
	for first := 0; first < len(b.threads); first += WarpSize {
		warp := b.threads[first:min(first+WarpSize, len(b.threads))]
		if n := census(warp); n[atWarp] == 0 || n[ready]+n[atBarrier] > 0 {
			continue
		}
		offers := new([WarpSize]any)
		for lane, t := range warp {
			if t.state == atWarp {
				offers[lane], t.offers, t.state = t.offer, offers, ready
			}
		}
	}
}

func (b *block) releaseBarrier() {
	b.votes = 0
	for _, t := range b.threads {
		if t.state == atBarrier {
			t.state = ready
			if t.offer == true {
				b.votes++
			}
		}
	}
}

func (t *thread) run(kernel func(), yield func(state) bool) {
	defer func() {
		if value := recover(); value != nil && t.block.failure == nil {
			t.block.failure = &Panic{Value: value, Block: t.block.index, Thread: t.index, Stack: debug.Stack()}
		}
	}()
	t.yield = yield
	kernel()
}

func (t *thread) step() {
	if t.state != ready {
		return
	}
	running = t
	next, alive := t.resume()
	if t.state = next; !alive {
		t.state = returned
	}
}

func (t *thread) wait(s state, offer any) {
	if t.offer = offer; !t.yield(s) {
		panic(abandoned{})
	}
}

func (t *thread) pause() { t.wait(ready, nil) }

func (t *thread) meetBlock(vote bool) uint32 {
	t.wait(atBarrier, vote)
	return t.block.votes
}

// meetWarp returns the v of every lane, and zero for one that has returned.
func meetWarp[T any](v T) (all [WarpSize]T) {
	t := self()
	t.wait(atWarp, v)
	for lane, offer := range t.offers {
		var same bool
		if all[lane], same = offer.(T); !same && offer != nil {
			panic("gpu: the threads of a warp are in different warp operations")
		}
	}
	return all
}
