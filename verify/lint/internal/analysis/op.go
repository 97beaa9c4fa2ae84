package analysis

import "github.com/ptxtool/ptxtool/verify/isa"

// Op is what the analyses need to know of a mnemonic.
type Op struct {
	Kind   Kind
	Traits Traits
	Space  isa.Space // the first that it names
	Places []Place   // for its operands in brackets, in order

	queue            queue
	action           action
	bits, resultBits uint8
	signed, float    bool
	outcomes         outcome // for which a Compare holds
	combine          Kind    // how a Compare joins its result to a predicate
}

// Kind is a class of instruction.
type Kind uint8

// The kinds. Those from Move to Select are on scalars, and compute can evaluate them.
const (
	Other Kind = iota
	Move
	Add
	Sub
	Mul
	MulHigh
	Mad
	Shl
	Shr
	And
	Or
	Xor
	Not
	Neg
	Min
	Max
	Div
	Rem
	Extract
	Convert
	Compare
	Select

	ToGeneric
	FromGeneric
	MapShared
	Alloca
	Load
	Store
	Atomic
	Call
	Jump
	Return
	Barrier // of a block
	Shuffle
	Vote  // gives all the lanes that take part one result
	Elect // gives them different ones
	Multiply
)

func (k Kind) computable() bool { return Move <= k && k <= Select }

// Traits are properties that cut across kinds.
type Traits uint32

// The traits.
const (
	ReadsCarry Traits = 1 << iota
	WritesCarry
	Calls
	TestsSpace   // isspacep
	Converts     // cvta
	NonCoherent  // ld.global.nc, or ldu
	Uniform      // .uni, or ldu
	Aligned      // all lanes of a warp must execute it together
	Masked       // its last operand is a member mask
	Synchronizes // a barrier of a block or of a cluster
	Shuffles
	HasField // it reads only the low bits of some operand
	votes
	Asynchronous // starts, groups or awaits work that does not wait
	acts         // it does more than to write registers
	varies       // its result differs among threads; a function has this too if it reads such a special register
	picksBits    // its result may depend on only a part of an operand

	collective = Aligned | Masked | Synchronizes | Calls
)

// Is reports whether op has any of the traits.
func (op *Op) Is(traits Traits) bool { return op.Traits&traits != 0 }

func newOp(m *isa.Mnemonic) *Op {
	op := &Op{Places: placesOf(m)}
	if len(m.Spaces) > 0 {
		op.Space = m.Spaces[0]
	}
	if len(m.Types) > 0 {
		source := m.Types[len(m.Types)-1]
		op.bits, op.resultBits = uint8(source.Bits()), uint8(m.Types[0].Bits())
		op.signed, op.float = source.IsSigned(), source.IsFloat()
	}
	op.Kind = kindOf(m)
	if op.Kind == Other {
		op.classifyArithmetic(m)
	}
	if op.Traits = traitsOf(m, op.Kind); op.Is(Asynchronous) {
		op.queue, op.action = queueOf(m)
	}
	return op
}

func kindOf(m *isa.Mnemonic) Kind {
	switch m.Opcode {
	case "mov":
		return Move
	case "selp":
		return Select
	case "cvta":
		if m.Has(".to") {
			return FromGeneric
		}
		return ToGeneric
	case "mapa":
		return MapShared
	case "alloca":
		return Alloca
	case "ld", "ldu":
		return Load
	case "st":
		return Store
	case "atom", "red":
		return Atomic
	case "call":
		return Call
	case "bra", "brx":
		return Jump
	case "ret":
		return Return
	case "bar", "barrier":
		if !m.Has(".warp") && !m.Has(".cluster") {
			return Barrier
		}
	case "shfl":
		return Shuffle
	case "vote", "redux", "activemask":
		return Vote
	case "match":
		if m.Has(".all") {
			return Vote
		}
	case "elect":
		return Elect
	case "wgmma":
		if m.Has(".mma_async") {
			return Multiply
		}
	}
	return Other
}

func (op *Op) classifyArithmetic(m *isa.Mnemonic) {
	for _, t := range m.Types {
		if t.IsPacked() || t.Bits() > 64 || t.IsFloat() && (m.Opcode != "setp" || t.Bits() < 32) {
			return
		}
	}
	if m.Has(".sat") || m.Has(".relu") || m.Has(".pack") || m.Opcode == "mad" && m.Has(".hi") {
		return
	}
	if m.Has(".wide") {
		op.resultBits *= 2
	}
	switch op.Kind = arithmeticKind(m.Opcode); {
	case op.Kind == Mul && m.Has(".hi"):
		op.Kind = MulHigh
	case op.Kind == Compare:
		op.resultBits = 1
		for _, word := range m.Modifiers {
			op.outcomes |= outcomesOf(word)
			if kind := arithmeticKind(word[1:]); kind != Other {
				op.combine = kind
			}
		}
	}
}

func arithmeticKind(opcode string) Kind {
	for kind, name := range [...]string{
		Add: "add", Sub: "sub", Mul: "mul", Mad: "mad", Shl: "shl", Shr: "shr", And: "and", Or: "or", Xor: "xor", Not: "not",
		Neg: "neg", Min: "min", Max: "max", Div: "div", Rem: "rem", Extract: "bfe", Convert: "cvt", Compare: "setp",
	} {
		if name == opcode {
			return Kind(kind)
		}
	}
	return Other
}

func traitsOf(m *isa.Mnemonic, kind Kind) (traits Traits) {
	add := func(t Traits, holds bool) {
		if holds {
			traits |= t
		}
	}
	add(WritesCarry, m.Has(".cc"))
	add(votes, kind == Vote || m.Opcode == "match")
	add(varies, kind == Atomic || kind == Elect)
	add(HasField, kind == Shuffle || m.Opcode == "lop3" || m.Opcode == "prmt")
	add(NonCoherent, m.Has(".nc"))
	add(Aligned, m.Has(".aligned"))
	switch m.Opcode {
	case "addc", "subc", "madc":
		traits |= ReadsCarry
	case "call":
		traits |= Calls | acts
		fallthrough
	case "bra", "brx", "ret":
		add(Uniform, m.Has(".uni"))
	case "ldu":
		traits |= Uniform | NonCoherent
	case "isspacep":
		traits |= TestsSpace
	case "cvta":
		traits |= Converts
	case "bar", "barrier":
		traits |= acts
		add(Masked, m.Has(".warp"))
		add(Synchronizes, !m.Has(".warp"))
		add(Aligned, m.Opcode == "bar" && kind == Barrier)
	case "shfl", "vote", "redux", "match", "elect":
		add(Masked, m.Has(".sync"))
		add(Shuffles, kind == Shuffle)
	case "cp", "wgmma", "tcgen05":
		traits |= Asynchronous
	case "mbarrier":
		traits |= acts
		add(Asynchronous, m.Has(".try_wait") || m.Has(".test_wait"))
	case "atom":
		traits |= acts
	case "and", "shl", "shr", "shf", "bfe", "bfi", "prmt", "lop3", "cvt", "szext", "dp2a", "dp4a":
		traits |= picksBits
	}
	return traits
}
