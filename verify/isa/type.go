package isa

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
	F32x2
	U16x2
	S16x2
	U8x4
	S8x4
	B1
	U2
	S2
	U4
	S4
	E4M3
	E5M2
	E2M3
	E3M2
	E2M1
	UE8M0
	UE4M3
	E4M3x2
	E5M2x2
	E2M3x2
	E3M2x2
	E2M1x2
	UE8M0x2
	S2F6x2
	E4M3x4
	E5M2x4
	E2M3x4
	E3M2x4
	E2M1x4
)

type typeKind uint8

const (
	otherKind typeKind = iota
	bitKind
	unsignedKind
	signedKind
	floatKind
	opaqueKind
)

var typeFacts = [...]struct {
	name    string
	kind    typeKind
	bits    uint8
	lanes   uint8
	element Type
}{
	NoType:     {},
	Pred:       {name: ".pred", bits: 1},
	B1:         {name: ".b1", kind: bitKind, bits: 1},
	B8:         {name: ".b8", kind: bitKind, bits: 8},
	B16:        {name: ".b16", kind: bitKind, bits: 16},
	B32:        {name: ".b32", kind: bitKind, bits: 32},
	B64:        {name: ".b64", kind: bitKind, bits: 64},
	B128:       {name: ".b128", kind: bitKind, bits: 128},
	U2:         {name: ".u2", kind: unsignedKind, bits: 2},
	U4:         {name: ".u4", kind: unsignedKind, bits: 4},
	U8:         {name: ".u8", kind: unsignedKind, bits: 8},
	U16:        {name: ".u16", kind: unsignedKind, bits: 16},
	U32:        {name: ".u32", kind: unsignedKind, bits: 32},
	U64:        {name: ".u64", kind: unsignedKind, bits: 64},
	S2:         {name: ".s2", kind: signedKind, bits: 2},
	S4:         {name: ".s4", kind: signedKind, bits: 4},
	S8:         {name: ".s8", kind: signedKind, bits: 8},
	S16:        {name: ".s16", kind: signedKind, bits: 16},
	S32:        {name: ".s32", kind: signedKind, bits: 32},
	S64:        {name: ".s64", kind: signedKind, bits: 64},
	F16:        {name: ".f16", kind: floatKind, bits: 16},
	BF16:       {name: ".bf16", kind: floatKind, bits: 16},
	TF32:       {name: ".tf32", kind: floatKind, bits: 32},
	F32:        {name: ".f32", kind: floatKind, bits: 32},
	F64:        {name: ".f64", kind: floatKind, bits: 64},
	E4M3:       {name: ".e4m3", kind: floatKind, bits: 8},
	E5M2:       {name: ".e5m2", kind: floatKind, bits: 8},
	E2M3:       {name: ".e2m3", kind: floatKind, bits: 8},
	E3M2:       {name: ".e3m2", kind: floatKind, bits: 8},
	E2M1:       {name: ".e2m1", kind: floatKind, bits: 4},
	UE8M0:      {name: ".ue8m0", kind: floatKind, bits: 8},
	UE4M3:      {name: ".ue4m3", kind: floatKind, bits: 8},
	TexRef:     {name: ".texref", kind: opaqueKind, bits: 64},
	SamplerRef: {name: ".samplerref", kind: opaqueKind, bits: 64},
	SurfRef:    {name: ".surfref", kind: opaqueKind, bits: 64},
	U16x2:      {".u16x2", unsignedKind, 32, 2, U16},
	S16x2:      {".s16x2", signedKind, 32, 2, S16},
	U8x4:       {".u8x4", unsignedKind, 32, 4, U8},
	S8x4:       {".s8x4", signedKind, 32, 4, S8},
	F16x2:      {".f16x2", floatKind, 32, 2, F16},
	BF16x2:     {".bf16x2", floatKind, 32, 2, BF16},
	F32x2:      {".f32x2", floatKind, 64, 2, F32},
	E4M3x2:     {".e4m3x2", floatKind, 16, 2, E4M3},
	E5M2x2:     {".e5m2x2", floatKind, 16, 2, E5M2},
	E2M3x2:     {".e2m3x2", floatKind, 16, 2, E2M3},
	E3M2x2:     {".e3m2x2", floatKind, 16, 2, E3M2},
	E2M1x2:     {".e2m1x2", floatKind, 8, 2, E2M1},
	UE8M0x2:    {".ue8m0x2", floatKind, 16, 2, UE8M0},
	S2F6x2:     {".s2f6x2", otherKind, 16, 2, B8},
	E4M3x4:     {".e4m3x4", floatKind, 32, 4, E4M3},
	E5M2x4:     {".e5m2x4", floatKind, 32, 4, E5M2},
	E2M3x4:     {".e2m3x4", floatKind, 32, 4, E2M3},
	E3M2x4:     {".e3m2x4", floatKind, 32, 4, E3M2},
	E2M1x4:     {".e2m1x4", floatKind, 16, 4, E2M1},
}

// ParseType returns the type with the given name, such as ".u32".
func ParseType(name string) (Type, bool) {
	for t := Pred; int(t) < len(typeFacts); t++ {
		if typeFacts[t].name == name {
			return t, true
		}
	}
	return NoType, false
}

// String returns the name of t with its dot.
func (t Type) String() string { return typeFacts[t].name }

// Bits returns the width of t, with all its lanes and their padding. A
// predicate has 1, and an opaque type the 64 of its handle.
func (t Type) Bits() int { return int(typeFacts[t].bits) }

// Bytes returns the width of t in whole bytes.
func (t Type) Bytes() int { return (t.Bits() + 7) / 8 }

// Lanes returns how many values t packs: 2 for .f16x2, and 1 for a scalar.
func (t Type) Lanes() int { return max(1, int(typeFacts[t].lanes)) }

// Element returns the type of one lane of t, which for a scalar is t.
func (t Type) Element() Type {
	if t.IsPacked() {
		return typeFacts[t].element
	}
	return t
}

// IsPacked reports whether t holds several values, as .f16x2 does.
func (t Type) IsPacked() bool { return typeFacts[t].lanes > 1 }

// IsBits reports whether t is untyped bits, such as .b32.
func (t Type) IsBits() bool { return typeFacts[t].kind == bitKind }

// IsUnsigned reports whether t, or each of its lanes, is an unsigned integer.
func (t Type) IsUnsigned() bool { return typeFacts[t].kind == unsignedKind }

// IsSigned reports whether t, or each of its lanes, is a signed integer.
func (t Type) IsSigned() bool { return typeFacts[t].kind == signedKind }

// IsInteger reports whether t is signed or unsigned. Untyped bits are neither.
func (t Type) IsInteger() bool { return t.IsSigned() || t.IsUnsigned() }

// IsFloat reports whether t, or each of its lanes, is a floating-point number.
func (t Type) IsFloat() bool { return typeFacts[t].kind == floatKind }

// IsOpaque reports whether t is .texref, .samplerref or .surfref.
func (t Type) IsOpaque() bool { return typeFacts[t].kind == opaqueKind }

// IsFundamental reports whether a register can be declared with type t (section 5.2.1).
func (t Type) IsFundamental() bool { return Pred <= t && t <= F16x2 || t == F32 || t == F64 }

// WithBits returns the scalar type of t's kind that has the given width, or
// NoType if there is none: S32.WithBits(64) is S64.
func (t Type) WithBits(bits int) Type {
	for other := Pred; int(other) < len(typeFacts); other++ {
		if typeFacts[other].kind == typeFacts[t].kind && other.Bits() == bits && other.IsFundamental() && !other.IsPacked() {
			return other
		}
	}
	return NoType
}
