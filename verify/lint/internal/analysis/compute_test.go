package analysis

import (
	"math"
	"testing"

	"github.com/ptxtool/ptxtool/verify/isa"
)

func TestCompute(t *testing.T) {
	const minusOne, nan = math.MaxUint32, 0x7FC00000
	for _, c := range []struct {
		text          string
		a, b, c, want uint64
	}{
		{"add.u32", minusOne, 2, 0, 1},
		{"mul.wide.s32", minusOne, 2, 0, math.MaxUint64 - 1},
		{"mad.wide.u32", minusOne, 2, 2, 1 << 33},
		{"mul.hi.u32", 96, 0xAAAAAAAB, 0, 64},
		{"mul.hi.s64", math.MaxUint64, 2, 0, math.MaxUint64},
		{"shl.b32", 1, 32, 0, 0},
		{"shr.s32", 1 << 31, 40, 0, minusOne},
		{"bfe.s32", 0xF0, 4, 4, minusOne},
		{"bfe.u32", 0xF0, 4, 3, 7},
		{"min.s32", minusOne, 1, 0, minusOne},
		{"max.s32", minusOne, 1, 0, 1},
		{"rem.s32", minusOne - 6, 4, 0, minusOne - 2},
		{"div.s64", 1 << 63, math.MaxUint64, 0, 1 << 63},
		{"cvt.s64.s16", 0x18000, 0, 0, math.MaxUint64 - 0x7FFF},
		{"setp.lt.s32", minusOne, 0, 0, 1},
		{"setp.lo.u32", minusOne, 0, 0, 0},
		{"setp.ge.f32", nan, 0, 0, 0},
		{"setp.geu.f32", nan, 0, 0, 1},
		{"setp.eq.or.b32", 1, 2, 1, 1},
		{"selp.b32", 1, 2, 0, 2},
		{"not.pred", 1, 0, 0, 0},
	} {
		op := newOp(isa.Parse(c.text))
		if got := op.compute(c.a, c.b, c.c) & lowBits(op.resultBits); got != c.want || !op.Kind.computable() {
			t.Errorf("%s of %#x, %#x, %#x: got %#x, want %#x", c.text, c.a, c.b, c.c, got, c.want)
		}
	}
}
