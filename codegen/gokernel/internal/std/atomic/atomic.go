// Package atomic stands for sync/atomic in kernels. Its operations mean what those
// of that package do: they are sequentially consistent, here among all threads of a
// device. Value needs a heap and is left out.
package atomic

import "unsafe"

type word interface {
	int32 | int64 | uint32 | uint64 | uintptr
}

// These return the old value.

//ptx:builtin sequential load
func load[T comparable](p *T) T { return *p }

//ptx:builtin sequential store
func store[T comparable](p *T, v T) { *p = v }

//ptx:builtin sequential swap
func swap[T comparable](p *T, v T) (old T) {
	old, *p = *p, v
	return old
}

//ptx:builtin sequential add
func add[T word](p *T, v T) T { return swap(p, *p+v) }

//ptx:builtin sequential and
func and[T word](p *T, v T) T { return swap(p, *p&v) }

//ptx:builtin sequential or
func or[T word](p *T, v T) T { return swap(p, *p|v) }

//ptx:builtin sequential cas
func cas[T comparable](p *T, want, v T) T {
	if *p != want {
		return *p
	}
	return swap(p, v)
}

func LoadInt32(p *int32) int32                         { return load(p) }
func StoreInt32(p *int32, v int32)                     { store(p, v) }
func SwapInt32(p *int32, v int32) int32                { return swap(p, v) }
func AddInt32(p *int32, v int32) int32                 { return add(p, v) + v }
func AndInt32(p *int32, v int32) int32                 { return and(p, v) }
func OrInt32(p *int32, v int32) int32                  { return or(p, v) }
func CompareAndSwapInt32(p *int32, want, v int32) bool { return cas(p, want, v) == want }

func LoadInt64(p *int64) int64                         { return load(p) }
func StoreInt64(p *int64, v int64)                     { store(p, v) }
func SwapInt64(p *int64, v int64) int64                { return swap(p, v) }
func AddInt64(p *int64, v int64) int64                 { return add(p, v) + v }
func AndInt64(p *int64, v int64) int64                 { return and(p, v) }
func OrInt64(p *int64, v int64) int64                  { return or(p, v) }
func CompareAndSwapInt64(p *int64, want, v int64) bool { return cas(p, want, v) == want }

func LoadUint32(p *uint32) uint32                         { return load(p) }
func StoreUint32(p *uint32, v uint32)                     { store(p, v) }
func SwapUint32(p *uint32, v uint32) uint32               { return swap(p, v) }
func AddUint32(p *uint32, v uint32) uint32                { return add(p, v) + v }
func AndUint32(p *uint32, v uint32) uint32                { return and(p, v) }
func OrUint32(p *uint32, v uint32) uint32                 { return or(p, v) }
func CompareAndSwapUint32(p *uint32, want, v uint32) bool { return cas(p, want, v) == want }

func LoadUint64(p *uint64) uint64                         { return load(p) }
func StoreUint64(p *uint64, v uint64)                     { store(p, v) }
func SwapUint64(p *uint64, v uint64) uint64               { return swap(p, v) }
func AddUint64(p *uint64, v uint64) uint64                { return add(p, v) + v }
func AndUint64(p *uint64, v uint64) uint64                { return and(p, v) }
func OrUint64(p *uint64, v uint64) uint64                 { return or(p, v) }
func CompareAndSwapUint64(p *uint64, want, v uint64) bool { return cas(p, want, v) == want }

func LoadUintptr(p *uintptr) uintptr                         { return load(p) }
func StoreUintptr(p *uintptr, v uintptr)                     { store(p, v) }
func SwapUintptr(p *uintptr, v uintptr) uintptr              { return swap(p, v) }
func AddUintptr(p *uintptr, v uintptr) uintptr               { return add(p, v) + v }
func AndUintptr(p *uintptr, v uintptr) uintptr               { return and(p, v) }
func OrUintptr(p *uintptr, v uintptr) uintptr                { return or(p, v) }
func CompareAndSwapUintptr(p *uintptr, want, v uintptr) bool { return cas(p, want, v) == want }

func LoadPointer(p *unsafe.Pointer) unsafe.Pointer                   { return load(p) }
func StorePointer(p *unsafe.Pointer, v unsafe.Pointer)               { store(p, v) }
func SwapPointer(p *unsafe.Pointer, v unsafe.Pointer) unsafe.Pointer { return swap(p, v) }
func CompareAndSwapPointer(p *unsafe.Pointer, want, v unsafe.Pointer) bool {
	return cas(p, want, v) == want
}

type Pointer[T any] struct{ v *T }

func (p *Pointer[T]) Load() *T                       { return load(&p.v) }
func (p *Pointer[T]) Store(v *T)                     { store(&p.v, v) }
func (p *Pointer[T]) Swap(v *T) *T                   { return swap(&p.v, v) }
func (p *Pointer[T]) CompareAndSwap(want, v *T) bool { return cas(&p.v, want, v) == want }

// cell gives each of the integer types its methods.
type cell[T word] struct{ v T }

func (c *cell[T]) Load() T                       { return load(&c.v) }
func (c *cell[T]) Store(v T)                     { store(&c.v, v) }
func (c *cell[T]) Swap(v T) T                    { return swap(&c.v, v) }
func (c *cell[T]) Add(v T) T                     { return add(&c.v, v) + v }
func (c *cell[T]) And(v T) T                     { return and(&c.v, v) }
func (c *cell[T]) Or(v T) T                      { return or(&c.v, v) }
func (c *cell[T]) CompareAndSwap(want, v T) bool { return cas(&c.v, want, v) == want }

type (
	Int32   struct{ cell[int32] }
	Int64   struct{ cell[int64] }
	Uint32  struct{ cell[uint32] }
	Uint64  struct{ cell[uint64] }
	Uintptr struct{ cell[uintptr] }
	Bool    struct{ v uint32 }
)

func (b *Bool) Load() bool                       { return load(&b.v) != 0 }
func (b *Bool) Store(v bool)                     { store(&b.v, bit(v)) }
func (b *Bool) Swap(v bool) bool                 { return swap(&b.v, bit(v)) != 0 }
func (b *Bool) CompareAndSwap(want, v bool) bool { return cas(&b.v, bit(want), bit(v)) == bit(want) }

func bit(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}
