// Package matrix gives the meaning of the instructions that a warp or a
// warpgroup executes on matrices: ldmatrix, stmatrix, movmatrix, wmma, mma and
// wgmma, dense and sparse (manual, 9.7.14 and 9.7.15).
//
// The manual leaves open how products are summed, and how wmma spreads a matrix
// over threads. Both follow an H100, whatever the module's target.
package matrix

import (
	"fmt"
	"slices"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/alu"
	"github.com/ptxtool/ptxtool/exec/cpu/internal/unit"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

const (
	warp      = 32
	warpgroup = 4 * warp
)

// run is the type of unit.Op.Run.
type run = func(src, dst [][]uint64, m unit.Machine) error

// decoderOf returns the function for an opcode. It gives nil for a form it does not know.
func decoderOf(opcode string) func(*decoder) run {
	switch opcode {
	case "ldmatrix", "stmatrix":
		return transferTiles
	case "movmatrix":
		return transposeTile
	case "mma":
		return warpMultiply
	case "wmma":
		return opaqueFragments
	case "wgmma":
		return warpgroupMultiply
	}
	return nil
}

// Has reports whether Decode knows instructions with the given opcode.
func Has(opcode string) bool { return decoderOf(opcode) != nil }

// Decode returns the meaning of an instruction that has passed the verifier.
// The error names the part of it that is not implemented.
func Decode(_ *verify.Program, in *verify.Instr) (*unit.Op, error) {
	d := &decoder{Modifiers: alu.NewModifiers(in.Mnemonic), operands: in.Operands, op: unit.Op{Lanes: warp}}
	d.Take(".sync")
	d.Take(".aligned")
	if decode := decoderOf(in.Opcode); decode != nil {
		d.op.Run = decode(d)
	}
	if err := d.Check(d.op.Run != nil && !d.malformed && len(d.operands) == 0); err != nil {
		return nil, err
	}
	return &d.op, nil
}

// decoder consumes the modifiers of an instruction, and its operands in order.
type decoder struct {
	alu.Modifiers
	operands  []verify.Operand
	malformed bool
	op        unit.Op
}

// next consumes an operand of count scalars.
func (d *decoder) next(count int) []verify.Operand {
	var scalars []verify.Operand
	if len(d.operands) > 0 {
		scalars, d.operands = d.operands[:1], d.operands[1:]
		if scalars[0].Kind == verify.Vector {
			scalars = scalars[0].Elems
		}
	}
	if len(scalars) != count {
		d.malformed = true
		return make([]verify.Operand, count)
	}
	return scalars
}

// source consumes an operand of count scalars, and returns the index of its first in Sources.
func (d *decoder) source(count int) int {
	d.op.Sources = append(d.op.Sources, d.next(count)...)
	return len(d.op.Sources) - count
}

func (d *decoder) dest(count int) { d.op.Dests = slices.Clone(d.next(count)) }

func (d *decoder) immediate() int { return int(int32(d.next(1)[0].Value)) }

func (d *decoder) space() isa.Space {
	if d.Choose(".shared", ".shared::cta", ".global") == "" {
		return isa.Generic
	}
	return d.Spaces[0]
}

// shape has the extents of a product: A is m×k, B is k×n, and C and D are m×n.
type shape struct{ m, n, k int }

func (d *decoder) shape() (s shape, ok bool) {
	for _, word := range d.Mnemonic.Modifiers {
		if _, err := fmt.Sscanf(word, ".m%dn%dk%d", &s.m, &s.n, &s.k); err == nil {
			return s, d.Take(word)
		}
	}
	return s, false
}
