package language

import (
	"math/bits"

	"github.com/ptxtool/ptxtool/codegen/gokernel/testdata/language/geometry"
	"github.com/ptxtool/ptxtool/codegen/gpu"
)

// Panics panics in the way that which chooses, at the line that says so, and with that message.
//
//ptx:kernel
func Panics(which, zero int, out []int64) {
	var (
		array   [4]int64
		none    *[4]int64
		nothing *geometry.Point
		shape   geometry.Shape
		step    func(int64) int64
	)
	if zero != 0 {
		none, nothing, shape, step = &array, &geometry.Point{}, geometry.Square(1), double
	}
	switch which {
	case 0:
		out[len(out)+zero] = 1 // panic: index out of range
	case 1:
		out[0] = array[int8(zero-1)] // panic: index out of range
	case 2:
		out[0] = int64("abc"[3+zero]) // panic: index out of range
	case 3:
		_ = out[zero+1 : zero] // panic: slice bounds out of range
	case 4:
		_ = array[: 1 : 5+zero] // panic: slice bounds out of range
	case 5:
		_ = "abc"[:4+zero] // panic: slice bounds out of range
	case 6:
		out[0] = int64(7 % uint8(zero)) // panic: integer divide by zero
	case 7:
		out[0] = 1 << (zero - 1) // panic: negative shift amount
	case 8:
		nothing.Y = 1 // panic: nil pointer dereference
	case 9:
		_ = *nothing // panic: nil pointer dereference
	case 10:
		out[0] = nothing.Plus(1) // panic: nil pointer dereference
	case 11:
		shape.Area() // panic: nil pointer dereference
	case 12:
		step(1) // panic: nil pointer dereference
	case 13:
		_ = shape.(geometry.Square) // panic: interface conversion
	case 14:
		_ = [5]int64(array[zero:]) // panic: convert
	case 15:
		panic("gave up") // panic: gave up
	case 16:
		bits.Div64(2, 0, uint64(zero+1)) // panic: integer overflow
	case 17:
		gpu.NewView2(array[:], 2, 2).At(0, 2+zero) // panic: index out of range
	case 18:
		_ = any(out) == any(array[:]) // panic: comparing uncomparable type
	case 19:
		_ = make([]int8, 5+zero, 4) // panic: out of range
	case 20:
		for range func(yield func() bool) { yield(); yield() } { // panic: range
			break
		}
	case 21:
		for _, v := range none { // panic: nil pointer dereference
			out[0] = v
		}
	case 22:
		_ = promoted{nothing}.X // panic: nil pointer dereference
	case 23:
		area := shape.Area // panic: nil pointer dereference
		out[0] = int64(area())
	case 24:
		out[0] = out[1] +
			out[2+zero] + // panic: index out of range
			out[0]
	case 25:
		for i := range gpu.Range(1) {
			out[i+2] = 1 // panic: index out of range
		}
	case 26:
		defer func() {
			out[0] /= int64(zero) // panic: integer divide by zero
		}()
	case 27:
		point := geometry.Point{
			X: 1,
			Y: nothing.Y, // panic: nil pointer dereference
		}
		out[0] = int64(point.X)
	case 28:
		*none = array // panic: nil pointer dereference
		out[0] = 1
	case 29:
		for _, out[zero+2] = range array { // panic: index out of range
			out[0]++
		}
	case 30:
		switch out[0] {
		case 1:
		case out[zero-1]: // panic: index out of range
		}
	case 31:
		plus := nothing.Plus // panic: nil pointer dereference
		out[0] = plus(1)
	case 32:
		for i := range *none {
			out[i] = 1 // panic: index out of range
		}
	}
}
