package language

import (
	"iter"
	"sync/atomic"
	"unsafe"
)

// These kernels use pointers in ways that look as if they needed a heap, and do not.

type cell struct {
	next  *cell
	value int64
}

// list keeps a kernel's slice beside pointers to local variables.
type list struct {
	out        []int64
	head, tail *cell
}

func (l *list) push(c *cell) {
	if l.head == nil {
		l.head = c
	} else {
		l.tail.next = c
	}
	l.tail = c
}

func (l *list) reverse() {
	var previous *cell
	for at := l.head; at != nil; {
		previous, at, at.next = at, at.next, previous
	}
	l.head, l.tail = previous, l.head
}

type trie struct {
	children [2]*trie
	count    int
}

// arena hands out the elements of an array.
type arena[T any] struct {
	items [12]T
	used  int
}

func (a *arena[T]) new() *T {
	a.used++
	return &a.items[a.used-1]
}

func insert(at **trie, key uint8, depth int, nodes *arena[trie]) {
	if *at == nil {
		*at = nodes.new()
	}
	if (*at).count++; depth > 0 {
		insert(&(*at).children[key&1], key>>1, depth-1, nodes)
	}
}

func (t *trie) weight() int {
	if t == nil {
		return 0
	}
	return t.count + 3*t.children[0].weight() + 5*t.children[1].weight()
}

//ptx:kernel
func LinkedData(in, out []int64) {
	r := begin(in, out)
	var pool [6]cell
	l := list{out: r.out[:8]}
	r.out = r.out[8:]
	for i := range small(r.x, len(pool)) {
		pool[i].value = r.y + int64(i)
		l.push(&pool[i])
	}
	l.push(&cell{value: 9})
	l.reverse()
	for i, at := 0, l.head; at != nil; i, at = i+1, at.next {
		l.out[i] = at.value
	}
	var nodes arena[trie]
	var root *trie
	for _, key := range [...]int64{r.x, r.y, r.x + r.y} {
		insert(&root, uint8(key), 3, &nodes)
	}
	put(&r, root.weight(), nodes.used)

	var top atomic.Pointer[cell]
	first, second := &cell{value: r.x}, &cell{value: r.y}
	top.Store(first)
	r.bools(top.CompareAndSwap(second, nil), top.CompareAndSwap(first, second))
	raw := unsafe.Pointer(top.Swap(first))
	put(&r, top.Load().value, (*cell)(atomic.LoadPointer(&raw)).value)
}

// After a generic type, go/parser misplaces the names of a group.
type (
	box[T any] struct{ input T }
	history    = int
	state      func(*machine) state
	machine    struct {
		box[uint64]
		trace history
	}
)

func start(m *machine) state {
	if m.trace = m.trace*3 + 1; m.input&1 == 0 {
		return shift
	}
	return func(m *machine) state { m.trace += 7; return shift }
}

func shift(m *machine) state {
	if m.input >>= 9; m.input == 0 {
		return nil
	}
	return start
}

type option func(*machine)

func withInput(x int64) option { return func(m *machine) { m.input = uint64(x) } }

func newMachine(options ...option) *machine {
	m := new(machine)
	for _, apply := range options {
		apply(m)
	}
	return m
}

func fold[T, A any](seq iter.Seq[T], from A, step func(A, T) A) A {
	for v := range seq {
		from = step(from, v)
	}
	return from
}

func mapped[T, U any](seq iter.Seq[T], f func(T) U) iter.Seq[U] {
	return func(yield func(U) bool) { seq(func(v T) bool { return yield(f(v)) }) }
}

func permute(s []int8, k int, visit func([]int8)) {
	if k == len(s) {
		visit(s)
	}
	for i := k; i < len(s); i++ {
		s[k], s[i] = s[i], s[k]
		permute(s, k+1, visit)
		s[k], s[i] = s[i], s[k]
	}
}

// continued makes a closure in every frame of a recursion.
func continued(n int, then func(int) int) int {
	if n == 0 {
		return then(1)
	}
	return continued(n-1, func(v int) int { return then(v*2 + n) })
}

func descendants(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range n {
			for v := range descendants(i) {
				if !yield(v*4 + i) {
					return
				}
			}
		}
		yield(n)
	}
}

//ptx:kernel
func FunctionValues(in, out []int64) {
	r := begin(in, out)
	m := newMachine(withInput(r.x), func(m *machine) { m.trace = small(r.y, 5) })
	for s := state(start); s != nil; {
		s = s(m)
	}
	put(&r, m.trace)
	// The closures of each turn are dead by the next.
	for turn := range small(r.y, 7) {
		scale := int64(turn) + r.x
		put(&r, fold(mapped(count(turn), func(i int) int64 { return int64(i) * scale }), r.y, func(a, b int64) int64 { return a*3 ^ b }))
	}
	// These outlive their turn, but are all alike.
	sum, step := r.y, double
	for codes := uint64(r.x); codes != 0; codes >>= 7 {
		if sum = step(sum); codes&1 == 1 {
			step = func(v int64) int64 { return v ^ sum>>3 + r.x }
		}
	}
	put(&r, sum)
	hash := 0
	permute([]int8{int8(r.x), 2, int8(r.y)}, 0, func(s []int8) { hash = hash*31 + int(s[0])*int(s[2]) })
	put(&r, hash, continued(small(r.x, 4), func(v int) int { return v + hash }))
	for v := range descendants(small(r.y, 4)) {
		if put(&r, v); v == small(r.x, 9) {
			break
		}
	}
	var even, odd func(int) bool
	even = func(n int) bool { return n == 0 || odd(n-1) }
	odd = func(n int) bool { return n != 0 && even(n-1) }
	r.bools(even(small(r.x, 6)))
}

var (
	registered [3]int64
	registry   int
	_          = register(5)
	unnamed    = register(7)
)

func register(v int64) int {
	registered[registry] = v
	registry++
	return registry
}

//ptx:kernel
func SideEffects(in, out []int64) {
	r := begin(in, out)
	put(&r, registered[small(r.x, 3)], int64(registry))

	// Operands are read before anything is assigned.
	s, i := []int64{r.x, r.y, 3}, small(r.x, 2)
	i, s[i] = i+1, 9
	s[0], s[0] = s[1], s[2]
	p := &s[0]
	p, *p = &s[i], 4
	put(&r, s[0], s[1], s[2], *p)
	for i, s[i] = range s {
	}
	put(&r, s...)

	// A method value copies its receiver, and a range its array.
	b := filled(r.x)
	sum := b.sum
	for k, v := range b.cells {
		b.cells[len(b.cells)-1-k] = v + 1
	}
	put(&r, sum(), b.sum(), (*big).sum(&b))
	b, b.tag = filled(r.y), true
	b.inner[0], b.inner[1] = b.inner[1], b.inner[0]
	put(&r, b.sum())
}

func (b big) sum() (n int) {
	for i, v := range &b.cells {
		n += i * int(v)
		b.cells[i] = 0
	}
	return n + int(b.inner[0].v[3])
}

// BoundedLoops keeps a variable of each turn, in loops whose bounds are not constants.
//
//ptx:kernel
func BoundedLoops(in, out []int64) {
	r := begin(in, out)
	rows := make([][]int64, 3)
	for i := range rows {
		rows[i] = []int64{r.x, r.y, int64(i)}
	}
	var counters [4]func() int64
	n := int(r.x&3) + 1
	for i := 0; i < n; i++ {
		counters[i] = func() int64 { i++; return int64(i) * r.y }
	}
	for _, counter := range counters[:n] {
		put(&r, counter(), counter())
	}
	var best *int64
	for _, v := range in[:1+uint64(r.y)%5] {
		if best == nil || v^r.x > *best {
			best = &v
		}
	}
	pair := &[2]int64{r.x, r.y}
	for range min(r.y, 9) {
		pair = &[2]int64{pair[1], pair[0] + pair[1]}
	}
	var boxed any
	for i := range 3 {
		if inner, ok := boxed.([2]any); ok && inner[0] == r.y {
			break
		}
		boxed = [2]any{int64(i) + r.x, boxed}
	}
	put(&r, boxed.([2]any)[0].(int64), rows[0][2], rows[1][0], rows[2][2], *best, pair[0])
}
