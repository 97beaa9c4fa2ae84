package llvmir

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/codegen/llvmir/internal/wide"
	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/internal/ir"
	"github.com/ptxtool/ptxtool/internal/reuse"
)

// function is the state of translating one body. Its slices serve the next too.
type function struct {
	body      ir.Body
	values    []parts    // by index in body.Locals
	blocks    []blockMap // by index in body.Blocks
	block     *ir.Block
	held      int // how many parts values holds
	phis      []pendingPhi
	math      ssa.Flags                 // what the function's attributes allow
	varargs   *ssa.Value                // the buffer of a variadic function's further arguments
	templates map[string]cachedTemplate // by the name of an intrinsic
	debug     ir.Ref                    // that b.Pos came from
}

// blockMap holds the first and last of the blocks that one of the IR became.
type blockMap struct{ first, last *ssa.Block }

type pendingPhi struct {
	in     *ir.Instr
	phis   []*ssa.Value
	packed bool
}

func (t *translator) define(g *ir.Global) {
	f := t.symbols[g.Index].function
	t.m.Parse(g, &t.body)
	t.b.Builder, t.math, t.debug, t.phis = ssa.NewBuilder(f), mathOf(&g.Attrs), 0, t.phis[:0]
	if t.opts.FastMath {
		t.math |= ssa.FastMath &^ (ssa.NoNaN | ssa.NoInf)
	}
	t.values, t.blocks = reuse.Zeroed(t.values, len(t.body.Locals)), reuse.Zeroed(t.blocks, len(t.body.Blocks))
	t.blocks[0].first, t.held = t.b.Block, 0
	for _, i := range t.body.Order[1:] {
		t.blocks[i].first = f.NewBlock()
	}
	t.receiveParams(g, f)
	for _, i := range t.body.Order {
		t.block, t.b.Block = &t.body.Blocks[i], t.blocks[i].first
		instrs := t.body.Instrs[t.block.Start:t.block.End]
		t.b.Block.Values = slices.Grow(t.b.Block.Values, len(instrs)+len(instrs)/4)
		t.statements(instrs)
		t.blocks[i].last = t.b.Block
	}
	t.connectPhis()
	f.Finish()
	// This is where a use that its definition does not dominate comes to light.
	if fault, ok := errors.AsType[*ssa.Fault](f.Check()); ok {
		if t.pos = g.Pos; fault.Value != nil {
			t.pos = fault.Value.Pos.Input
		}
		if strings.Contains(fault.Reason, "dominate") {
			t.invalid("the definition of an operand does not dominate this use")
		}
		t.invalid("this cannot be translated: %v", fault)
	}
}

func mathOf(attrs *ir.Attributes) (flags ssa.Flags) {
	mode, ok := attrs.Get("denormal-fp-math-f32")
	if !ok {
		mode, _ = attrs.Get("denormal-fp-math")
	}
	environment, _ := attrs.Get("denormal_fpenv")
	if _, single, ok := strings.Cut(environment, "float:"); ok {
		environment = strings.TrimSpace(single)
	}
	old, _ := attrs.Get("nvptx-f32ftz")
	if old == "true" || strings.HasPrefix(mode, "preserve-sign") || strings.HasPrefix(environment, "preservesign") {
		flags |= ssa.FlushToZero
	}
	if unsafe, _ := attrs.Get("unsafe-fp-math"); unsafe == "true" {
		flags |= ssa.Contract | ssa.Reciprocal | ssa.Approximate
	}
	return flags
}

func (t *translator) statements(instrs []ir.Instr) {
	first := len(t.phis)
	for ; instrs[0].Op == ir.Phi; instrs = instrs[1:] {
		t.at(&instrs[0])
		t.phi(&instrs[0])
	}
	for _, p := range t.phis[first:] {
		if t.values[p.in.Result] = p.phis; p.packed {
			t.values[p.in.Result] = t.unpack(p.in.Type, p.phis)
		}
	}
	for i := range instrs {
		in := &instrs[i]
		t.at(in)
		if value := t.instruction(in); in.Result >= 0 {
			t.values[in.Result] = value
			t.held += len(value)
		}
		if t.held > maxHeldParts || t.b.NumValues() > maxValues {
			t.refuse("@%s is too large: once its vectors and aggregates are split, it may have %d operations on %d scalars", t.b.Name, maxValues, maxHeldParts)
		}
	}
}

// at gives the place and the fast-math flags of in to all that is built next.
func (t *translator) at(in *ir.Instr) {
	t.pos, t.b.Pos.Input, t.b.Math = in.Pos, in.Pos, t.math
	if in.Flags&ir.Fast != 0 {
		t.b.Math |= convertFlags(in.Flags & ir.Fast)
	}
	if in.Debug == t.debug {
		return
	}
	t.debug, t.b.Pos = in.Debug, ssa.Pos{Input: in.Pos}
	if in.Debug == 0 {
		return
	}
	place := t.m.Place(in.Debug)
	file := t.fileNumbers[place.File]
	if file == 0 && place.File != "" && len(t.out.Files) < math.MaxUint16 {
		t.out.Files = append(t.out.Files, place.File)
		file = uint16(len(t.out.Files))
		t.fileNumbers[place.File] = file
	}
	if file != 0 && place.Line > 0 && place.Line <= math.MaxInt32 {
		t.b.Pos.File, t.b.Pos.Line, t.b.Pos.Column = file, int32(place.Line), uint16(place.Column)
	}
}

func convertFlags(flags ir.Flags) (converted ssa.Flags) {
	for bit, flag := range [...]ssa.Flags{ // in the order of ir.Flags
		ssa.NoSignedWrap, ssa.NoUnsignedWrap, ssa.Exact, ssa.Disjoint, ssa.NonNegative, 0, ssa.Volatile, ssa.Invariant,
		ssa.NoNaN, ssa.NoInf, ssa.NoSignedZero, ssa.Reciprocal, ssa.Contract, ssa.Approximate, ssa.Reassociate,
	} {
		if flags>>bit == 0 {
			break
		}
		converted |= flag * ssa.Flags(flags>>bit&1)
	}
	return converted
}

// phi keeps narrow lanes packed where it can, so that a loop does not repack them each time round.
func (t *translator) phi(in *ir.Instr) {
	pieces, packed := t.shape(in.Type).parts, t.staysPacked(in)
	if packed {
		pieces = t.registers(in.Type)
	}
	phis := t.b.Slice(len(pieces))
	for i, piece := range pieces {
		phis[i] = t.b.Phi(piece.Type)
	}
	t.phis = append(t.phis, pendingPhi{in, phis, packed})
}

func (t *translator) connectPhis() {
	for _, p := range t.phis {
		t.at(p.in)
		for i := 0; i < len(p.in.Args); i += 2 {
			from := &t.blocks[t.body.Target(&p.in.Args[i+1])]
			if from.last == nil {
				continue
			}
			value := t.incoming(from, &p.in.Args[i], p.packed)
			for j, phi := range p.phis {
				phi.AddIncoming(from.last, value[j])
			}
		}
	}
}

// incoming builds what a phi's operand needs at the end of the block it comes from.
func (t *translator) incoming(from *blockMap, v *ir.Value, packed bool) []*ssa.Value {
	block := from.last
	terminator := block.Terminator()
	t.b.Block, block.Values = block, block.Values[:len(block.Values)-1]
	value := t.operand(v)
	if packed {
		value = t.pack(v.Type, value)
	}
	if t.b.Block != block {
		t.refuse("this constant expression is not supported in a phi")
	}
	t.b.Append(terminator)
	return value
}

func (t *translator) target(label *ir.Value) *ssa.Block { return t.blocks[t.body.Target(label)].first }

func (t *translator) terminator(in *ir.Instr) {
	switch args := in.Args; {
	case in.Op == ir.Unreachable:
		t.b.Unreachable()
	case in.Op == ir.Ret && len(args) == 0:
		t.b.Return()
	case in.Op == ir.Ret:
		t.b.Return(t.toFields(t.b.Result, &args[0])...)
	case in.Op == ir.Switch:
		t.switchOn(in)
	case len(args) == 1:
		t.b.Jump(t.target(&args[0]))
	default:
		// libdevice hides what a target lacks behind __nvvm_reflect, so this folds even at -O0.
		if cond := t.scalar(&args[0]); cond.Op == ssa.Const {
			t.b.Jump(t.target(&args[2-cond.Uint()]))
		} else {
			t.b.If(cond, t.target(&args[1]), t.target(&args[2]))
		}
	}
	if in.Note != 0 && t.forbidsUnrolling(in.Note) {
		for i := range in.Args {
			if label := &in.Args[i]; label.Type.Kind == ir.Label && t.body.Blocks[t.body.Target(label)].Rank <= t.block.Rank {
				t.target(label).NoUnroll = true
			}
		}
	}
}

func (t *translator) forbidsUnrolling(loop ir.Ref) bool {
	return slices.ContainsFunc(t.m.Items(loop), func(hint ir.Item) bool {
		if hint.Node == loop {
			return false
		}
		items := t.m.Items(hint.Node)
		return len(items) == 1 && items[0].Text == "llvm.loop.unroll.disable" ||
			len(items) == 2 && items[0].Text == "llvm.loop.unroll.count" && t.itemNumber(items[1]) == 1
	})
}

func (t *translator) switchOn(in *ir.Instr) {
	x, cases := t.b.Fill(t.integer(&in.Args[0]), false), in.Args[2:]
	values, targets := make([]int64, len(cases)/2), make([]*ssa.Block, len(cases)/2)
	key, otherwise := x.Limbs[0], t.target(&in.Args[1])
	if x.Bits > 64 {
		key = t.b.Const(ssa.I32, -1)
	}
	for i := range values {
		values[i], targets[i] = int64(cases[2*i].Bits), t.target(&cases[2*i+1])
		if x.Bits > 64 { // switch on the number of the case that is equal
			equal := t.b.Compare(ssa.Eq, x, wide.Int{Limbs: t.operand(&cases[2*i]), Bits: x.Bits})
			values[i], key = int64(i), t.b.Select(equal, t.b.Const(ssa.I32, int64(i)), key)
		}
	}
	if key.Op != ssa.Const {
		t.b.Switch(key, otherwise, values, targets)
	} else if i := slices.Index(values, int64(key.Uint())); i >= 0 {
		t.b.Jump(targets[i])
	} else {
		t.b.Jump(otherwise)
	}
}
