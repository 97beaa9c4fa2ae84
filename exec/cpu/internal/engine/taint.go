package engine

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/alu"
	"github.com/ptxtool/ptxtool/verify"
)

// Reading memory that nothing wrote is not yet a fault: compilers copy padding,
// set bit fields in place, and load values that they then discard. So the bits
// are only marked, and the mark follows them through registers and memory. The
// read is reported once they decide a branch or an address, or reach global memory.

// effect says what an op does with marked values.
type effect uint8

const (
	uses       effect = iota // any marked source is reported
	ignores                  // the op sees to marks itself
	computes                 // a marked source marks the whole result
	rearranges               // marks move with their bits
	selects
	loads
	stores
)

// mark is the bits of a value that come from unwritten memory. It has none if the value is clean.
type mark struct {
	*origin
	bits    uint64
	padding bool // they seem to lie between the fields of a struct, and have only been moved
	masked  bool // some have been cleared, as when a bit field is set
}

// origin is a read of unwritten memory.
type origin struct {
	access *access
	place  place
	lane   int
}

func (d *decoder) effect() effect {
	switch d.in.Opcode {
	case "selp":
		return selects
	case "and", "or", "xor", "not", "lop3", "shl", "shr", "shf", "prmt", "bfi", "bfe":
		return rearranges
	case "cvt":
		if !d.dataType().IsFloat() && !d.in.Types[0].IsFloat() {
			return rearranges
		}
	}
	if strings.HasSuffix(d.dataType().String(), "x2") || d.in.Opcode[0] == 'v' { // each part keeps to itself
		return rearranges
	}
	return computes
}

// bitsOf returns the bits of a virtual register that count.
func (d *decoder) bitsOf(r reg) uint8 {
	if registers := d.function.source.Registers; int(r) < len(registers) {
		return uint8(min(64, registers[r].Type.Bits()))
	}
	return max(1, 8*d.widths[r])
}

func lowBits(count int) uint64 { return math.MaxUint64 >> (64 - count) }

// tracked moves marks as an op moves values.
func tracked(run runFunc) runFunc {
	return func(b *block, o *op) {
		if b.watch.tainted {
			b.propagate(o)
		}
		run(b, o)
	}
}

func (b *block) propagate(o *op) {
	switch o.effect {
	case ignores:
	case uses:
		for _, r := range o.in {
			b.use(r, o.instr)
		}
		b.cleanse(o.out)
	case loads, stores:
		b.use(o.a, o.instr)
		b.cleanse(o.out)
	default:
		if !slices.ContainsFunc(o.in, func(r reg) bool { return b.frame.marks[r] != nil }) {
			b.cleanse(o.out)
			return
		}
		for lane := range b.active.All() {
			m := b.resultMark(o, lane)
			m.bits &= lowBits(int(o.resultBits))
			b.setMark(o.d, lane, m)
		}
	}
}

func (b *block) resultMark(o *op, lane int) mark {
	if o.effect == selects && b.markOf(o.c, lane).bits == 0 {
		return b.markOf(o.in[1-b.at(o.c, lane)&1], lane)
	}
	var result mark
	var values, unknown [4]uint64
	for i, r := range o.in {
		m := b.markOf(r, lane)
		if values[i], unknown[i] = b.at(r, lane), m.bits; m.bits != 0 && (result.bits == 0 || result.padding) {
			result = m
		}
	}
	if result.bits == 0 {
		return result
	}
	reached := result.bits
	if o.scalar != nil {
		reached = influence(o.scalar, values, unknown)
	}
	if o.effect == rearranges {
		result.bits, result.masked = reached, result.masked || o.instr.Opcode == "and" || o.instr.Opcode == "bfi"
	} else if reached == 0 && uint8(unknown[0]|unknown[1]|unknown[2]) == 0 { // the op does not read that far up
		result.bits = 0
	} else {
		result.bits, result.padding = math.MaxUint64, false
	}
	return result
}

// influence returns the bits of f's result that change when the unknown bits of its sources do.
func influence(f alu.Func, values, unknown [4]uint64) uint64 {
	with := func(chosen int) uint64 {
		x := values
		for i := range x {
			x[i] = x[i]&^unknown[i] | unknown[i]&-uint64(chosen>>i&1)
		}
		return f(x[0], x[1], x[2], x[3])
	}
	cleared := with(0)
	changed := cleared ^ with(0b1111)
	for i := range unknown {
		if unknown[i] != 0 {
			changed |= cleared ^ with(1<<i)
		}
	}
	return changed
}

func (b *block) markOf(r reg, lane int) mark {
	if marks := b.frame.marks[r]; marks != nil {
		return marks[lane]
	}
	return mark{}
}

func (b *block) setMark(r reg, lane int, m mark) {
	f := b.frame
	if f.marks[r] == nil {
		if m.bits == 0 {
			return
		}
		f.marks[r], b.watch.tainted = make([]mark, b.room), true
	}
	f.marks[r][lane] = m
}

func (b *block) cleanse(regs []reg) {
	for _, r := range regs {
		b.copyMarks(r, nil)
	}
}

func (b *block) copyMarks(r reg, marks []mark) {
	if marks == nil && (b.count == b.living || b.frame.marks[r] == nil) {
		b.frame.marks[r] = nil
		return
	}
	for lane := range b.active.All() {
		if marks == nil {
			b.setMark(r, lane, mark{})
		} else {
			b.setMark(r, lane, marks[lane])
		}
	}
}

func (b *block) shuffleMarks(o *op, source func(lane int) int) {
	marks := slices.Clone(b.frame.marks[o.a])
	b.cleanse(o.out)
	for lane := range b.active.All() {
		if marks != nil && b.active.Has(source(lane)) {
			b.setMark(o.d, lane, marks[source(lane)])
		}
	}
}

// use reports the origin of any mark that a running lane has on r.
func (b *block) use(r reg, user *verify.Instr) {
	if !b.watch.tainted || b.frame.marks[r] == nil {
		return
	}
	for lane := range b.active.All() {
		b.blame(b.markOf(r, lane), user)
	}
}

func (b *block) blame(m mark, user *verify.Instr) {
	if m.bits == 0 || !b.findings.isNew(m.access.instr, nil) {
		return
	}
	what := m.access.describe()
	if m.access.kind != 0 {
		what = m.access.instr.Text
	}
	d := b.diagnose(m.access.instr, m.lane, exec.Uninitialized, fmt.Sprintf("%s at %s, which nothing has written", what, b.where(&m.place)))
	if d.Related = nil; user != m.access.instr {
		d.Related = []diag.Related{b.related(user, "the value is used here")}
	}
	b.findings.list = append(b.findings.list, d)
}
