package analysis

import (
	"github.com/ptxtool/ptxtool/internal/reuse"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Place is what an instruction does with one of its addresses.
type Place struct {
	Space         isa.Space
	Reads, Writes bool    // data, that is: an mbarrier is neither
	Allowed       Origins // the spaces that a generic address may point into
	Align         uint8
	Size          int32 // in bytes, or 0 if it is not known
	sized         bool  // the third operand is the size
}

// Access is one use of an address.
type Access struct {
	Place
	Instr   int32
	Operand *verify.Operand
	Address Fact
}

const (
	writable  = Global | Shared | Local | Frame
	anySpace  = writable | Const | Param
	bulkAlign = 16

	// TensorAlign is what the .shared side of a tensor copy must be aligned to.
	TensorAlign = 128
)

func placesOf(m *isa.Mnemonic) []Place {
	space := func(i int) isa.Space {
		if i < len(m.Spaces) {
			return m.Spaces[i]
		}
		return isa.Generic
	}
	size := 0
	if len(m.Types) > 0 {
		size = m.Types[len(m.Types)-1].Bytes() * max(1, m.Vector)
	}
	data := Place{Space: space(0), Allowed: Shared, Size: int32(size), Align: uint8(size)}
	mbarrier := Place{Space: space(0), Allowed: Shared, Size: 8, Align: 8}
	switch m.Opcode {
	case "ld", "ldu":
		data.Reads, data.Allowed = true, anySpace
	case "st", "atom", "red":
		data.Reads, data.Writes = m.Opcode != "st", true
		switch {
		case m.Has(".mbarrier::complete_tx::bytes"):
			return []Place{data, mbarrier}
		case m.Has(".bulk"):
			data.Align = 8
		case m.Opcode == "st":
			data.Allowed = writable
		case m.Vector > 0:
			data.Allowed = Global
		default:
			data.Allowed = Global | Shared
		}
	case "ldmatrix", "stmatrix":
		data.Reads, data.Writes, data.Size, data.Align = m.Opcode == "ldmatrix", m.Opcode == "stmatrix", 16, 16
	case "wmma":
		data.Reads, data.Writes, data.Allowed, data.Size, data.Align = m.Has(".load"), m.Has(".store"), Global|Shared, 0, 0
	case "mbarrier":
		return []Place{mbarrier}
	case "cp":
		if m.Has(".mbarrier") {
			return []Place{mbarrier}
		}
		return copyPlaces(m, space(0), space(1))
	default:
		return nil
	}
	return []Place{data}
}

func copyPlaces(m *isa.Mnemonic, toSpace, fromSpace isa.Space) []Place {
	to, from := Place{Space: toSpace, Writes: true}, Place{Space: fromSpace, Reads: true}
	mbarrier := Place{Space: toSpace, Size: 8, Align: 8}
	if m.Has(".bulk") {
		to.Align, from.Align = bulkAlign, bulkAlign
	}
	switch {
	case fromSpace == isa.Generic: // a prefetch, a commit or a wait
		return nil
	case !m.Has(".tensor"):
		to.sized, from.sized = true, true
		return []Place{to, from, mbarrier}
	case toSpace == isa.Global:
		from.Align = TensorAlign
		return []Place{from}
	}
	to.Align = TensorAlign
	return []Place{to, mbarrier}
}

func (f *Func) findAccesses() {
	most := 0
	for _, op := range f.Ops {
		most += len(op.Places)
	}
	f.Accesses, f.firstAccess = reuse.Resized(f.Accesses, most)[:0], reuse.Resized(f.firstAccess, len(f.Code))
	f.Calls, f.Barriers = f.Calls[:0], f.Barriers[:0]
	for _, i := range f.Instrs {
		op := f.Ops[i]
		switch op.Kind {
		case Call:
			f.Calls = append(f.Calls, i)
		case Barrier:
			f.Barriers = append(f.Barriers, i)
		}
		f.firstAccess[i] = int32(len(f.Accesses))
		places := op.Places
		for j := 0; len(places) > 0 && j < len(f.Code[i].Operands); j++ {
			if o := &f.Code[i].Operands[j]; o.Is(verify.Bracketed) && o.Kind != verify.Tuple {
				f.Accesses = append(f.Accesses, Access{})
				a := &f.Accesses[len(f.Accesses)-1]
				if a.Place, a.Instr, a.Operand, a.Address = places[0], i, o, f.Fact(i, o); a.sized {
					f.measure(a)
				}
				places = places[1:]
			}
		}
	}
}

// measure takes the size of a copy from its operand. An operand after that may
// say that less of the source is read.
func (f *Func) measure(a *Access) {
	operands := f.Code[a.Instr].Operands
	size, ok := f.Fact(a.Instr, &operands[2]).Constant()
	if !ok || size > 1<<24 {
		return
	}
	if a.Align == 0 {
		a.Align = uint8(size)
	}
	if a.Writes || len(operands) == 3 {
		a.Size = int32(size)
	}
}

// AccessesOf returns the Accesses of a reachable instruction.
func (f *Func) AccessesOf(instr int32) []Access {
	rest, n := f.Accesses[f.firstAccess[instr]:], 0
	for n < len(rest) && rest[n].Instr == instr {
		n++
	}
	return rest[:n]
}

// Variable returns the variable that an address points into, or nil.
func (f *Func) Variable(address Fact) *verify.Variable {
	if address.Root == None || address.Pointee() {
		return nil
	}
	return f.Program.Variables[address.Root]
}
