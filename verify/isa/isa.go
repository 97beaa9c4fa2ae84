// Package isa is the instruction table of PTX, with the types, state spaces,
// versions and targets that it speaks of. The verifier checks against it, the
// executor decodes through it, the back end asks it what a target has, and the
// test generators enumerate it.
package isa

import "slices"

// Version is a PTX ISA version times ten: 92 is PTX 9.2.
type Version uint8

// Target is an architecture: sm_90a is {90, 'a'}.
type Target struct {
	SM     uint16
	Suffix byte // 0, 'a' or 'f'
}

// Type is a type that an instruction or a declaration names.
type Type uint8

// The types.
const (
	NoType Type = iota
	Pred
	B8
	B16
	B32
	B64
	B128
	U8
	U16
	U32
	U64
	S8
	S16
	S32
	S64
	F16
	F16x2
	BF16
	BF16x2
	TF32
	F32
	F64
	TexRef
	SamplerRef
	SurfRef
)

// Space is a state space.
type Space uint8

// The state spaces. ".shared::cta" is Shared, and ".param::entry" and
// ".param::func" are Param.
const (
	Generic Space = iota // no space is named
	Reg
	SReg
	Const
	Global
	Local
	Param
	Shared
	SharedCluster
	Tex
)

// Mnemonic is an opcode with its modifiers, taken apart. Equal text gives the
// same *Mnemonic, so what follows from it can be worked out once and cached.
type Mnemonic struct {
	Text      string   // "ld.global.v4.f32"
	Opcode    string   // the first word: "ld"
	Modifiers []string // all other words with their dots, in source order
	Types     []Type   // the modifiers that are types, in order
	Spaces    []Space  // the modifiers that are state spaces, in order
	Vector    int      // 4 for .v4, or 0
}

// Has reports whether m has a modifier, given with its dot.
func (m *Mnemonic) Has(modifier string) bool { return slices.Contains(m.Modifiers, modifier) }
