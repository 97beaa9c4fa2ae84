package gpu

import "unsafe"

// Word is any type on which the device has atomic operations.
type Word interface {
	~int32 | ~uint32 | ~int64 | ~uint64 | ~int | ~uint | ~float32 | ~float64
}

// AtomicAdd adds delta to *p and returns the old value.
//
// Like CUDA's, the atomics of this package order no other access, which makes
// them quicker than those of sync/atomic. A GPU flushes float32 subnormals to
// zero when it adds them in global memory.
//
//ptx:builtin relaxed add
func AtomicAdd[T Word](p *T, delta T) (old T) {
	old, *p = *p, *p+delta
	return old
}

// AtomicSwap stores v in *p and returns the old value.
//
//ptx:builtin relaxed swap
func AtomicSwap[T Word](p *T, v T) (old T) {
	old, *p = *p, v
	return old
}

// AtomicCAS stores v in *p if *p has the bits of want, and returns the old value.
//
//ptx:builtin relaxed cas
func AtomicCAS[T Word](p *T, want, v T) (old T) {
	if old = *p; sameBits(old, want) {
		*p = v
	}
	return old
}

// AtomicMin stores min(*p, v) in *p and returns the old value.
//
//ptx:builtin relaxed min
func AtomicMin[T Word](p *T, v T) (old T) { return AtomicSwap(p, min(*p, v)) }

// AtomicMax stores max(*p, v) in *p and returns the old value.
//
//ptx:builtin relaxed max
func AtomicMax[T Word](p *T, v T) (old T) { return AtomicSwap(p, max(*p, v)) }

func sameBits[T Word](a, b T) bool {
	if unsafe.Sizeof(a) == 4 {
		return *(*uint32)(unsafe.Pointer(&a)) == *(*uint32)(unsafe.Pointer(&b))
	}
	return *(*uint64)(unsafe.Pointer(&a)) == *(*uint64)(unsafe.Pointer(&b))
}
