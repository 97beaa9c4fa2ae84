package language

import (
	"errors"
	"iter"

	"github.com/ptxtool/ptxtool/codegen/gokernel/testdata/language/geometry"
)

func double(x int64) int64 { return 2 * x }

func adder(n int) func(int64) int64 { return func(x int64) int64 { return x + int64(n) } }

func counter() (next func() int, reset func()) {
	n := 0
	return func() int { n++; return n }, func() { n = 0 }
}

func compose[T any](f, g func(T) T) func(T) T { return func(x T) T { return g(f(x)) } }

func newPoint(x int) *geometry.Point { return &geometry.Point{X: x, Y: 2} }

//ptx:kernel
func Closures(in, out []int64) {
	r := begin(in, out)
	a, reset := counter()
	b, _ := counter()
	put(&r, a(), a(), b())
	reset()
	put(&r, a(), b())
	put(&r, compose(compose(double, adder(3)), adder(int(r.y)))(r.x))
	curried := [...]func(int) func(int64) int64{adder, func(n int) func(int64) int64 { return compose(adder(n), double) }}
	put(&r, curried[r.x&1](5)(r.y))

	// Each turn of a loop has its own variables.
	var kept [4]func() int
	for i := 0; i < len(kept); i++ {
		square := i * i
		kept[i] = func() int { square++; return i*100 + square }
	}
	put(&r, kept[small(r.x, 4)](), kept[small(r.y, 4)](), kept[3]())
	var points [3]*geometry.Point
	for i := range points {
		points[i] = newPoint(i)
	}
	put(&r, points[small(r.x, 3)].Area())

	// These do not outlive their turn, so any number of turns is fine.
	total := 0
	for i := 0; i < small(r.x, 2000); i++ {
		p := newPoint(i)
		func() { total += p.Area(); i += total & 1 }()
	}
	var factorial func(int) int
	factorial = func(n int) int {
		if n == 0 {
			return total
		}
		return n * factorial(n-1)
	}
	put(&r, total, factorial(small(r.y, 6)))
}

func count(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); i++ {
		}
	}
}

func filter[T any](seq iter.Seq[T], keep func(T) bool) iter.Seq[T] {
	return func(yield func(T) bool) {
		for v := range seq {
			if keep(v) && !yield(v) {
				return
			}
		}
	}
}

type tree struct {
	left, right *tree
	value       int
}

func (t *tree) walk(yield func(int) bool) bool {
	return t == nil || t.left.walk(yield) && yield(t.value) && t.right.walk(yield)
}

func (t *tree) all(yield func(int) bool) { t.walk(yield) }

func firstPair(n, sum int) (int, int) {
	for i := range count(n) {
		for j := range count(i) {
			if i+j == sum {
				return i, j
			}
		}
	}
	return -1, -1
}

//ptx:kernel
func Iterators(in, out []int64) {
	r := begin(in, out)
	odd := filter(count(small(r.x, 20)), func(i int) bool { return i&1 == 1 })
outer:
	for i := range filter(odd, func(i int) bool { return i%3 != 0 }) {
		for j := range odd {
			switch {
			case j > i:
				continue outer
			case i*j == small(r.y, 50):
				goto done
			case j > 11:
				break outer
			}
			put(&r, i*j)
		}
	}
	put(&r, -1)
done:
	i, j := firstPair(6, small(r.y, 12))
	put(&r, i, j)
	root := &tree{&tree{nil, &tree{value: 2}, 1}, &tree{value: 4}, 3}
	for v := range root.all {
		if put(&r, v); v == small(r.x, 5) {
			break
		}
	}
}

type scaled struct {
	geometry.Shape
	by int
}

func (s scaled) Area() int { return s.by * s.Shape.Area() }

type promoted struct{ *geometry.Point }

type code int

func (c code) Error() string { return "failed" }

var errOdd = errors.New("odd")

func validate(x int64) error {
	switch x & 3 {
	case 1:
		return errOdd
	case 2:
		return code(x & 15)
	}
	return nil
}

func describe(v any) int {
	switch v := v.(type) {
	case nil:
		return -1
	case int8, bool:
		return 1
	case string:
		return len(v)
	case float64:
		return int(v)
	case [2]int64:
		return int(v[1])
	case geometry.Shape:
		return v.Area()
	case func(int64) int64:
		return int(v(4))
	}
	return 0
}

func areaOf[S geometry.Shape](s S) int { return s.Area() }

//ptx:kernel
func Interfaces(in, out []int64) {
	r := begin(in, out)
	point := geometry.Point{X: small(r.x, 9), Y: 3}
	list := [...]geometry.Shape{geometry.Square(small(r.y, 3)), &point, scaled{scaled{&point, 2}, 3}, promoted{&point}, geometry.Square(1)}
	point.Y++
	a, b := list[small(r.x, 5)], list[small(r.y, 5)]
	area := a.Area
	put(&r, area(), geometry.Shape.Area(b), areaOf(a), areaOf(geometry.Square(5)))
	square, ok := a.(geometry.Square)
	_, plus := b.(interface{ Plus(int64) int64 })
	r.bools(ok, plus, a == list[0], a == list[1], b == geometry.Square(1), a == b)
	put(&r, square)
	for _, v := range []any{nil, int8(r.x), true, "four", 2.5, [2]int64{1, r.y}, a, double, struct{}{}, words[small(r.x, 4)]} {
		put(&r, describe(v))
	}
	err := validate(r.x)
	if r.bools(err == nil, err == errOdd, err == code(6)); err != nil {
		r.text(err.Error())
	}
}

func deferring(r *record, n int) (result int) {
	defer put(r, n)
	if n&1 == 1 {
		defer func() { result *= 3 }()
	}
	if n&2 == 2 {
		return 5
	}
	n += 100
	defer func(k int) { result += k + n }(n)
	var shape geometry.Shape = geometry.Square(2)
	defer shape.Area()
	n++
	return n
}

//ptx:kernel
func Defer(in, out []int64) {
	r := begin(in, out)
	defer r.bools(true, r.x > 0)
	for n := range small(r.x, 5) {
		put(&r, deferring(&r, n))
	}
}

type frame struct {
	parent *frame
	depth  int
}

func descend(parent *frame, n int) (sum int) {
	if own := (frame{parent, n}); n > 0 {
		return descend(&own, n-1)
	}
	for ; parent != nil; parent = parent.parent {
		sum = sum*10 + parent.depth
	}
	return sum
}

func quicksort(s []int64) {
	if len(s) < 2 {
		return
	}
	at := 0
	for i, v := range s[:len(s)-1] {
		if v < s[len(s)-1] {
			s[i], s[at] = s[at], v
			at++
		}
	}
	s[at], s[len(s)-1] = s[len(s)-1], s[at]
	quicksort(s[:at])
	quicksort(s[at+1:])
}

func power(b big, n int) (big, bool, int8) {
	if n == 0 {
		return b, true, -1
	}
	b, even, narrow := power(b, n-1)
	b.cells[1] *= 3
	return b, !even, narrow * 5
}

//ptx:kernel
func Recursion(in, out []int64) {
	r := begin(in, out)
	put(&r, descend(nil, small(r.x, 6)))
	s := []int64{r.x, 5, r.y, -r.x, 0, r.x ^ r.y}
	quicksort(s)
	put(&r, s...)
	b, even, narrow := power(filled(r.x), small(r.y, 3))
	put(&r, b.cells[1], int16(narrow))
	r.bools(even)
}
