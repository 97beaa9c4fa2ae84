package opt

import (
	"math"
	"math/bits"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// facts are what is known of an integer, a predicate or a pointer, taken as sign-extended to 64 bits.
type facts struct {
	lo, hi int64
	zeros  uint64 // bits that are not set
}

func anything(t ssa.Type) facts {
	if t < ssa.Pred || t > ssa.I64 {
		t = ssa.I64
	}
	least := int64(-1) << (t.Bits() - 1)
	return facts{lo: least, hi: ^least}
}

func exactly(n int64) facts { return facts{n, n, ^uint64(n)} }

// lowBits returns a mask of n bits, for any n from 0 up.
func lowBits(n int) uint64 { return 1<<n - 1 }

func (a facts) nonNegative() bool { return a.lo >= 0 }

// trailingZeros returns how many of the lowest bits are known to be zero.
func (a facts) trailingZeros() int { return bits.TrailingZeros64(^a.zeros) }

// fits reports whether the value can be truncated to t and extended again.
func (a facts) fits(t ssa.Type, signed bool) bool {
	if signed {
		return a.lo >= anything(t).lo && a.hi <= anything(t).hi
	}
	return a.lo >= 0 && uint64(a.hi) <= lowBits(t.Bits())
}

func (a facts) union(b facts) facts {
	return facts{min(a.lo, b.lo), max(a.hi, b.hi), a.zeros & b.zeros}
}

// tightened lets the range and the bits inform each other.
func (a facts) tightened() facts {
	if int64(a.zeros) < 0 {
		a.lo, a.hi = max(a.lo, 0), min(a.hi, int64(^a.zeros))
	}
	if a.hi = max(a.lo, a.hi); a.lo >= 0 {
		a.zeros |= ^lowBits(bits.Len64(uint64(a.hi)))
	}
	return a
}

// unsigned returns the facts of a value of type t once it is zero-extended. It does not apply to I64.
func (a facts) unsigned(t ssa.Type) facts {
	mask := lowBits(t.Bits())
	switch {
	case a.lo >= 0:
		return a
	case a.hi < 0:
		return facts{a.lo & int64(mask), a.hi & int64(mask), a.zeros | ^mask}
	}
	return facts{0, int64(mask), a.zeros | ^mask}
}

// truncated returns the facts of the low bits, as a value of type t.
func (a facts) truncated(t ssa.Type) facts {
	unused := 64 - t.Bits()
	if !a.fits(t, true) {
		a.lo, a.hi = anything(t).lo, anything(t).hi
	}
	a.zeros = uint64(int64(a.zeros) << unused >> unused)
	return a
}

func addSaturating(x, y int64) (sum int64, exact bool) {
	if sum = x + y; (sum^x)&(sum^y) < 0 {
		return x>>63 ^ math.MaxInt64, false
	}
	return sum, true
}

func mulSaturating(x, y int64) (product int64, exact bool) {
	high, low := bits.Mul64(uint64(x), uint64(y))
	if int64(high)-(x>>63&y)-(y>>63&x) != int64(low)>>63 {
		return (x^y)>>63 ^ math.MaxInt64, false
	}
	return int64(low), true
}

// sum and product return the range of the true result, and false if that had to be cut to 64 bits.
func (a facts) sum(b facts) (facts, bool) {
	lo, loExact := addSaturating(a.lo, b.lo)
	hi, hiExact := addSaturating(a.hi, b.hi)
	return facts{lo, hi, lowBits(min(a.trailingZeros(), b.trailingZeros()))}, loExact && hiExact
}

func (a facts) product(b facts) (facts, bool) {
	r, exact := facts{math.MaxInt64, math.MinInt64, lowBits(a.trailingZeros() + b.trailingZeros())}, true
	for _, pair := range [...][2]int64{{a.lo, b.lo}, {a.lo, b.hi}, {a.hi, b.lo}, {a.hi, b.hi}} {
		p, ok := mulSaturating(pair[0], pair[1])
		r.lo, r.hi, exact = min(r.lo, p), max(r.hi, p), exact && ok
	}
	return r, exact
}

func (a facts) difference(b facts) (facts, bool) {
	if b.lo == math.MinInt64 {
		r := anything(ssa.I64)
		r.zeros = lowBits(min(a.trailingZeros(), b.trailingZeros()))
		return r, false
	}
	return a.sum(facts{-b.hi, -b.lo, b.zeros})
}

// derive returns what follows of v from its arguments. It adds to v the promises that they prove.
func (s *Simplifier) derive(v *ssa.Value) facts {
	r := anything(v.Type)
	switch {
	case v.Type.IsPtr():
		r.zeros = s.alignmentOf(v)
		return r
	case v.Type < ssa.Pred || v.Type > ssa.I64:
		return r
	case v.Op.IsIntArithmetic():
		r = s.deriveArithmetic(v)
	case v.Op == ssa.Special:
		r = specialRange(ssa.Register(v.Int), s.Func)
	case v.Op == ssa.Select:
		r = s.factsOf(v.Args[1]).union(s.factsOf(v.Args[2]))
	case v.Op >= ssa.Trunc && v.Op <= ssa.High || v.Op == ssa.SMulWide || v.Op == ssa.UMulWide:
		r = s.deriveConversion(v)
	}
	if v.Has(ssa.NonNegative) {
		r.lo = max(r.lo, 0)
	}
	return r.tightened()
}

func (s *Simplifier) alignmentOf(p *ssa.Value) (zeros uint64) {
	switch p.Op {
	case ssa.Arg, ssa.Alloca, ssa.DynAlloca, ssa.ParamAddr:
		return uint64(max(p.Align, 1) - 1)
	case ssa.PtrAdd:
		return lowBits(min(s.factsOf(p.Args[0]).trailingZeros(), s.factsOf(p.Args[1]).trailingZeros()))
	case ssa.Select:
		return s.factsOf(p.Args[1]).zeros & s.factsOf(p.Args[2]).zeros
	case ssa.SpaceCast, ssa.Bitcast:
		const windowAlignment = 8 // bits
		return lowBits(min(s.factsOf(p.Args[0]).trailingZeros(), windowAlignment))
	}
	return 0
}

// specialRange gives the limits of manual 10, or those of the kernel's own directives.
func specialRange(r ssa.Register, f *ssa.Func) facts {
	if r == ssa.LaneID {
		return facts{lo: 0, hi: 31}
	}
	axis, most := int(r%3), [...]int64{1024, 1024, 64, math.MaxInt32, 65535, 65535}[r/6*3+r%3]
	least := int64(1)
	if bound := f.Launch.MaxThreads; r < ssa.BlockX && f.Launch.Threads != [3]int{} {
		least = int64(max(f.Launch.Threads[axis], 1))
		most = least
	} else if r < ssa.BlockX && bound != [3]int{} {
		most = min(most, int64(max(bound[0], 1)*max(bound[1], 1)*max(bound[2], 1))) // only the product is enforced
	}
	if isIndex := r/3%2 == 0; isIndex {
		return facts{lo: 0, hi: most - 1}
	}
	return facts{lo: least, hi: most}
}

func (s *Simplifier) deriveConversion(v *ssa.Value) facts {
	x := v.Args[0]
	a := s.factsOf(x)
	switch {
	case x.Type.IsFloat():
	case v.Op == ssa.Bitcast:
		return facts{anything(v.Type).lo, anything(v.Type).hi, lowBits(min(a.trailingZeros(), 8))}
	case v.Op == ssa.SExt:
		return a
	case v.Op == ssa.ZExt:
		if v.Has(ssa.NonNegative) {
			a.lo, a.hi = max(a.lo, 0), max(a.hi, 0)
		} else if a.nonNegative() {
			v.Flags |= ssa.NonNegative
		}
		return a.unsigned(x.Type)
	case v.Op == ssa.Trunc:
		return a.truncated(v.Type)
	case v.Op == ssa.High:
		n := v.Type.Bits()
		return facts{a.lo >> n, a.hi >> n, uint64(int64(a.zeros) >> n)}
	case v.Op == ssa.SMulWide:
		r, _ := a.product(s.factsOf(v.Args[1]))
		return r.truncated(v.Type)
	case v.Op == ssa.UMulWide:
		if r, exact := a.unsigned(x.Type).product(s.factsOf(v.Args[1]).unsigned(x.Type)); exact {
			return r.truncated(v.Type)
		}
	}
	return anything(v.Type)
}

// wrapping returns the facts of an operation whose true result has the facts r.
func wrapping(v *ssa.Value, r facts, exact, argsNonNegative bool) facts {
	all := anything(v.Type)
	if exact && r.fits(v.Type, true) {
		v.Flags |= ssa.NoSignedWrap
	}
	if exact && argsNonNegative && r.fits(v.Type, false) {
		v.Flags |= ssa.NoUnsignedWrap
	}
	if v.Has(ssa.NoSignedWrap) {
		r.lo, r.hi = min(max(r.lo, all.lo), all.hi), max(min(r.hi, all.hi), all.lo)
	} else {
		r.lo, r.hi = all.lo, all.hi
	}
	return r.truncated(v.Type)
}

func (s *Simplifier) deriveArithmetic(v *ssa.Value) facts {
	r, width := anything(v.Type), v.Type.Bits()
	a, b := s.factsOf(v.Args[0]), s.factsOf(v.Args[len(v.Args)-1])
	both := a.nonNegative() && b.nonNegative()
	if both && (v.Op == ssa.UDiv || v.Op == ssa.URem) {
		v.Flags |= ssa.NonNegative
	}
	switch v.Op {
	case ssa.Add:
		r, exact := a.sum(b)
		return wrapping(v, r, exact, both)
	case ssa.Sub:
		r, exact := a.difference(b)
		if both && s.outcomes(v.Args[0], v.Args[1], false)&ssa.Lt == 0 {
			r.lo = max(r.lo, 0)
		}
		return wrapping(v, r, exact, both)
	case ssa.Mul:
		r, exact := a.product(b)
		return wrapping(v, r, exact, both)
	case ssa.Shl, ssa.LShr, ssa.AShr:
		return deriveShift(v, a, b)
	case ssa.And:
		r.zeros = a.zeros | b.zeros
		for _, x := range [...]facts{a, b} {
			if x.nonNegative() {
				r.hi = min(r.hi, x.hi)
			}
		}
	case ssa.Or, ssa.Xor:
		if r.zeros = a.zeros & b.zeros; v.Op == ssa.Or && ^a.zeros&^b.zeros == 0 {
			v.Flags |= ssa.Disjoint
		}
		if hi, exact := addSaturating(a.hi, b.hi); both && exact {
			r.hi = min(r.hi, hi)
		}
	case ssa.UDiv, ssa.SDiv:
		if both && b.lo > 0 {
			return facts{lo: a.lo / b.hi, hi: a.hi / b.lo}
		} else if b.lo > 0 && v.Op == ssa.SDiv {
			return facts{lo: min(a.lo/b.lo, 0), hi: max(a.hi/b.lo, 0)}
		} else if b.lo > 1 {
			return facts{lo: 0, hi: int64(lowBits(width) / uint64(b.lo))}
		}
	case ssa.URem:
		if b.lo > 0 {
			return facts{lo: 0, hi: b.hi - 1}
		}
	case ssa.SRem:
		if b.lo > 0 {
			return facts{lo: 1 - b.hi, hi: b.hi - 1}
		}
	case ssa.SMin:
		return facts{min(a.lo, b.lo), min(a.hi, b.hi), a.zeros & b.zeros}
	case ssa.SMax:
		return facts{max(a.lo, b.lo), max(a.hi, b.hi), a.zeros & b.zeros}
	case ssa.UMin:
		if both {
			return facts{min(a.lo, b.lo), min(a.hi, b.hi), a.zeros & b.zeros}
		} else if b.nonNegative() {
			return facts{lo: 0, hi: b.hi}
		}
	case ssa.UMax:
		return a.union(b)
	case ssa.PopCount, ssa.LeadingZeros, ssa.TrailingZeros:
		return facts{lo: 0, hi: int64(width)}
	}
	return r
}

func deriveShift(v *ssa.Value, a, count facts) facts {
	r, n, width := anything(v.Type), int(count.lo), v.Type.Bits()
	constant := count.lo == count.hi && 0 <= n && n < width
	switch {
	case v.Op == ssa.Shl && constant && n < 63:
		r, exact := a.product(exactly(1 << n))
		r.zeros |= a.zeros << n
		if exact && r.fits(v.Type, true) || !v.Has(ssa.NoSignedWrap) || n < width-1 {
			return wrapping(v, r, exact, a.nonNegative())
		}
	case v.Op == ssa.Shl:
		r.zeros = lowBits(min(a.trailingZeros(), width-1))
	case constant && (v.Op == ssa.AShr || a.nonNegative()):
		return facts{a.lo >> n, a.hi >> n, uint64(int64(a.zeros) >> n)}
	case constant && n > 0:
		r.zeros = ^(^a.zeros & lowBits(width) >> n)
	case v.Op == ssa.AShr || a.nonNegative():
		return facts{lo: min(a.lo, 0), hi: max(a.hi, 0)}
	}
	return r
}
