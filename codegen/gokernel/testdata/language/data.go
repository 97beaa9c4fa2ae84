package language

import (
	"encoding/binary"
	"slices"
	"sort"
	"unicode/utf8"
	"unsafe"

	shapes "github.com/ptxtool/ptxtool/codegen/gokernel/testdata/language/geometry"
)

type big struct {
	tag   bool
	cells [40]int16
	inner [3]struct {
		_ int8
		v [20]int32
	}
}

func filled(seed int64) (b big) {
	for i := range b.cells {
		b.cells[i] = int16(seed) * int16(i)
	}
	b.inner[small(seed, 3)].v[small(seed, 20)], b.tag = 9, seed&1 == 0
	return b
}

func swapped(a, b big) (big, int, big) { a.cells[0]++; return b, 7, a }

//ptx:kernel
func LargeValues(in, out []int64) {
	r := begin(in, out)
	a, b := filled(r.x), filled(r.y)
	c := a
	r.bools(a == b, a == c, a != filled(r.x), a == big{}, a.inner == b.inner)
	a, n, b := swapped(a, b)
	put(&r, int16(n), a.cells[3], b.cells[0], c.cells[0], filled(r.x).cells[small(r.y, 40)])
	// Values that are never addressed rotate through phis.
	p, q := filled(1), filled(2)
	for range small(r.x, 5) {
		p, q = q, p
	}
	first, _, _ := swapped(p, q)
	put(&r, first.cells[1])
	for i, v := range c.cells {
		c.cells[(i+1)%40] += v
	}
	put(&r, c.cells[0], c.cells[39])
	grid := [2][40]int16{a.cells, c.cells}
	grid[0], grid[1] = grid[1], grid[0]
	for _, row := range grid {
		put(&r, row[small(r.y, 40)])
	}
	s := c.cells[:]
	*(*[36]int16)(s[small(r.x, 4):]) = [36]int16(s[small(r.y, 4):])
	put(&r, s[5], s[30])
	c = big{}
	put(&r, c.cells[small(r.x, 40)])
}

//ptx:kernel
func SmallArrays(in, out []int64) {
	r := begin(in, out)
	var none [0]int
	var empties [3]struct{}
	twelve := func() (a [12]int8) { a[small(r.x, 12)] = 5; return }
	for i, v := range twelve() {
		put(&r, i*int(v))
	}
	for range none {
		put(&r, 1)
	}
	pairs := [3][2]int64{{r.x, 1}, {r.y, 2}}
	put(&r, func() [3][2]int64 { return pairs }()[small(r.y, 3)][r.x&1])
	r.bools(none == [0]int{}, empties[small(r.x, 3)] == struct{}{}, [0]int64([]int64(nil)) == [0]int64{})
}

//ptx:kernel
func Slices(in, out []int64) {
	r := begin(in, out)
	s := make([]int32, small(r.x, 4), 12)
	for i := range small(r.y, 5) {
		s = append(s, int32(i)+int32(r.x))
	}
	s = append(s, s[:len(s)/2]...)
	put(&r, len(s), cap(s), len(s[1:4:9]), cap(s[1:4:9]))
	put(&r, s...)
	var none []int32
	rows := [][]int32{s, none, {1, 2, 3}, s[:0]}
	copy(rows[1:], rows)
	for _, row := range rows {
		r.bools(row == nil, len(row) > 2)
	}
	clear(s[len(s)/2:])
	put(&r, s[:cap(s)]...)
	var buffer [8]byte
	r.text(string(rune(copy(buffer[small(r.x, 8):], "hello") + 'a')))
	put(&r, append(buffer[:1], "xy"...)...)
}

const greeting = "héllo, 世界\xff\xe4\xb8😀\xed\xa0\x80\xc0\x80\xf8\x88\x80\x80"

var words = []string{"", "a", "ab", "abc", "b", greeting}

type name string

//ptx:kernel
func Strings(in, out []int64) {
	r := begin(in, out)
	a, b := words[small(r.x, len(words))], words[small(r.y, len(words))]
	r.bools(a == b, a != b, a < b, a <= b, a > b, a >= b, name(a) == "ab")
	r.text(min(a, b))
	r.text(max(a, b, "aa"))
	tail := greeting[small(r.x, len(greeting)):]
	for i, c := range tail {
		put(&r, rune(i), c)
	}
	count := 0
	for range tail {
		count++
	}
	put(&r, count, utf8.RuneCountInString(tail))
	switch a {
	case "", "b":
		put(&r, 1)
	case "abc":
		put(&r, 2)
	}
	r.text(string(rune(r.x)))
	r.text(string(rune(small(r.y, 0x11000))))
	bytes, runes := []byte("abc"), []rune("añ世")
	bytes[2] += byte(r.x & 1)
	r.bools(string(bytes) == b, string(bytes[:2]) < a)
	put(&r, runes[small(r.x, 3)])
	r.text(unsafe.String(unsafe.StringData(greeting), small(r.y, 5)))
}

var (
	squares = func() (t [300]uint32) {
		for i := range t {
			t[i] = uint32(i * i)
		}
		return t
	}()
	crc           [256]uint32
	first, second = split(late)
	late          = len(words) * 100
	primes        = sieve(50)
	chain         = &link{1, &link{2, &link{value: 3}}}
	middle        = &squares[150]
	steps         = [...]func(int64) int64{double, adder(late), shapes.Point{X: 4}.Plus}
	figures       = []shapes.Shape{shapes.Square(3), &shapes.Point{X: 2, Y: 5}, nil}
)

type link struct {
	value int
	next  *link
}

func init() {
	chain.next.next.next = &link{value: 4}
	for i := range crc {
		c := uint32(i)
		for range 8 {
			c = c>>1 ^ 0xedb88320&-(c&1)
		}
		crc[i] = c
	}
}

func split(n int) (int, int) { return n / 7, n % 7 }

func sieve(n int) (found []int) {
	composite := make([]bool, n)
	for i := 2; i < n; i++ {
		if !composite[i] {
			found = append(found, i)
		}
		for j := i * i; j < n; j += i {
			composite[j] = true
		}
	}
	return found
}

//ptx:kernel
func Tables(in, out []int64) {
	r := begin(in, out)
	put(&r, squares[small(r.x, 300)], crc[uint8(r.y)], *middle)
	at := chain
	for range small(r.x, 4) {
		at = at.next
	}
	put(&r, first, second, len(primes), primes[small(r.x, len(primes))], at.value, shapes.Origin.X)
	put(&r, steps[small(r.y, 3)](r.x))
	if figure := figures[small(r.x, 3)]; figure != nil {
		put(&r, figure.Area())
	}
	for i, v := range crc {
		if v&63 == uint32(r.x&63) {
			put(&r, i)
		}
	}
}

// measure evaluates none of its operands.
func measure[T any](r *record, none []T) {
	var p *struct {
		tag int8
		box[T]
		last int16
	}
	put(r, unsafe.Sizeof(none[0]), unsafe.Alignof(*p), unsafe.Offsetof(p.input), unsafe.Offsetof(p.box.input), unsafe.Offsetof(p.last))
}

//ptx:kernel
func Unsafe(in, out []int64) {
	r := begin(in, out)
	v := struct {
		a uint8
		f func()
		b [4]uint16
		s string
		i any
	}{b: [4]uint16{1, 2, 3, uint16(r.x)}}
	put(&r, unsafe.Sizeof(v), unsafe.Offsetof(v.i), unsafe.Alignof(v.b))
	measure[int32](&r, nil)
	measure[[1 << 20]int](&r, nil)
	p := unsafe.Pointer(&v.b)
	put(&r, *(*uint16)(unsafe.Add(p, 2*small(r.y, 4))), *(*uint16)(unsafe.Pointer(uintptr(p) + 6)))
	put(&r, uintptr(p)-uintptr(unsafe.Pointer(&v)), uintptr(*(*uint64)(p)))
	put(&r, unsafe.Slice((*int8)(unsafe.Pointer(&r.y)), 8)...)
}

//ptx:kernel
func StandardLibrary(in, out []int64) {
	r := begin(in, out)
	var buffer [16]byte
	binary.LittleEndian.PutUint64(buffer[:], uint64(r.x))
	binary.BigEndian.PutUint64(buffer[8:], uint64(r.y))
	s := buffer[:]
	slices.Reverse(s[:5])
	put(&r, binary.BigEndian.Uint32(s[3:]), uint32(slices.Max(s)), uint32(slices.Index(s, 0)))
	slices.Sort(s)
	put(&r, s...)
	at, found := slices.BinarySearch(s, 128)
	put(&r, at, sort.Search(len(s), func(i int) bool { return s[i] > 9 }))
	r.bools(found, slices.Contains(s, 255), slices.Equal(s[:2], s[2:4]))
	for i, v := range slices.Backward(s[:3]) {
		put(&r, i+int(v))
	}
}
