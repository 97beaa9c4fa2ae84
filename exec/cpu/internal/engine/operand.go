package engine

import (
	"math"
	"slices"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/alu"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/race"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// widthOf returns the bytes that a lane of a register takes. Bits above the
// register's type are undefined, and whoever reads it ignores them.
func widthOf(t isa.Type) uint8 {
	switch {
	case t == isa.Pred:
		return 0
	case t.Bits() <= 32:
		return 4
	}
	return 8
}

func (d *decoder) temporary(width uint8) reg {
	d.widths = append(d.widths, width)
	return reg(len(d.widths) - 1)
}

func (d *decoder) fix(f fixed) reg {
	d.function.fixed = append(d.function.fixed, f)
	return ^reg(len(d.function.fixed) - 1)
}

func (d *decoder) constant(value uint64) reg {
	r, ok := d.constants[value]
	if !ok {
		r = d.fix(fixed{value: value})
		d.constants[value] = r
	}
	return r
}

// preset returns a register that is set anew for each call.
func (d *decoder) preset(value func(b *block) uint64) reg {
	r := d.fix(fixed{varies: true})
	d.function.presets = append(d.function.presets, preset{r, value})
	return r
}

// invariant returns a register whose value holds for the whole launch, in the block of one rank.
func (d *decoder) invariant(value func(b *block) uint64) reg {
	r := d.fix(fixed{})
	d.function.invariants = append(d.function.invariants, preset{r, value})
	return r
}

// fits reports whether r can be read as having the given width. A constant always can.
func (d *decoder) fits(r reg, width uint8) bool { return r < 0 || d.widths[r] == width }

// derive returns a temporary that holds f of the sources.
func (d *decoder) derive(width uint8, f alu.Func, sources ...reg) reg {
	t := d.temporary(width)
	d.emitAlways(op{run: runScalar, scalar: f, in: sources, out: []reg{t}, effect: rearranges, pure: true})
	return t
}

func (d *decoder) offset(r reg, by uint64) reg {
	if by == 0 {
		return r
	}
	t := d.temporary(8)
	if r >= 0 {
		d.widths[t] = d.widths[r]
	}
	d.emitAlways(d.sum(t, r, d.constant(by)))
	return t
}

// source returns a register that holds a scalar operand. A Bracketed one gives its address.
func (d *decoder) source(o *verify.Operand) reg {
	if o.Kind == verify.Immediate {
		return d.constant(d.immediate(o))
	}
	r := d.offset(d.base(o))
	if o.Is(verify.Negated) {
		return d.derive(0, func(a, _, _, _ uint64) uint64 { return ^a & 1 }, r)
	}
	return r
}

func (d *decoder) immediate(o *verify.Operand) uint64 {
	if o.Type == isa.F64 && !alu.Has(d.in.Opcode) && slices.Contains(d.Program.Options, "map_f64_to_f32") {
		return uint64(math.Float32bits(float32(math.Float64frombits(o.Value))))
	}
	return o.Value
}

// base splits an operand into a register and a constant to add to it.
func (d *decoder) base(o *verify.Operand) (reg, uint64) {
	switch o.Kind {
	case verify.Reg:
		return o.Index, o.Value
	case verify.Immediate:
		return zero, o.Value
	case verify.Special:
		return d.special(isa.Special(o.Index), o.Type), o.Value
	case verify.Var:
		return d.variable(d.Program.Variables[o.Index]), o.Value
	case verify.Func:
		return d.constant(functionAddress(int(o.Index))), 0
	case verify.Element:
		v := d.Program.Variables[o.Index]
		size, index := uint64(v.ElementSize()), d.source(&o.Elems[0])
		element := func(start, i, _, _ uint64) uint64 { return start + uint64(int32(i))*size }
		return d.derive(8, element, d.variable(v), index), o.Value
	case verify.Sink:
		return zero, 0
	}
	d.unsupported("an operand of %s is not implemented", d.in.Text)
	return 0, 0
}

// sources returns the scalars of an operand. A 128-bit register gives two.
func (d *decoder) sources(o *verify.Operand) []reg { return d.flatten(o, d.source) }

func (d *decoder) dests(o *verify.Operand) []reg { return d.flatten(o, d.dest) }

func (d *decoder) flatten(o *verify.Operand, scalar func(*verify.Operand) reg) (regs []reg) {
	switch {
	case o.Kind == verify.Vector || o.Kind == verify.Pair || o.Kind == verify.List:
		for i := range o.Elems {
			regs = append(regs, d.flatten(&o.Elems[i], scalar)...)
		}
		return regs
	case o.Kind == verify.Reg && d.function.source.Registers[o.Index].Type == isa.B128:
		return d.halves(o.Index)
	case o.Type == isa.B128:
		return []reg{scalar(o), scalar(&verify.Operand{Kind: verify.Sink, Type: isa.B64})}
	}
	return []reg{scalar(o)}
}

func (d *decoder) halves(r reg) []reg {
	if _, ok := d.uppers[r]; !ok {
		d.uppers[r] = d.temporary(8)
	}
	return []reg{r, d.uppers[r]}
}

func (d *decoder) dest(o *verify.Operand) reg {
	switch o.Kind {
	case verify.Reg:
		return o.Index
	case verify.Sink:
		return d.temporary(widthOf(o.Type))
	}
	d.unsupported("the destination of %s is not implemented", d.in.Text)
	return 0
}

// variable returns a register that holds the address of v in its own space.
func (d *decoder) variable(v *verify.Variable) reg {
	r, ok := d.addresses[v]
	if !ok {
		r = d.place(v)
		d.addresses[v] = r
	}
	return r
}

func (d *decoder) place(v *verify.Variable) reg {
	if object := d.objects[v]; object != nil {
		return d.constant(d.addressOf(object))
	}
	if index := d.kernelParam(v); index >= 0 {
		if v.Type.IsOpaque() {
			return d.invariant(func(b *block) uint64 { return readWord(b.params[index].Data) })
		}
		return d.constant(paramAddress(index))
	}
	switch v.Space {
	case isa.Shared:
		object := d.shared.add(v)
		return d.invariant(func(b *block) uint64 { return b.shared[object].Base })
	case isa.Local, isa.Param, isa.Reg:
		if v.Function != nil && v.Space != isa.Reg {
			offset := d.function.addLocal(v)
			return d.preset(func(b *block) uint64 { return b.frame.base + offset })
		}
		d.unsupported("%s is a %s variable at module scope", v.Name, v.Space)
	}
	d.unsupported("%s is declared but not defined in this module", v.Name)
	return 0
}

// kernelParam returns the position of v among the kernel's parameters, or -1.
func (d *decoder) kernelParam(v *verify.Variable) int {
	if v.Role != verify.Parameter || !d.function.source.Kernel {
		return -1
	}
	return slices.Index(d.function.source.Params, v)
}

// named returns the variable that an operand names, or nil.
func (d *decoder) named(o *verify.Operand) *verify.Variable {
	if o.Kind == verify.Var || o.Kind == verify.Element {
		return d.Program.Variables[o.Index]
	}
	return nil
}

// access decodes a memory operand of size bytes, and returns the register of its address.
func (d *decoder) access(o *verify.Operand, space isa.Space, size int) (reg, *access) {
	if v := d.named(o); v != nil && space == isa.Generic {
		space = v.Space
	}
	r, offset := d.base(o)
	a := &access{space: space, offset: offset, size: size, align: size, wide: d.fits(r, 8), instr: d.in, serial: d.accesses}
	if d.accesses++; space != isa.Local && space != isa.Param && space != isa.Const {
		a.site, a.scope = d.site(), scopeOf(d.in)
		d.narrowScopes = d.narrowScopes || a.scope != race.InGrid && d.in.Opcode != "mbarrier"
	}
	a.mask = math.MaxUint32
	if a.wide && !d.windows.narrow && (space == isa.Generic || space == isa.Global || space == isa.Const) {
		a.mask = math.MaxUint64
	}
	if o.Kind == verify.Reg && d.function.source.Registers[o.Index].Type.Bits() == 16 {
		r = d.derive(4, func(x, _, _, _ uint64) uint64 { return x & math.MaxUint16 }, r)
	}
	return r, a
}
