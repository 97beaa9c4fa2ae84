package ssa

import "strings"

// Value is an operation and its result.
type Value struct {
	ID    int32 // dense within its function, below Func.NumValues
	Op    Op
	Type  Type
	Flags Flags
	Int   int64 // a constant, offset, index or Cond, as Op says
	Args  []*Value
	Block *Block // nil if Op.IsFloating
	Aux   any    // a *Global, *Func, *Signature, *Template or []Case, as Op says
	Access
	Pos Pos

	inline [2]*Value // holds Args when they are few
}

// ReplaceWith makes every use of v, past or future, mean w. It leaves v as a
// Copy, which Func.Finish and the passes remove.
func (v *Value) ReplaceWith(w *Value) {
	v.Op, v.Flags, v.Aux = Copy, 0, nil
	v.SetArgs(w)
}

// SetArgs replaces the arguments of v with a copy of args.
func (v *Value) SetArgs(args ...*Value) { v.Args = append(v.inline[:0], args...) }

// Resolved returns the value that v is a Copy of, or v itself.
func (v *Value) Resolved() *Value {
	if v.Op != Copy {
		return v
	}
	end := v
	for end.Op == Copy {
		end = end.Args[0]
	}
	for v != end {
		v.Args[0], v = end, v.Args[0]
	}
	return end
}

// ResolveArgs replaces each argument that is a Copy by its source.
func (v *Value) ResolveArgs() {
	for i, arg := range v.Args {
		if arg.Op == Copy {
			v.Args[i] = arg.Resolved()
		}
	}
}

// With adds flags to v and returns it.
func (v *Value) With(flags Flags) *Value {
	v.Flags |= flags
	return v
}

// Has reports whether v has all of the flags.
func (v *Value) Has(flags Flags) bool { return v.Flags&flags == flags }

// IsConst reports whether v is the constant n. All bits set, and so true, is -1.
func (v *Value) IsConst(n int64) bool { return v.Op == Const && v.Int == n }

// Uint returns the bits of a Const, zero-extended.
func (v *Value) Uint() uint64 { return zeroExtend(v.Int, v.Type) }

// Float returns the number that an unpacked floating-point Const stands for.
func (v *Value) Float() float64 { return toFloat(v.Int, v.Type) }

// Cond returns the condition of a Cmp.
func (v *Value) Cond() Cond { return Cond(v.Int) }

// Signature returns the signature of the function that a Call or CallIndirect calls.
func (v *Value) Signature() *Signature {
	if callee, ok := v.Aux.(*Func); ok {
		return &callee.Signature
	}
	return v.Aux.(*Signature)
}

// Effects returns what v does besides giving its result.
func (v *Value) Effects() Effects {
	switch v.Op {
	case Asm:
		return v.Aux.(*Template).Effects
	case Load, Store, LoadVector, StoreVector, MemCopy, MemMove, MemSet:
		if v.Order != NotAtomic || v.Has(Volatile) {
			return Reads | Writes | Ordered
		}
	}
	return ops[v.Op].effects
}

// Declares reports whether v is an Asm that declares a register outside any braces, for all of its function to see.
func (v *Value) Declares() bool {
	if v.Op != Asm {
		return false
	}
	before, _, found := strings.Cut(v.Aux.(*Template).Text, ".reg")
	return found && !strings.Contains(before, "{")
}

// AddIncoming gives a Phi its value for the edge from pred. Calls may come in
// any order before Func.Finish, and may name a block twice or name one that
// turns out not to be a predecessor.
func (v *Value) AddIncoming(pred *Block, value *Value) {
	f := pred.Func
	f.incoming = append(f.incoming, incoming{v, pred, value})
}
