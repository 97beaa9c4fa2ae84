package texture

import (
	"math"

	"github.com/ptxtool/ptxtool/exec"
)

// Positions between texels, and the weights that follow from them, have 8 bits.
const (
	weightBits = 8
	weightOne  = 1 << weightBits
)

// outside is the index of a texel of the border.
const outside = -1

// footprint is the texels that a lookup reads: one, or two along each axis.
type footprint struct {
	index    [3][2]int
	fraction [3]int // how far the place is from the first towards the second
	plane    int    // of the layer and face
	blends   bool
}

// texel returns the offset of a corner in Texels, or outside. Bit n of corner chooses along axis n.
func (f *footprint) texel(t *Texture, corner int) int {
	x, y, z := f.index[0][corner&1], f.index[1][corner>>1&1], f.index[2][corner>>2]
	if min(x, y, z) == outside {
		return outside
	}
	return t.rowOffset(y, f.plane+z) + x*t.TexelBytes()
}

// locate takes the operands: perhaps a layer, coordinates, perhaps offsets.
func (l *lookup) locate(t *Texture, src [][]uint64) (f footprint) {
	if l.layered {
		layer := uint32(src[0][0])
		if l.integers && layer >= uint32(t.Layers) {
			f.index[2][0] = outside
		}
		f.plane, src = int(min(layer, uint32(t.Layers-1))), src[1:]
	}
	var at [3]float64
	var offsets [3]int
	for axis := range l.axes {
		if bits := uint32(src[axis][0]); l.integers {
			at[axis] = float64(int32(bits))
		} else {
			at[axis] = coordinate(bits)
		}
		if len(src) > l.axes {
			offsets[axis] = int(int8(src[l.axes+axis][0]) << 4 >> 4)
		}
	}
	axes, normalized := l.axes, t.Normalized && !l.integers
	if l.cube {
		var face int
		face, at = project(at)
		f.plane, axes, normalized = 6*f.plane+face, 2, true
	}
	f.blends = l.gathers >= 0 || t.Linear && !l.integers
	if axes == 1 && !l.layered && !t.Flat {
		axes = 2 // hardware reads a row as an image of one row, at y = 0
	}
	for axis, extent := range t.extents() {
		if axis >= axes {
			break
		}
		position := at[axis]
		if normalized {
			position = t.scale(position, extent)
		}
		mode := t.Sampler.Address[axis]
		if l.integers {
			mode = exec.AddressBorder
		}
		f.place(axis, position+float64(offsets[axis]), extent, mode)
	}
	return f
}

// coordinate takes NaN and subnormals as zero, and keeps what is far outside small enough to be exact.
func coordinate(bits uint32) float64 {
	const far = 1 << 30
	x := float64(math.Float32frombits(bits))
	if math.IsNaN(x) || math.Abs(x) < 0x1p-126 {
		return 0
	}
	return max(min(x, far), -far)
}

// scale turns a normalized coordinate into texels. Hardware first cuts it to a
// fixed number of bits, more for larger images.
func (t *Texture) scale(x float64, extent int) float64 {
	one := float64(1 << 21)
	switch longest := max(t.Width, t.Height, t.Depth); {
	case longest > 1<<16:
		one *= 4
	case longest > 1<<13:
		one *= 2
	}
	if math.Abs(x) > 4 { // whole periods change nothing
		x = math.Mod(x, 2) + math.Copysign(4, x)
	}
	return math.Floor(x*one) / one * float64(extent)
}

// project returns the face of a cube that a direction points at, and where on it, from 0 to 1.
func project(direction [3]float64) (face int, at [3]float64) {
	x, y, z := direction[0], direction[1], direction[2]
	major, s, t := x, -z*sign(x), -y
	switch {
	case math.Abs(z) >= max(math.Abs(x), math.Abs(y)):
		face, major, s = 4, z, x*sign(z)
	case math.Abs(y) >= math.Abs(x):
		face, major, s, t = 2, y, x, z*sign(y)
	}
	if major == 0 {
		return face, [3]float64{0.5, 0.5}
	}
	if major < 0 {
		face++
	}
	return face, [3]float64{(s/math.Abs(major) + 1) / 2, (t/math.Abs(major) + 1) / 2}
}

func sign(x float64) float64 { return math.Copysign(1, x) }

// place sets the texels along one axis, for a position in texels.
func (f *footprint) place(axis int, position float64, extent int, mode exec.AddressMode) {
	if !f.blends {
		f.index[axis][0] = address(int64(math.Floor(position)), extent, mode)
		return
	}
	fixed := int64(math.Floor(position*weightOne+0.5)) - weightOne/2
	first := fixed >> weightBits
	f.index[axis] = [2]int{address(first, extent, mode), address(first+1, extent, mode)}
	if mode != exec.AddressClamp || f.index[axis][0] != f.index[axis][1] {
		f.fraction[axis] = int(fixed & (weightOne - 1))
	}
}

func address(index int64, extent int, mode exec.AddressMode) int {
	n := int64(extent)
	switch {
	case index >= 0 && index < n:
		return int(index)
	case mode == exec.AddressWrap:
		return int((index%n + n) % n)
	case mode == exec.AddressMirror:
		index = (index%(2*n) + 2*n) % (2 * n)
		return int(min(index, 2*n-1-index))
	case mode == exec.AddressBorder:
		return outside
	}
	return int(max(min(index, n-1), 0))
}

// weights returns that of each corner. They are rounded one axis at a time, z first, and add up to weightOne.
func (f *footprint) weights() (w [8]int64) {
	const half = weightOne / 2
	x, y, z := int64(f.fraction[0]), int64(f.fraction[1]), int64(f.fraction[2])
	for plane, share := range [2]int64{weightOne - z, z} {
		right := (share*x + half) >> weightBits
		left := share - right
		lowerLeft, lowerRight := (left*y+half-1)>>weightBits, (right*y+half)>>weightBits
		copy(w[4*plane:], []int64{left - lowerLeft, right - lowerRight, lowerLeft, lowerRight})
	}
	return w
}

// reaches reports whether a corner takes part in a blend, even if its weight is rounded to zero.
func (f *footprint) reaches(corner int) bool {
	for axis, fraction := range f.fraction {
		if fraction == 0 && corner>>axis&1 != 0 {
			return false
		}
	}
	return true
}
