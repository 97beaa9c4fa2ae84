package engine

import (
	"math"
	"slices"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/alu"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

const negatedOrSelected = verify.Negated | verify.Selected

func (d *decoder) mapsDoubles() bool { return slices.Contains(d.Program.Options, "map_f64_to_f32") }

func runMove(b *block, o *op) { b.move(o.d, b.reg(o.a)) }

func (d *decoder) move(to, from reg) { d.emit(d.moving(to, from)) }

// moving returns an op that copies a register. A narrower one is zero-extended.
func (d *decoder) moving(to, from reg) op {
	o := op{run: runMove, in: []reg{from}, out: []reg{to}, effect: rearranges, pure: true}
	if o.isMove = d.fits(from, d.widths[to]); !o.isMove {
		o.run, o.scalar = runScalar, func(a, _, _, _ uint64) uint64 { return a & math.MaxUint32 }
	}
	return o
}

func (d *decoder) mov() {
	to, from := d.dests(&d.in.Operands[0]), d.sources(&d.in.Operands[1])
	total := d.dataType().Bits()
	var ops []op
	for i, r := range to {
		switch {
		case len(to) == len(from):
			ops = append(ops, d.moving(r, from[i]))
		case len(to) < len(from):
			count := len(from) / len(to)
			ops = append(ops, d.packing(r, from[i*count:][:count], total/len(from)))
		default:
			count, width := len(to)/len(from), total/len(to)
			ops = append(ops, d.unpacking(r, from[i/count], i%count*width))
		}
	}
	if len(ops) == 1 && d.foldSpecial(ops[0]) {
		return
	}
	d.emitTogether(ops)
}

// foldSpecial has the op that has just read a special register write a mov's result itself.
func (d *decoder) foldSpecial(move op) bool {
	if d.in.Operands[1].Kind != verify.Special || move.in[0] < 0 || d.guard.present || !d.fits(move.in[0], d.widths[move.out[0]]) {
		return false
	}
	d.node.ops[len(d.node.ops)-1].out = move.out
	return true
}

func (d *decoder) packing(to reg, parts []reg, width int) op {
	o := op{run: runScalar, in: parts, out: []reg{to}, effect: rearranges, pure: true}
	mask := uint64(1)<<width - 1
	if len(parts) == 4 {
		o.scalar = func(a, b, c, e uint64) uint64 {
			return a&mask | b&mask<<width | c&mask<<(2*width) | e&mask<<(3*width)
		}
		return o
	}
	o.scalar = func(a, b, _, _ uint64) uint64 { return a&mask | b<<width }
	if width >= 16 && d.fits(parts[0], 4) && d.fits(parts[1], 4) && int(d.widths[to]) == width/4 {
		o.run, o.kernel = runVector, vec.Named([...]string{"pack.b32", "pack.b64"}[width/32])
	}
	return o
}

func (d *decoder) unpacking(to, from reg, shift int) op {
	o := op{run: runScalar, in: []reg{from, d.constant(uint64(shift))}, out: []reg{to}, effect: rearranges, pure: true}
	o.scalar = func(a, by, _, _ uint64) uint64 { return a >> by }
	if from >= 0 && d.widths[to] == 4 {
		o.run, o.kernel = runVector, vec.Named([...]string{"shr.u32", "unpack.b64"}[d.widths[from]/8])
	}
	return o
}

// cvta converts between generic addresses and those of a space (9.7.9.20).
func (d *decoder) cvta() {
	to, from := d.dest(&d.in.Operands[0]), d.source(&d.in.Operands[1])
	start := d.windows.start(d.space())
	if d.in.Has(".to") {
		start = -start
	}
	if start == 0 {
		d.move(to, from)
	} else {
		d.emit(d.sum(to, from, d.constant(start)))
	}
}

// perLane decodes an instruction whose result is a function of its sources and the block.
func (d *decoder) perLane(f func(b *block, o *op, x, y uint64) uint64) {
	in := []reg{d.source(&d.in.Operands[1])}
	if len(d.in.Operands) > 2 {
		in = append(in, d.source(&d.in.Operands[2]))
	}
	run := func(b *block, o *op) {
		x, y := b.read(o.a), b.read(o.b)
		v := b.open(o.d)
		for lane := range b.active.All() {
			v.Put(lane, f(b, o, x.At(lane), y.At(lane)))
		}
	}
	d.emit(op{run: run, in: in, out: d.dests(&d.in.Operands[0]), effect: computes})
}

func (d *decoder) isspacep() {
	want, mask := d.space(), uint64(math.MaxUint64)>>(64-d.Program.AddressBits)
	d.perLane(func(b *block, _ *op, generic, _ uint64) uint64 {
		space, address := b.windows.split(generic & mask)
		if space == isa.Global && b.windows.narrow {
			if object, _ := b.machine.Memory.FindNarrow(address); object != nil {
				space = object.Space
			}
		}
		switch want {
		case isa.Shared:
			return bit(space == isa.Shared && int(address>>rankShift) == b.rank)
		case isa.SharedCluster:
			return bit(space == isa.Shared)
		case isa.Global: // the window of kernel parameters lies inside the global one (6.4.1.1)
			return bit(space == isa.Global && address != 0 || space == isa.Param)
		}
		return bit(space == want)
	})
}

// mapa also decodes getctarank.
func (d *decoder) mapa() {
	if d.in.Opcode == "getctarank" {
		d.perLane(func(_ *block, _ *op, address, _ uint64) uint64 { return address % sharedWindowSize >> rankShift })
		return
	}
	d.perLane(func(b *block, o *op, address, rank uint64) uint64 {
		if int(uint32(rank)) >= len(b.cluster.blocks) {
			b.fail(o.instr, b.first, exec.OutOfBounds, "mapa names block %d of a cluster of %d", uint32(rank), len(b.cluster.blocks))
		}
		return inBlock(address, int(uint32(rank)))
	})
}

func extension(t isa.Type) alu.Func {
	spare := 64 - min(64, t.Bits())
	if t.IsSigned() {
		return func(a, _, _, _ uint64) uint64 { return uint64(int64(a<<spare) >> spare) }
	}
	return func(a, _, _, _ uint64) uint64 { return a << spare >> spare }
}
