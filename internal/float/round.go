package float

import (
	"math"
	"math/bits"
)

// Mode is a direction of rounding.
type Mode uint8

// The modes, with the modifiers that name them.
const (
	Nearest     Mode = iota // .rn, .rni: ties go to even
	TowardZero              // .rz, .rzi
	Down                    // .rm, .rmi
	Up                      // .rp, .rpi
	NearestAway             // .rna: ties go away from zero
)

// Integral rounds x to a whole number.
func (m Mode) Integral(x float64) float64 {
	switch m {
	case TowardZero:
		return math.Trunc(x)
	case Down:
		return math.Floor(x)
	case Up:
		return math.Ceil(x)
	case NearestAway:
		return math.Round(x)
	}
	return math.RoundToEven(x)
}

// grows reports whether the magnitude kept must grow by one, given the bits
// that were dropped from it, aligned to the left.
func (m Mode) grows(negative bool, kept, dropped uint64) bool {
	const half = 1 << 63
	switch m {
	case Nearest:
		return dropped|kept&1 > half
	case NearestAway:
		return dropped >= half
	case Down:
		return negative && dropped != 0
	case Up:
		return !negative && dropped != 0
	}
	return false
}

// Round returns x in format f. A format without infinity saturates.
func (f Format) Round(x float64, mode Mode) uint64 {
	// Most results are normal and not in the top binade, and need only their
	// low bits dropped. With the exponent rebiased, a carry runs into it.
	encoded, drop := math.Float64bits(x), (52-f.fraction)&63
	rebiased := F64.Abs(encoded) - uint64(1023-f.bias())<<52
	if kept := rebiased >> drop; kept-f.MinNormal() < f.Sign()-3*f.MinNormal() {
		if mode.grows(x < 0, kept, rebiased<<1<<((63-drop)&63)) {
			kept++
		}
		return -(encoded>>63)&f.Sign() | kept
	}
	switch {
	case math.IsNaN(x):
		return f.NaN()
	case math.IsInf(x, 0):
		return f.signed(x < 0, f.Inf())
	}
	significand, exponent := split(x)
	return f.Scaled(math.Signbit(x), significand, exponent, mode)
}

// Scaled returns ±significand × 2^exponent in format f. With an exponent of
// zero, it converts an integer.
func (f Format) Scaled(negative bool, significand uint64, exponent int, mode Mode) uint64 {
	if significand == 0 {
		return f.signed(negative, 0)
	}
	lead := bits.LeadingZeros64(significand)
	biased := exponent + 63 - lead + f.bias()
	drop := 63 - int(f.fraction)
	if biased < 1 {
		drop, biased = drop+1-biased, 1
	}
	parts := uint128{hi: significand << lead}.shiftRightSticky(drop)
	kept := parts.hi
	if mode.grows(negative, kept, parts.lo) {
		kept++
	}
	// The leading bit of kept, and any carry out of it, add to the exponent.
	magnitude := uint64(biased-1)<<f.fraction + kept
	if biased >= 1<<f.exponent || magnitude > f.Max() {
		magnitude = f.Max()
		if mode.grows(negative, 0, math.MaxUint64) {
			magnitude = f.Inf()
		}
	}
	return f.signed(negative, magnitude)
}

func (f Format) signed(negative bool, magnitude uint64) uint64 {
	if negative {
		return f.Sign() | magnitude
	}
	return magnitude
}

// split returns the magnitude of a finite x as significand × 2^exponent.
func split(x float64) (significand uint64, exponent int) {
	encoded := math.Float64bits(x)
	significand, biased := encoded&(1<<52-1), int(encoded>>52&0x7ff)
	if biased == 0 {
		return significand, -1074
	}
	return significand | 1<<52, biased - 1075
}
