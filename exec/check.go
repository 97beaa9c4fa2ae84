package exec

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// The largest launch that any GPU takes.
const (
	MaxBlockThreads  = 1024
	MaxClusterBlocks = 16
	MaxSharedBytes   = 227 << 10
)

// Extents returns X, Y and Z, with one for each zero.
func (d Dim) Extents() [3]int { return [3]int{cmp.Or(d.X, 1), cmp.Or(d.Y, 1), cmp.Or(d.Z, 1)} }

// Count returns the product of the extents.
func (d Dim) Count() int {
	e := d.Extents()
	return e[0] * e[1] * e[2]
}

// String returns "X,Y,Z".
func (d Dim) String() string {
	e := d.Extents()
	return fmt.Sprintf("%d,%d,%d", e[0], e[1], e[2])
}

func (d Dim) filled() Dim {
	e := d.Extents()
	return Dim{e[0], e[1], e[2]}
}

// Check refuses a launch that does not fit its kernel, or that no GPU takes.
// Every Module's Launch starts with it.
//
// The launch it returns is spelled out: Grid and Block have no zero, Cluster is
// wholly zero only if the launch has no clusters, and Args has one entry for
// each PTX parameter, with Bytes of exactly its size or else a Buffer.
func Check(program *verify.Program, launch Launch) (*verify.Function, Launch, error) {
	if !program.Complete() {
		return nil, launch, errors.New("the module has errors, or was verified with Options.Visit, which drops its code")
	}
	kernel, err := FindKernel(program, launch.Kernel)
	if err != nil {
		return nil, launch, err
	}
	launch.Kernel = kernel.Name
	if launch.Block == (Dim{}) {
		launch.Block = directiveDim(kernel, ".reqntid")
	}
	launch.Grid, launch.Block = launch.Grid.filled(), launch.Block.filled()
	if launch.Cluster = cmp.Or(launch.Cluster, directiveDim(kernel, ".reqnctapercluster")); launch.Cluster != (Dim{}) {
		launch.Cluster = launch.Cluster.filled()
	}
	if err := cmp.Or(checkShape(kernel, launch), checkCluster(kernel, launch), checkShared(kernel, launch.SharedBytes)); err != nil {
		return nil, launch, fmt.Errorf("cannot launch %s: %w", kernel.Name, err)
	}
	launch.Args, err = spellOutArgs(kernel, program.AddressBits, launch.Args)
	return kernel, launch, err
}

// directiveDim returns the arguments of a directive such as .reqntid, or the zero Dim.
func directiveDim(kernel *verify.Function, name string) Dim {
	var e [3]int
	for i, extent := range kernel.Directives[name] {
		e[min(i, 2)] = int(min(extent, 1<<20))
	}
	return Dim{e[0], e[1], e[2]}
}

func checkExtents(what string, d, limit Dim) error {
	for axis, extent := range d.Extents() {
		if most := limit.Extents()[axis]; extent < 1 || extent > most {
			return fmt.Errorf("the %s is %s, and its %c must be from 1 to %d", what, d, "xyz"[axis], most)
		}
	}
	return nil
}

func checkShape(kernel *verify.Function, launch Launch) error {
	block := launch.Block
	if err := cmp.Or(
		checkExtents("grid", launch.Grid, Dim{math.MaxInt32, 65535, 65535}),
		checkExtents("block", block, Dim{MaxBlockThreads, MaxBlockThreads, 64}),
	); err != nil {
		return err
	}
	required, most := directiveDim(kernel, ".reqntid"), directiveDim(kernel, ".maxntid")
	switch {
	case block.Count() > MaxBlockThreads:
		return fmt.Errorf("the block %s has %d threads, and the limit is %d", block, block.Count(), MaxBlockThreads)
	case required != Dim{} && required.filled() != block:
		return fmt.Errorf("the block is %s, and the kernel's .reqntid requires %s", block, required)
	case most != Dim{} && block.Count() > most.Count():
		return fmt.Errorf("the block %s has %d threads, and the kernel's .maxntid allows %d", block, block.Count(), most.Count())
	}
	return nil
}

func checkCluster(kernel *verify.Function, launch Launch) error {
	if _, ok := kernel.Directives[".blocksareclusters"]; ok {
		return errors.New(".blocksareclusters is not supported")
	}
	cluster := launch.Cluster
	if cluster == (Dim{}) {
		if _, ok := kernel.Directives[".explicitcluster"]; ok {
			return errors.New("the kernel has .explicitcluster, so the launch must give the cluster's shape")
		}
		return nil
	}
	if err := checkExtents("cluster", cluster, Dim{MaxClusterBlocks, MaxClusterBlocks, MaxClusterBlocks}); err != nil {
		return err
	}
	required, most := directiveDim(kernel, ".reqnctapercluster"), directiveDim(kernel, ".maxclusterrank")
	switch grid := launch.Grid; {
	case cluster.Count() > MaxClusterBlocks:
		return fmt.Errorf("the cluster %s has %d blocks, and the limit is %d", cluster, cluster.Count(), MaxClusterBlocks)
	case required != Dim{} && required.filled() != cluster:
		return fmt.Errorf("the cluster is %s, and the kernel's .reqnctapercluster requires %s", cluster, required)
	case most != Dim{} && cluster.Count() > most.X:
		return fmt.Errorf("the cluster %s has %d blocks, and the kernel's .maxclusterrank allows %d", cluster, cluster.Count(), most.X)
	case grid.X%cluster.X != 0 || grid.Y%cluster.Y != 0 || grid.Z%cluster.Z != 0:
		return fmt.Errorf("the grid %s is not a whole number of clusters of %s", grid, cluster)
	}
	return nil
}

func checkShared(kernel *verify.Function, dynamic int) error {
	room := int64(MaxSharedBytes)
	for _, v := range kernel.Variables {
		if v.Space == isa.Shared {
			room -= v.Size
		}
	}
	if dynamic < 0 || dynamic > 0 && int64(dynamic) > room {
		return fmt.Errorf("dynamic shared memory is %d bytes, and must be from 0 to %d", dynamic, max(room, 0))
	}
	return nil
}
