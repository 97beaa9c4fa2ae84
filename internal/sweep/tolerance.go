package sweep

import (
	"math"

	"github.com/ptxtool/ptxtool/internal/float"
)

// Approximate instructions need only agree within the manual's bounds (9.7.3
// and 9.7.4), except on zeros, infinities and NaNs.

func (c *trial) isApproximate() bool { return c.Has(".approx") || c.Has(".full") }

// isSpecial reports whether the result of the lane at a bit offset must be exact.
func (c *trial) isSpecial(sources []uint64, at int) bool {
	format, _ := float.Of(c.Types[0])
	for _, source := range sources {
		if source >>= at; c.Has(".ftz") {
			source = format.Flush(source)
		}
		if magnitude := format.Abs(source); magnitude == 0 || magnitude > format.Max() {
			return true
		}
	}
	return false
}

// near reports whether two results of an approximate instruction are both right.
func (c *trial) near(sources []uint64, want, got uint64) bool {
	format, _ := float.Of(c.Types[0])
	for at := 0; at < c.Types[0].Bits(); at += format.Bits() {
		x, y := want>>at&lowBits(format.Bits()), got>>at&lowBits(format.Bits())
		if x == y {
			continue
		}
		if c.isSpecial(sources, at) || format.IsNaN(x) || format.IsNaN(y) {
			return false
		}
		units, absolute := c.bound(format, format.Value(sources[0]>>at))
		if max(x, y)-min(x, y) > units && math.Abs(format.Value(x)-format.Value(y)) > absolute {
			return false
		}
	}
	return true
}

// bound returns how far apart two results may be, in units in the last place or
// else absolutely. It allows for half a unit of rounding in the more exact one.
func (c *trial) bound(format float.Format, argument float64) (units uint64, absolute float64) {
	switch {
	case c.Opcode == "sin" || c.Opcode == "cos":
		switch turns := math.Abs(argument) / (2 * math.Pi); {
		case turns <= 1:
			return 0, math.Exp2(-20.5) + 0x1p-25
		case turns <= 50:
			return 0, math.Exp2(-14.7)
		}
		return 0, 2
	case c.Opcode == "lg2":
		return 4, 0x1p-22
	case c.Opcode == "tanh" && format == float.F32:
		return 1 << (24 - 11), 0
	case c.Opcode == "tanh":
		return 1, math.Ldexp(1, -format.FractionBits()-1)
	case format == float.F64 && c.Has(".ftz"): // only the upper word is computed
		return 1 << 32, 0
	case c.Has(".ftz"): // one side may be flushed
		return 2, format.Value(format.MinNormal())
	}
	return 2, 0
}
