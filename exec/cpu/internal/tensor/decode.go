package tensor

import (
	"fmt"
	"slices"

	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/unit"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

const (
	mapAlign  = 64
	tileAlign = 128
	chunk     = 16
)

// Has reports whether Decode is the one to ask about an instruction.
func Has(m *isa.Mnemonic) bool {
	return m.Opcode == "tensormap" || m.Opcode == "cp" && m.Has(".tensor")
}

// Decode returns the meaning of an instruction of p. A copy is done at once.
func Decode(p *verify.Program, in *verify.Instr) (*unit.Op, error) {
	for _, modifier := range []string{".im2col::w", ".im2col::w::128", ".cta_group::2"} {
		if in.Has(modifier) {
			return nil, fmt.Errorf("the modifier %s of a tensor copy is not implemented", modifier)
		}
	}
	op := &unit.Op{Lanes: 1, Sources: unit.Scalars(in.Operands...)}
	switch {
	case in.Has(".replace"):
		op.Run = replace(in)
	case in.Has(".cp_fenceproxy"):
		op.Lanes, op.Run = 32, publish
	case in.Has(".prefetch"):
		op.Run = func(_, _ [][]uint64, _ unit.Machine) error { return nil }
	case in.Has(".bulk_group"):
		op.Run = newCopier(p, in).store
	default:
		op.Run = newCopier(p, in).load
	}
	return op, nil
}

// replace has the operands: map, perhaps an axis, value.
func replace(in *verify.Instr) func(src, _ [][]uint64, m unit.Machine) error {
	set := setter(in.Modifiers[slices.IndexFunc(in.Modifiers, func(modifier string) bool { return setter(modifier) != nil })])
	space, axis := isa.Generic, 0
	if len(in.Spaces) > 0 {
		space = in.Spaces[0]
	}
	if len(in.Operands) == 3 {
		axis = int(in.Operands[1].Value)
	}
	return func(src, _ [][]uint64, m unit.Machine) error {
		data, err := m.Access(0, space, src[0][0], exec.TensorMapBytes, mapAlign, unit.Write)
		if err == nil {
			var d descriptor
			d.load(data)
			set(&d, axis, src[len(src)-1][0])
			d.store(data)
		}
		return err
	}
}

// publish copies a map from shared to global memory, once for the warp.
func publish(src, _ [][]uint64, m unit.Machine) error {
	from, err := m.Access(0, isa.Shared, src[1][0], exec.TensorMapBytes, mapAlign, unit.Read)
	if err != nil {
		return err
	}
	to, err := m.Access(0, isa.Global, src[0][0], exec.TensorMapBytes, mapAlign, unit.Write)
	copy(to, from)
	return err
}
