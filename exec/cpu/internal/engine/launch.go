package engine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/lanes"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/mem"
	"github.com/ptxtool/ptxtool/internal/hostmem"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Request is a launch that has passed exec.Check.
type Request struct {
	Kernel               *verify.Function
	Grid, Block, Cluster exec.Dim
	SharedBytes          int
	Cooperative          bool
	Args                 []Argument
	Stdout               io.Writer
}

// Argument is the address of Object, or else Bytes.
type Argument struct {
	Object *mem.Object
	Bytes  []byte
}

// launch is what the workers of one launch share.
type launch struct {
	request                Request
	machine                *Machine
	kernel                 *kernel
	blockGeometry          geometry
	clusters, clusterShape [3]int
	gang                   int // blocks that run as one
	total, capacity        int // clusters: in the grid, and that a GPU holds at once
	params                 []mem.Object
	workspace              uint64 // the address of gridBarrier
	gridBarrier            *mem.Object
	gridBarriers           atomic.Int64 // how often a block that has ended arrived there
	blockStack             uint64       // the bytes that the calls of one block may take
	parallel               bool
	findings               findings

	stop atomic.Bool
	_    [64]byte // next is written often, and the rest only read
	next atomic.Int64
}

// Launch runs a kernel.
func (m *Module) Launch(ctx context.Context, request Request) (exec.Result, error) {
	l := &launch{request: request, machine: m.machine, kernel: m.kernel(request.Kernel)}
	if err := l.prepare(); err != nil {
		return exec.Result{}, err
	}
	if err := m.machine.occupy(ctx); err != nil {
		return exec.Result{}, err
	}
	defer func() { <-m.machine.busy }()
	if request.Cooperative {
		workspace, err := m.machine.Memory.Add("the grid's barrier", isa.Global, 64)
		if err != nil {
			return exec.Result{}, err
		}
		defer m.machine.Memory.Remove(workspace)
		l.gridBarrier = workspace
		l.gridBarriers.Store(math.MaxInt64)
		if l.workspace, err = m.pointerTo(workspace); err != nil {
			return exec.Result{}, err
		}
	}
	if m.machine.Sanitize {
		m.machine.beginWatching()
	}
	l.stop.Store(ctx.Err() != nil)
	defer context.AfterFunc(ctx, func() { l.stop.Store(true) })()
	start := time.Now()
	workers := l.run()
	result := exec.Result{Elapsed: time.Since(start)}
	for _, w := range workers {
		result.Instructions += w.executed
	}
	if m.machine.Profile {
		result.Profile = l.profile(workers)
	}
	return result, l.outcome(ctx, workers)
}

// occupy waits for the launch before to end.
func (m *Machine) occupy(ctx context.Context) error {
	select {
	case m.busy <- struct{}{}:
		return nil
	default: // so that a free machine reports a timeout in one way
	}
	select {
	case m.busy <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// pointerTo returns the generic address of an object.
func (m *Module) pointerTo(o *mem.Object) (uint64, error) {
	if m.windows.narrow {
		return m.machine.Memory.Narrow(o)
	}
	return o.Base, nil
}

func (l *launch) prepare() error {
	k, r := l.kernel, &l.request
	if len(k.refused) > 0 {
		return slices.Clone(k.refused)
	}
	if k.entry.localSize+frameAlign > maxLocal {
		return fmt.Errorf("%s needs more than the %d bytes of local memory that a thread can have", r.Kernel.Name, maxStack)
	}
	if shared := k.shared.static + uint64(r.SharedBytes); shared > exec.MaxSharedBytes {
		return fmt.Errorf("%s needs %d bytes of shared memory, and a block can have %d", r.Kernel.Name, shared, exec.MaxSharedBytes)
	}
	l.gang, l.clusterShape, l.total = l.gangSize(), r.Cluster.Extents(), 1
	shape := r.Block.Extents()
	shape[1], l.clusterShape[0] = shape[1]*l.gang, l.clusterShape[0]*l.gang
	l.blockGeometry = newGeometry(shape)
	for axis, blocks := range r.Grid.Extents() {
		l.clusters[axis] = (blocks + l.clusterShape[axis] - 1) / l.clusterShape[axis]
		l.total *= l.clusters[axis]
	}
	warps := (r.Block.Count() + lanes.Warp - 1) / lanes.Warp
	resident := multiprocessors * min(residentBlocks, residentWarps/warps)
	if l.capacity = resident / r.Cluster.Count() / l.gang; r.Cooperative && l.total > l.capacity {
		return fmt.Errorf("a cooperative launch of such blocks can have %d of them, not %d", resident, r.Grid.Count())
	}
	fitting := int(uint64(hostmem.Bytes()) / 2 / l.clusterBytes())
	if fitting == 0 || r.Cooperative && l.total > fitting {
		return fmt.Errorf("the blocks of %s that must run at once need more memory than this machine has", r.Kernel.Name)
	}
	l.capacity = min(l.capacity, fitting)
	return l.setParams()
}

// clusterBytes estimates the memory of a cluster in flight, before it makes any call.
func (l *launch) clusterBytes() uint64 {
	block := l.kernel.entry.stackCost*uint64(l.blockGeometry.room) + l.kernel.shared.static + uint64(l.request.SharedBytes)
	return block * uint64(l.request.Cluster.Count())
}

func (l *launch) setParams() error {
	l.params = make([]mem.Object, len(l.request.Args))
	for i, arg := range l.request.Args {
		v := l.request.Kernel.Params[i]
		data := mem.Bytes(max(int(v.Size), len(arg.Bytes)))
		copy(data, arg.Bytes)
		if arg.Object != nil {
			address, err := l.kernel.pointerTo(arg.Object)
			if err != nil {
				return err
			}
			for j := range min(8, cap(data)) {
				data[:8][j] = byte(address >> (8 * j))
			}
		}
		l.params[i] = mem.Object{Name: "parameter " + v.Name, Space: isa.Param, Data: data, Base: paramAddress(i)}
	}
	return nil
}

func (l *launch) workers() int {
	if l.machine.Sanitize || l.kernel.prints { // so that reports and output come in one order
		return 1
	}
	return min(maxWorkers, cmp.Or(l.machine.Threads, runtime.GOMAXPROCS(0)))
}

const maxWorkers = 1024

func (l *launch) run() []*worker {
	count := min(l.total, l.capacity, l.workers())
	l.parallel = count > 1
	l.blockStack = uint64(min(maxBlockStack, hostmem.Bytes()/8/int64(count*l.request.Cluster.Count())))
	workers := make([]*worker, count)
	var group sync.WaitGroup
	for i := range workers {
		workers[i] = newWorker(l, count)
		if i > 0 {
			group.Go(workers[i].run)
		}
	}
	workers[0].run()
	group.Wait()
	return workers
}
