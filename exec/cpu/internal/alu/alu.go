// Package alu gives the meaning of PTX's register-to-register instructions, for
// one thread and bit for bit. Decode turns an instruction into plain functions
// of bit patterns, which the executor applies lane by lane.
//
// Where the manual leaves a result open, the package gives what an H100 gives.
package alu

import (
	"fmt"
	"math"
	"slices"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Func computes one result from up to four sources. It ignores source bits
// above the width of their type. Predicates are 0 or 1. The result is
// zero-extended, except that cvt sign-extends a signed integer to 64 bits.
type Func func(a, b, c, d uint64) uint64

// Op is a decoded instruction. All its functions take the same arguments, so
// read every source before writing any result.
type Op struct {
	// Sources are the arguments in order. Their negations and selectors are
	// already part of the functions.
	Sources []verify.Operand
	// Results has an entry for each destination that is not a sink.
	Results []Result
	// CarryIn says that the fourth argument is the carry flag.
	CarryIn bool
	// CarryOut, unless nil, gives the new carry flag.
	CarryOut Func
}

// Result is a destination and the function that computes it.
type Result struct {
	Dest verify.Operand
	Func Func
}

// Has reports whether Decode knows instructions with the given opcode.
func Has(opcode string) bool { return lookup(opcode) != nil }

// Decode returns the meaning of an instruction of p that has passed the
// verifier. The error names the part of it that is not implemented.
func Decode(p *verify.Program, in *verify.Instr) (Op, error) {
	entry := lookup(in.Opcode)
	if entry == nil || len(in.Types) == 0 || len(in.Operands) < 2 {
		return Op{}, fmt.Errorf("%s is not implemented", in.Text)
	}
	d := &decoder{Modifiers: NewModifiers(in.Mnemonic), program: p, types: in.Types, dest: in.Operands[0]}
	d.op.Sources = slices.Clone(in.Operands[1:])
	d.mapDoubles()
	first := entry.decode(d)
	if err := d.Check(first != nil && len(d.op.Sources) <= 4); err != nil {
		return Op{}, err
	}
	dests := []verify.Operand{d.dest}
	if d.dest.Kind == verify.Pair {
		dests = d.dest.Elems
	}
	for i, f := range []Func{first, d.second}[:len(dests)] {
		if f == nil {
			return Op{}, fmt.Errorf("a second result of %s is not implemented", in.Text)
		}
		if dests[i].Kind != verify.Sink {
			d.op.Results = append(d.op.Results, Result{plain(dests[i]), d.withNegations(f)})
		}
	}
	for i, source := range d.op.Sources {
		d.op.Sources[i] = plain(source)
	}
	return d.op, nil
}

// plain returns an operand without its negation and selector.
func plain(o verify.Operand) verify.Operand {
	if o.Is(verify.Selected) {
		o.Value = 0
	}
	o.Flags &^= verify.Negated | verify.Selected
	return o
}

// decoder holds what is left of an instruction while its parts are consumed.
type decoder struct {
	Modifiers
	program *verify.Program
	types   []isa.Type
	dest    verify.Operand
	second  Func // the q of p|q
	op      Op
}

// withNegations makes f invert the predicates that are written !p.
func (d *decoder) withNegations(f Func) Func {
	var flip [4]uint64
	for i, source := range d.op.Sources {
		flip[i] = bit(source.Is(verify.Negated))
	}
	if flip == [4]uint64{} {
		return f
	}
	return func(a, b, c, e uint64) uint64 { return f(a^flip[0], b^flip[1], c^flip[2], e^flip[3]) }
}

// mapDoubles applies map_f64_to_f32, under which an f64 is an f32 in the low
// half of its storage (manual, 11.1.2).
func (d *decoder) mapDoubles() {
	if !slices.Contains(d.program.Options, "map_f64_to_f32") {
		return
	}
	d.types = slices.Clone(d.types)
	for i, t := range d.types {
		if t == isa.F64 {
			d.types[i] = isa.F32
		}
	}
	for i, source := range d.op.Sources {
		if source.Kind == verify.Immediate && source.Type == isa.F64 {
			d.op.Sources[i].Value = fromSingle(float32(math.Float64frombits(source.Value)))
		}
	}
}

// lanewise applies f to each lane of a packed type.
func lanewise(t isa.Type, f Func) Func {
	if f == nil || !t.IsPacked() {
		return f
	}
	width, total := t.Element().Bits(), t.Bits()
	return func(a, b, c, _ uint64) (packed uint64) {
		for at := 0; at < total; at += width {
			packed |= f(a>>at, b>>at, c>>at, 0) << at
		}
		return packed
	}
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
