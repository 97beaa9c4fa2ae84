package engine

import (
	"slices"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Arguments and results travel in registers. A .param variable that is only
// ever one scalar is a register throughout; any other lives in local memory,
// and is cut into pieces for the journey.

// promoteParams finds the .param variables that can live in a register.
func (d *decoder) promoteParams() {
	d.promoted = map[*verify.Variable]reg{}
	source := d.function.source
	consider := func(variables []*verify.Variable) {
		for _, v := range variables {
			if v.Space == isa.Param && len(pieces(v.Size)) == 1 {
				d.promoted[v] = d.temporary(widthOf(pieces(v.Size)[0]))
			}
		}
	}
	if consider(source.Variables); !source.Kernel {
		consider(source.Params)
		consider(source.Results)
	}
	for i := range source.Code {
		in := &source.Code[i]
		for j := range in.Operands {
			if o := &in.Operands[j]; d.named(o) != nil && !isWhole(in, o, d.named(o)) {
				delete(d.promoted, d.named(o))
			}
		}
	}
}

// span is where in the code a .param variable is named.
type span struct {
	first, last int
	brief       bool // no label lies between, and its address is not taken
}

// shareParams lets the .param variables of one call after another have the same memory.
func (d *decoder) shareParams() {
	spans, label := map[*verify.Variable]*span{}, 0
	var order []*verify.Variable
	for i, in := range d.function.source.Code {
		if d.labels[int32(i)] != nil {
			label = i
		}
		for _, operand := range in.Operands {
			for _, o := range append([]verify.Operand{operand}, operand.Elems...) {
				v := d.named(&o)
				if _, promoted := d.promoted[v]; v == nil || promoted || v.Space != isa.Param || v.Role != verify.Ordinary {
					continue
				}
				if spans[v] == nil {
					spans[v], order = &span{first: i, brief: in.Opcode != "ld"}, append(order, v)
				}
				s := spans[v]
				s.last, s.brief = i, s.brief && label <= s.first && (in.Opcode == "call" || o.Is(verify.Bracketed))
			}
		}
	}
	owners := map[[2]int64][]*verify.Variable{}
	for _, v := range order {
		if !spans[v].brief {
			continue
		}
		kind := [2]int64{v.Size, v.Align}
		if i := slices.IndexFunc(owners[kind], func(owner *verify.Variable) bool { return spans[owner].last < spans[v].first }); i >= 0 {
			spans[owners[kind][i]].last, d.addresses[v] = spans[v].last, d.variable(owners[kind][i])
		} else {
			owners[kind] = append(owners[kind], v)
		}
	}
}

func isWhole(in *verify.Instr, o *verify.Operand, v *verify.Variable) bool {
	if o.Kind != verify.Var || o.Value != 0 || !o.Is(verify.Bracketed) || in.Vector != 0 || len(in.Types) != 1 {
		return false
	}
	size := int64(in.Types[0].Bytes())
	return in.Opcode == "ld" && size <= v.Size || in.Opcode == "st" && size == v.Size
}

func (d *decoder) loadPromoted(to, from reg, t isa.Type) {
	if d.widths[to] == d.widths[from] && int(d.widths[to]) == t.Bytes() {
		d.move(to, from)
	} else {
		d.emit(op{run: runScalar, scalar: extension(t), in: []reg{from}, out: []reg{to}, effect: rearranges})
	}
}

// pieces cuts a parameter of the given size into scalars.
func pieces(size int64) (types []isa.Type) {
	if size == 8 {
		return []isa.Type{isa.B64}
	}
	for _, t := range []isa.Type{isa.B32, isa.B16, isa.B8} {
		for ; size >= int64(t.Bytes()) && len(types) < maxStack/4; size -= int64(t.Bytes()) {
			types = append(types, t)
		}
	}
	return types
}

// shapeOf returns the widths of the registers that carry some parameters.
func shapeOf(formals []*verify.Variable) (widths []uint8) {
	for _, v := range formals {
		if v.Space == isa.Param {
			for _, t := range pieces(v.Size) {
				widths = append(widths, widthOf(t))
			}
			continue
		}
		for range max(1, v.Size/int64(min(8, v.Type.Bytes()))) {
			widths = append(widths, widthOf(v.Type))
		}
	}
	return widths
}

// eachPiece calls f with a new register for each piece of a variable in memory, and returns them.
func (d *decoder) eachPiece(v *verify.Variable, f func(r reg, at *verify.Operand, t isa.Type)) (regs []reg) {
	at := verify.Operand{Kind: verify.Var, Flags: verify.Bracketed, Index: v.Index}
	for _, t := range pieces(v.Size) {
		regs = append(regs, d.temporary(widthOf(t)))
		f(regs[len(regs)-1], &at, t)
		at.Value += uint64(t.Bytes())
	}
	return regs
}

// send returns registers that hold a parameter.
func (d *decoder) send(v *verify.Variable) []reg {
	if regs := d.inRegisters(v); regs != nil {
		return regs
	}
	return d.eachPiece(v, func(r reg, at *verify.Operand, t isa.Type) { d.load([]reg{r}, at, isa.Param, t, 0) })
}

// receive returns registers whose values become a parameter.
func (d *decoder) receive(v *verify.Variable) []reg {
	if regs := d.inRegisters(v); regs != nil {
		return regs
	}
	return d.eachPiece(v, func(r reg, at *verify.Operand, t isa.Type) { d.store(at, []reg{r}, isa.Param, t, 0) })
}

func (d *decoder) inRegisters(v *verify.Variable) (regs []reg) {
	if r, ok := d.promoted[v]; ok {
		return []reg{r}
	}
	for _, r := range v.Registers {
		if v.Type == isa.B128 {
			regs = append(regs, d.halves(r)...)
		} else {
			regs = append(regs, r)
		}
	}
	return regs
}
