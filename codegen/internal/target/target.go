// Package target names the PTX instruction for an SSA value, and asks the
// instruction table whether an architecture has it.
package target

import (
	"fmt"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Unsupported is the code of an error about something that cannot be compiled for the target.
const Unsupported diag.Code = "unsupported"

// Machine is an architecture, for one module.
type Machine struct {
	isa.Target
	module *ssa.Module
	has    map[string]bool
	chosen map[uint64]Instruction // by shape.key
}

// New returns the machine on which module is to run.
func New(t isa.Target, module *ssa.Module) *Machine {
	return &Machine{Target: t, module: module, has: map[string]bool{}, chosen: map[uint64]Instruction{}}
}

// Has reports whether the target has an instruction.
func (m *Machine) Has(mnemonic string) bool {
	has, known := m.has[mnemonic]
	if !known {
		_, has = isa.Parse(mnemonic).On(m.Target)
		m.has[mnemonic] = has
	}
	return has
}

// HasGenericAddresses reports whether one pointer can reach every space. The
// targets that lack this also lack a stack, and pass parameters in registers.
func (m *Machine) HasGenericAddresses() bool { return m.Has("cvta.global.u32") }

// HasMemoryModel reports whether accesses can name an ordering (manual 8).
func (m *Machine) HasMemoryModel() bool { return m.Has("fence.sc.gpu") }

// MapsDoubles reports whether the target computes F64 as F32, under map_f64_to_f32.
func (m *Machine) MapsDoubles() bool { return m.SM < 13 }

// Lacks returns the error for what, which needs an instruction that the target does not have.
func (m *Machine) Lacks(pos ssa.Pos, what, mnemonic string) error {
	d := m.module.Errorf(pos, Unsupported, "%s cannot be compiled for %s", what, m.Target)
	switch lowest, ok := isa.Parse(mnemonic).LowestTarget(); {
	case !ok || mnemonic == "":
	case lowest.Suffix == 0 && lowest.SM < m.SM:
		d.Message = fmt.Sprintf("%s is only for targets older than %s", what, m.Target)
	default:
		d.Message = fmt.Sprintf("%s needs %s, and the target is %s", what, lowest, m.Target)
		d.Remedy = fmt.Sprintf("compile with --arch %s", lowest)
	}
	return diag.List{d}
}

// Instruction is the one PTX instruction that computes a value.
type Instruction struct {
	Mnemonic  string // "" if no target has one
	Available bool   // this target has it
}

// shape holds all that decides a value's instruction.
type shape struct {
	op          ssa.Op
	result, arg ssa.Type // for memory, arg is the pointer and result is what lies there
	variant     uint8    // a Cond, a Space, an Update, or a count of lanes
	flags       ssa.Flags
	order       ssa.Ordering
	scope       ssa.Scope
}

// key packs s into a word, which hashes faster.
func (s shape) key() uint64 {
	return uint64(s.op) | uint64(s.result)<<8 | uint64(s.arg)<<16 | uint64(s.variant)<<24 |
		uint64(s.order)<<32 | uint64(s.scope)<<36 | uint64(s.flags)<<40
}

const (
	// signed marks the shape of a Load that extends with the sign.
	signed = ssa.NoSignedWrap

	selectingFlags = ssa.Contract | ssa.Approximate | ssa.FlushToZero | ssa.Volatile | ssa.Invariant
)

// Select returns the instruction for arithmetic, a comparison, a conversion or a memory access.
func (m *Machine) Select(v *ssa.Value) Instruction {
	s := shape{op: v.Op, result: v.Type, flags: v.Flags & selectingFlags, order: v.Order, scope: v.Scope}
	if len(v.Args) > 0 {
		s.arg = v.Args[0].Type
	}
	switch v.Op {
	case ssa.Cmp:
		s.variant = uint8(v.Cond())
	case ssa.InSpace:
		s.variant = uint8(v.Int)
	case ssa.Atomic:
		s.variant = uint8(v.Update)
	case ssa.Store, ssa.Load, ssa.LoadVector, ssa.StoreVector:
		if s.variant = v.Lanes; v.Lane != ssa.Void {
			s.result = v.Lane
		} else if v.Op == ssa.Store {
			s.result = v.Args[1].Type
		}
		if v.Signed {
			s.flags |= signed
		}
	}
	in, ok := m.chosen[s.key()]
	if !ok {
		in.Mnemonic = m.mnemonic(s)
		in.Available = in.Mnemonic != "" && m.available(s, in.Mnemonic)
		m.chosen[s.key()] = in
	}
	return in
}

func (m *Machine) available(s shape, mnemonic string) bool {
	switch s.op {
	case ssa.Load, ssa.Store, ssa.LoadVector, ssa.StoreVector, ssa.Atomic, ssa.CompareSwap:
		if s.arg == ssa.Ptr && !m.HasGenericAddresses() {
			return false
		}
	}
	if m.MapsDoubles() && (s.result == ssa.F64 || s.arg == ssa.F64) && s.op != ssa.Atomic {
		_, ok := isa.Parse(mnemonic).On(isa.Target{SM: 13})
		return ok
	}
	return m.Has(mnemonic)
}
