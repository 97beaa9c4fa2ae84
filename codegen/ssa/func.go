package ssa

import "slices"

// Func is a kernel or a device function.
type Func struct {
	Name   string
	Pos    Pos
	Module *Module
	Signature
	Linkage  Linkage // ignored in a declaration, which is always extern
	Kernel   bool
	Launch   Launch
	Inlining Inlining
	NoReturn bool
	Keep     bool  // it stays even if unused
	Aliasee  *Func // if set, this function has no blocks and is another name for that one

	// Blocks has the entry first, which no edge leads to. It is empty in a declaration.
	Blocks []*Block

	numValues, numBlocks int32
	valueSlab            []Value
	blockSlab            []Block
	constants            constants
	symbols              map[any]*Value
	incoming             []incoming
}

type incoming struct {
	phi   *Value
	pred  *Block
	value *Value
}

// Block is a basic block.
type Block struct {
	ID     int32 // dense within its function, below Func.NumBlocks
	slot   int32 // a guess at its index in the Preds of a successor that has many
	Func   *Func
	Values []*Value // phis first, and a terminator last

	// No block is twice in either list, so two blocks have at most one edge each way.
	Preds, Succs []*Block

	NoUnroll bool // it heads a loop that ptxas must not unroll

	edges [4]*Block // holds Preds and Succs when they are few
}

// NumValues returns a bound on the IDs of f's values.
func (f *Func) NumValues() int { return int(f.numValues) }

// NumBlocks returns a bound on the IDs of f's blocks.
func (f *Func) NumBlocks() int { return int(f.numBlocks) }

// NewBlock adds an empty block to f.
func (f *Func) NewBlock() *Block {
	if len(f.blockSlab) == 0 {
		f.blockSlab = make([]Block, min(max(f.numBlocks/2, 2), 128))
	}
	b := &f.blockSlab[0]
	f.blockSlab = f.blockSlab[1:]
	b.ID, b.Func, b.Preds, b.Succs = f.numBlocks, f, b.edges[:0:2], b.edges[2:2]
	f.numBlocks++
	f.Blocks = append(f.Blocks, b)
	return b
}

// NewValue returns a value that is in no block yet. Front ends use a Builder instead.
func (f *Func) NewValue(op Op, t Type, args ...*Value) *Value {
	if len(f.valueSlab) == 0 {
		f.valueSlab = make([]Value, min(max(f.numValues/8, 16), 256))
	}
	v := &f.valueSlab[0]
	f.valueSlab = f.valueSlab[1:]
	v.ID, v.Op, v.Type = f.numValues, op, t
	f.numValues++
	v.SetArgs(args...)
	return v
}

// Const returns the constant of type t that has the low bits of n. Equal constants are one Value.
func (f *Func) Const(t Type, n int64) *Value {
	unused := 64 - f.Module.Bits(t)
	return f.intern(Const, t, n<<unused>>unused)
}

// Undef returns a value of type t that may be anything.
func (f *Func) Undef(t Type) *Value { return f.intern(Undef, t, 0) }

// Bool returns a constant predicate.
func (f *Func) Bool(truth bool) *Value {
	if truth {
		return f.Const(Pred, -1)
	}
	return f.Const(Pred, 0)
}

// Float returns the constant of an unpacked floating-point type that is nearest to x.
func (f *Func) Float(t Type, x float64) *Value { return f.Const(t, fromFloat(x, t)) }

// Addr returns the address of g in g's own space, or its Handle if it is Opaque.
func (f *Func) Addr(g *Global) *Value {
	if g.Opaque != NotOpaque {
		return f.symbol(Handle, I64, g)
	}
	return f.symbol(Addr, g.Space.Ptr(), g)
}

// FuncAddr returns the address of callee, for CallIndirect.
func (f *Func) FuncAddr(callee *Func) *Value { return f.symbol(FuncAddr, Ptr, callee) }

func (f *Func) symbol(op Op, t Type, target any) *Value {
	v := f.symbols[target]
	if v == nil {
		if f.symbols == nil {
			f.symbols = map[any]*Value{}
		}
		v = f.NewValue(op, t)
		v.Aux = target
		f.symbols[target] = v
	}
	return v
}

// Finish completes a function once all its blocks are built. It orders the
// arguments of phis, removes replaced values, and drops blocks that nothing
// reaches, which need not have been ended.
func (f *Func) Finish() {
	f.placeIncoming()
	f.SortBlocks()
	f.RemoveCopies()
}

// RemoveCopies makes all uses of each Copy refer to its source, and drops it.
func (f *Func) RemoveCopies() {
	for _, b := range f.Blocks {
		kept := b.Values[:0]
		for _, v := range b.Values {
			if v.Op != Copy {
				v.ResolveArgs()
				kept = append(kept, v)
			}
		}
		b.Values = kept
	}
}

func (f *Func) placeIncoming() {
	if len(f.incoming) == 0 {
		return
	}
	// Going block by block keeps this linear when a block has many predecessors.
	slices.SortStableFunc(f.incoming, func(a, b incoming) int { return int(a.phi.Block.ID - b.phi.Block.ID) })
	index := make([]int32, f.numBlocks)
	var current *Block
	for _, in := range f.incoming {
		if in.phi.Block != current {
			current = in.phi.Block
			for i, pred := range current.Preds {
				index[pred.ID] = int32(i)
			}
		}
		for len(in.phi.Args) < len(current.Preds) {
			in.phi.Args = append(in.phi.Args, f.Undef(in.phi.Type))
		}
		if i := int(index[in.pred.ID]); i < len(current.Preds) && current.Preds[i] == in.pred {
			in.phi.Args[i] = in.value
		}
	}
	f.incoming = nil
}

// Release lets go of all of f's body but an empty entry block, so that it can be collected.
func (f *Func) Release() {
	f.Blocks = []*Block{{Func: f}}
	f.valueSlab, f.blockSlab, f.constants, f.symbols = nil, nil, constants{}, nil
}
