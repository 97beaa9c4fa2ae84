package llvmir

import (
	"github.com/ptxtool/ptxtool/codegen/llvmir/internal/wide"
	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/internal/ir"
)

// Limits that keep a short text from taking all memory.
const (
	maxParts     = 1 << 14 // scalars in one value, not in one object in memory
	maxValues    = 1 << 22 // operations in one function, once its values are split
	maxHeldParts = 1 << 25 // scalars in all the values of one function
)

// parts are the scalars that stand for one value of the IR: those of each
// field, element or lane in turn, and of an integer its limbs.
type parts = []*ssa.Value

// shape says how values of a type are split. In memory and in parameters they
// are cells, which differ from parts where an integer has an odd width, or where
// two halves share a register.
type shape struct {
	parts  []wide.Piece
	cells  []wide.Piece
	starts []int64 // of each cell, in bytes
	runs   []run   // nil if cells and parts are the same
}

// run is a stretch of parts, and the cells that hold the same bits.
type run struct{ parts, cells int }

func (t *translator) shape(typ *ir.Type) *shape {
	if typ.ID < len(t.shapes) && t.shapes[typ.ID] != nil {
		return t.shapes[typ.ID]
	}
	s := &shape{}
	if typ.Kind != ir.Void {
		if t.m.Layout(typ, t.pos).Words > maxParts {
			t.refuse("a value of type %s is too large: it may hold %d scalars at most", typ, maxParts)
		}
		t.split(s, typ, 0)
	}
	same := len(s.parts) == len(s.cells)
	for i := 0; same && i < len(s.parts); i++ {
		same = s.parts[i] == s.cells[i]
	}
	if same {
		s.runs = nil
	}
	for typ.ID >= len(t.shapes) {
		t.shapes = append(t.shapes, nil)
	}
	t.shapes[typ.ID] = s
	return s
}

func (t *translator) split(s *shape, typ *ir.Type, offset int64) {
	if typ.Kind == ir.Array || typ.Kind == ir.Struct {
		for i := 0; i < typ.Len && t.count(typ) > 0; i++ {
			t.split(s, typ.Member(i), offset+typ.Offset(i))
		}
		return
	}
	lane, before := typ.Lane(), run{len(s.parts), len(s.cells)}
	limb := t.limbType(lane)
	if t.hasSpareWord(lane) {
		for i := range typ.Lanes() {
			address := wide.Piece{Type: limb, Bits: 32}
			s.parts, s.cells = append(s.parts, address), append(s.cells, address, wide.Piece{Type: ssa.I32, Bits: 32})
			s.starts, s.runs = append(s.starts, offset+8*int64(i), offset+8*int64(i)+4), append(s.runs, run{1, 2})
		}
		return
	}
	for range typ.Lanes() {
		for bits := lane.Bits; bits > 0; bits -= 64 {
			s.parts = append(s.parts, wide.Piece{Type: limb, Bits: min(bits, 64)})
		}
	}
	for left := (typ.Lanes()*lane.Bits + 7) &^ 7; left > 0; {
		cell := wide.Piece{Type: limb, Bits: lane.Bits}
		if isPairs(typ) {
			cell = wide.Piece{Type: limb - ssa.F16 + ssa.F16x2, Bits: 32}
		} else if !wide.IsNative(lane.Bits) {
			for cell.Bits = 64; cell.Bits > left; {
				cell.Bits /= 2
			}
			cell.Type = ssa.IntType(cell.Bits)
		}
		s.cells, s.starts = append(s.cells, cell), append(s.starts, offset)
		left, offset = left-cell.Bits, offset+int64(cell.Bits/8)
	}
	s.runs = append(s.runs, run{len(s.parts) - before.parts, len(s.cells) - before.cells})
}

// hasSpareWord reports whether typ is a pointer that takes 64 bits of memory and has a 32-bit address.
func (t *translator) hasSpareWord(typ *ir.Type) bool {
	return typ.Kind == ir.Pointer && typ.Bits > t.out.AddressBits
}

// isPairs reports whether typ is a vector that fills registers of two halves.
func isPairs(typ *ir.Type) bool {
	return typ.Kind == ir.Vector && typ.Len%2 == 0 && typ.Elem.IsFloat() && typ.Elem.Bits == 16
}

// count returns how many parts a type has.
func (t *translator) count(typ *ir.Type) int { return int(t.m.Layout(typ, t.pos).Words) }

// limbType returns the type of the parts of a scalar.
func (t *translator) limbType(typ *ir.Type) ssa.Type {
	switch typ.Kind {
	case ir.Int:
		return wide.Container(typ.Bits)
	case ir.Pointer:
		if typ.Space == ir.TensorSpace { // only tcgen05 takes these, as plain numbers
			return ssa.I32
		}
		return t.space(typ.Space).Ptr()
	}
	return [...]ssa.Type{ir.Half: ssa.F16, ir.BFloat: ssa.BF16, ir.Float: ssa.F32, ir.Double: ssa.F64}[typ.Kind]
}

func (t *translator) space(number int) ssa.Space {
	switch number {
	case ir.GlobalSpace:
		return ssa.GlobalSpace
	case ir.SharedSpace:
		return ssa.SharedSpace
	case ir.ConstSpace:
		return ssa.ConstSpace
	case ir.LocalSpace:
		return ssa.LocalSpace
	case ir.ClusterSpace:
		return ssa.ClusterSpace
	case ir.ParamSpace:
		return ssa.ParamSpace
	case ir.GenericSpace:
	default:
		t.refuse("address space %d is not supported here", number)
	}
	return ssa.Generic
}

func (t *translator) toCells(s *shape, value parts) []*ssa.Value {
	if s.runs == nil {
		return value
	}
	cells, done := t.b.Slice(len(s.cells))[:0], 0
	for _, r := range s.runs {
		cells = append(cells, t.b.Regroup(value[done:][:r.parts], s.parts[done:][:r.parts], s.cells[len(cells):][:r.cells])...)
		done += r.parts
	}
	return cells
}

func (t *translator) fromCells(s *shape, cells []*ssa.Value) parts {
	if s.runs == nil {
		return cells
	}
	value, done := t.b.Slice(len(s.parts))[:0], 0
	for _, r := range s.runs {
		value = append(value, t.b.Regroup(cells[done:][:r.cells], s.cells[done:][:r.cells], s.parts[len(value):][:r.parts])...)
		done += r.cells
	}
	return value
}

// operand returns the parts of v. The caller must not change them.
func (t *translator) operand(v *ir.Value) parts {
	switch v.Kind {
	case ir.Local:
		value := t.values[v.Bits]
		if value == nil && v.Type.Kind != ir.Label && t.count(v.Type) > 0 {
			t.m.Fail(v.Pos, Invalid, "the definition of %%%s does not dominate this use", t.body.Locals[v.Bits].Name)
		}
		return value
	case ir.Scalar:
		if v.Type.Bits <= 64 {
			return t.b.One(t.b.Const(t.limbType(v.Type), int64(v.Bits)))
		}
		limbs := t.b.Slice(len(v.Words))
		for i, word := range v.Words {
			limbs[i] = t.b.Const(ssa.I64, int64(word))
		}
		return limbs
	case ir.Address:
		return t.address(v)
	case ir.Expr:
		return t.instruction(v.Instr)
	}
	pieces := t.shape(v.Type).parts
	value := t.b.Slice(len(pieces))[:0]
	for i := 0; len(value) < len(pieces); i++ {
		switch v.Kind {
		case ir.Undef:
			value = append(value, t.b.Undef(pieces[i].Type))
		case ir.Zero:
			value = append(value, t.b.Const(pieces[i].Type, 0))
		default:
			elem := v.Elem(i)
			value = append(value, t.operand(&elem)...)
		}
	}
	return value
}

// scalar returns the only part of v.
func (t *translator) scalar(v *ir.Value) *ssa.Value { return t.operand(v)[0] }

// integer returns an operand of a scalar type with its width.
func (t *translator) integer(v *ir.Value) wide.Int {
	return wide.Int{Limbs: t.operand(v), Bits: v.Type.Bits}
}

// lane returns lane i of a vector of type typ, or a scalar itself.
func lane(value parts, typ *ir.Type, i int) wide.Int {
	if typ.Kind != ir.Vector {
		return wide.Int{Limbs: value, Bits: typ.Bits}
	}
	n := wide.LimbCount(typ.Elem.Bits)
	return wide.Int{Limbs: value[i*n:][:n], Bits: typ.Elem.Bits}
}
