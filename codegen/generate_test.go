package codegen_test

import (
	"math/rand/v2"
	"slices"

	"github.com/ptxtool/ptxtool/codegen/ssa"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Each thread of a random kernel owns a record: bytes that it reads and writes
// at will, and then a slot for the last value of each variable.
const (
	scratchBytes = 64
	recordBytes  = 512
)

// generator builds a random function whose every result is defined.
type generator struct {
	*ssa.Builder
	*rand.Rand
	target    isa.Target
	types     []ssa.Type
	variables []variable
	counters  []variable   // of the loops around this place; they are only read
	recent    []*ssa.Value // values that dominate this place
	regions   []*ssa.Value // of scratchBytes each, aligned to 16
	callee    *ssa.Func
}

type variable struct {
	typ     ssa.Type
	address *ssa.Value
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) chance(oneIn int) bool { return g.IntN(oneIn) == 0 }

func (g *generator) intType() ssa.Type {
	return pick(g, ssa.I8, ssa.I16, ssa.I32, ssa.I32, ssa.I64, ssa.I64)
}

// randomModule returns a module whose first function is a kernel that takes a pointer to the records.
func randomModule(random *rand.Rand, target isa.Target, addressBits int) *ssa.Module {
	m := &ssa.Module{AddressBits: addressBits, ShortPointers: random.IntN(4) == 0}
	g := &generator{Rand: random, target: target, types: []ssa.Type{ssa.I8, ssa.I16, ssa.I32, ssa.I32, ssa.I64, ssa.I64}}
	// Before sm_20, arithmetic flushes subnormal numbers.
	if target.SM >= 20 && g.chance(2) {
		g.types = append(g.types, ssa.F16, ssa.BF16, ssa.F32, ssa.F64)
	}
	kernel := m.NewFunc("random", ssa.Signature{Params: []ssa.Param{ssa.ScalarParam(ssa.Ptr)}})
	kernel.Kernel, kernel.Linkage = true, ssa.Visible
	if g.chance(2) {
		g.callee = g.helper(m)
	}
	g.Builder = ssa.NewBuilder(kernel)
	thread := g.Special(ssa.ThreadX)
	record := g.PtrAdd(g.Args[0], g.BinaryConst(ssa.Mul, thread, recordBytes))
	g.body(record, thread)
	for i, v := range g.variables {
		g.Store(record, scratchBytes+8*int64(i), g.read(v), 8)
	}
	g.MemCopy(g.PtrOffset(record, recordBytes-scratchBytes), g.regions[1], g.Const(ssa.I32, scratchBytes), 16, 16)
	g.Return()
	kernel.Finish()
	return m
}

// helper builds a device function with each kind of parameter.
func (g *generator) helper(m *ssa.Module) *ssa.Func {
	packed := ssa.Param{Kind: ssa.Bytes, Size: 14, Align: 2, Fields: []ssa.Field{{Type: ssa.Pred}, {Type: ssa.I32, Offset: 1}, {Type: ssa.I64, Offset: 6}}}
	memory := pick(g, ssa.ScalarParam(ssa.Ptr), ssa.Param{Kind: ssa.ByValue, Size: scratchBytes, Align: 16, Fields: []ssa.Field{{Type: ssa.Ptr}}})
	narrow := ssa.Param{Fields: []ssa.Field{{Type: pick(g, ssa.Pred, ssa.I8, ssa.I16), Signed: g.chance(2)}}}
	f := m.NewFunc("helper", ssa.Signature{Params: []ssa.Param{memory, narrow, packed}, Result: pick(g, &narrow, &packed)})
	f.Inlining = pick(g, ssa.InlineAuto, ssa.InlineNever)
	g.Builder = ssa.NewBuilder(f)
	g.body(g.Args[0], g.Args[1:]...)
	g.Return(g.values(f.ResultTypes())...)
	f.Finish()
	return f
}

func (g *generator) body(memory *ssa.Value, inputs ...*ssa.Value) {
	local := g.Alloca(scratchBytes, 16)
	g.MemCopy(local, memory, g.Const(ssa.I32, scratchBytes), 16, 16)
	g.regions, g.recent, g.variables = []*ssa.Value{memory, local}, slices.Clone(inputs), nil
	for i, t := range slices.Concat(g.types, g.types) {
		v := variable{t, g.Alloca(8, 8)}
		first := g.Load(g.Module.IntType(t), memory, int64(i%8*8), 8)
		if g.variables = append(g.variables, v); t.IsFloat() {
			first = g.withoutNaN(g.Convert(ssa.Bitcast, t, first))
		}
		g.write(v, first)
	}
	g.statements(3)
}

func (g *generator) read(v variable) *ssa.Value     { return g.Load(v.typ, v.address, 0, 8) }
func (g *generator) write(v variable, x *ssa.Value) { g.Store(v.address, 0, x, 8) }

func (g *generator) values(types []ssa.Type) (values []*ssa.Value) {
	for _, t := range types {
		values = append(values, g.value(t, 2))
	}
	return values
}

// scoped runs build, and forgets the values that it made.
func (g *generator) scoped(build func()) {
	recent := len(g.recent)
	build()
	g.recent = g.recent[:recent]
}

func (g *generator) statements(depth int) {
	for range 1 + g.IntN(2+depth) {
		switch choice := g.IntN(16); {
		case choice < 5:
			v := pick(g, g.variables...)
			g.write(v, g.value(v.typ, 3))
		case choice < 9 || depth == 0:
			g.memoryStatement()
		case choice < 12:
			g.conditional(depth)
		case choice < 14:
			g.countedLoop(depth)
		case choice == 14:
			g.tangle(depth)
		case g.callee != nil:
			args := append([]*ssa.Value{pick(g, g.regions...)}, g.values(g.callee.ArgTypes()[1:])...)
			for _, result := range g.Call(g.callee, args...) {
				v := g.variables[g.IntN(6)]
				g.write(v, g.Resize(result, v.typ, false))
			}
		}
	}
}

func (g *generator) conditional(depth int) {
	after, arms := g.NewBlock(), []*ssa.Block{g.NewBlock(), g.NewBlock()}
	if g.chance(4) {
		arms = append(arms, g.NewBlock(), g.NewBlock())
		var values []int64
		var targets []*ssa.Block
		for n, stride := -g.Int64N(4), pick[int64](g, 1, 2, 9); len(values) < 9; n += 1 + g.Int64N(stride) {
			values, targets = append(values, n), append(targets, pick(g, arms...))
		}
		g.Switch(g.BinaryConst(ssa.SRem, g.value(g.intType(), 1), 13), pick(g, after, arms[0]), values, targets)
	} else {
		g.If(g.value(ssa.Pred, 2), arms[0], pick(g, after, arms[1]))
	}
	for i, arm := range arms {
		g.Block = arm
		if g.chance(2) {
			v := pick(g, g.variables...)
			g.scoped(func() { g.write(v, g.value(v.typ, 1)) })
		} else {
			g.scoped(func() { g.statements(depth - 1) })
		}
		g.Jump(pick(g, slices.Concat(arms[i+1:], []*ssa.Block{after, after})...))
	}
	g.Block = after
}

// countedLoop counts up or down, by steps that may wrap round, and tests before or after its body.
func (g *generator) countedLoop(depth int) {
	counter, fuel := variable{g.intType(), g.Alloca(8, 8)}, variable{ssa.I32, g.Alloca(8, 8)}
	near := func() *ssa.Value {
		return pick(g, g.Const(counter.typ, g.Int64N(8)), g.constant(counter.typ), g.BinaryConst(ssa.And, g.value(counter.typ, 1), 7), g.value(counter.typ, 0))
	}
	bound, step, cond := near(), pick[int64](g, 1, 1, 1, -1, 2, -3, 100), g.cond(counter.typ)
	g.write(counter, near())
	g.write(fuel, g.Const(ssa.I32, 0))
	head, body, latch, after := g.NewBlock(), g.NewBlock(), g.NewBlock(), g.NewBlock()
	test := func() { g.If(g.Cmp(cond, g.read(counter), bound), body, after) }
	rotated := g.chance(2)
	g.Jump(head)
	g.Block = head
	test()

	g.Block, g.counters = body, append(g.counters, counter, fuel)
	g.scoped(func() { g.statements(depth - 1) })
	g.counters = g.counters[:len(g.counters)-2]
	g.write(fuel, g.BinaryConst(ssa.Add, g.read(fuel), 1))
	g.If(g.CmpConst(ssa.Lt, g.read(fuel), 5), latch, after)
	g.Block = latch
	g.write(counter, g.promising(g.BinaryConst(ssa.Add, g.read(counter), step)))
	if rotated {
		test()
	} else {
		g.Jump(head)
	}
	g.Block = after
	g.recent = append(g.recent, g.read(counter))
}

// tangle builds blocks that jump to each other at random, and so loops with several entries.
func (g *generator) tangle(depth int) {
	fuel, after := variable{ssa.I32, g.Alloca(8, 8)}, g.NewBlock()
	blocks := []*ssa.Block{g.NewBlock(), g.NewBlock(), g.NewBlock()}
	branch := func() { g.If(g.value(ssa.Pred, 1), pick(g, blocks...), pick(g, blocks...)) }
	g.write(fuel, g.Const(ssa.I32, 6))
	branch()
	for _, b := range blocks {
		g.Block = b
		g.scoped(func() {
			g.statements(max(depth-2, 0))
			g.write(fuel, g.BinaryConst(ssa.Sub, g.read(fuel), 1))
			more := g.NewBlock()
			g.If(g.CmpConst(ssa.Gt, g.read(fuel), 0), more, after)
			g.Block = more
			branch()
		})
	}
	g.Block = after
}

// address returns a pointer to 32 bytes of a region, and its alignment.
func (g *generator) address() (*ssa.Value, int) {
	p, align := pick(g, g.regions...), pick(g, 1, 2, 4, 8, 16, 16)
	if g.target.SM >= 20 && g.chance(8) {
		p = g.Select(g.value(ssa.Pred, 1), p, pick(g, g.regions...))
	}
	if g.chance(2) {
		return g.PtrOffset(p, g.Int64N(32)&-int64(align)), align
	}
	index := g.BinaryConst(ssa.And, g.value(pick(g, ssa.I32, ssa.I64), 1), int64(15/align))
	index = g.promising(g.BinaryConst(ssa.Add, index, g.Int64N(2)))
	index = g.Resize(index, ssa.I64, g.chance(2))
	return g.PtrAdd(p, g.promising(g.BinaryConst(ssa.Mul, index, int64(align)))), align
}

func (g *generator) memoryStatement() {
	p, align := g.address()
	size := pick(g, g.Const(ssa.I32, g.Int64N(33)), g.BinaryConst(ssa.And, g.value(ssa.I32, 0), pick[int64](g, 31, 24)))
	switch t := g.intType(); g.IntN(8) {
	case 0:
		from, fromAlign := g.address()
		g.MemMove(p, from, size, align, fromAlign)
	case 1:
		g.MemSet(p, g.value(ssa.I8, 1), size, align)
	case 2:
		if g.target.SM >= 12 {
			g.atomic(t)
		}
	default:
		other, otherAlign := g.address()
		for offset := int64(0); offset < 24 && !g.chance(6); offset += g.Module.Size(t) {
			if g.chance(4) {
				t, p, other, align, otherAlign = g.intType(), other, p, otherAlign, align
			}
			if g.chance(2) {
				g.Store(p, offset, g.value(t, 1), ssa.AlignAt(align, offset))
			} else {
				v := g.variables[g.IntN(6)]
				g.write(v, g.Binary(ssa.Xor, g.read(v), g.Resize(g.Load(t, p, offset, ssa.AlignAt(align, offset)), v.typ, g.chance(2))))
			}
		}
	}
}

func (g *generator) atomic(t ssa.Type) {
	p := g.PtrOffset(g.regions[0], g.Int64N(scratchBytes)&-g.Module.Size(t))
	if !g.Kernel {
		return // the memory may be local, which atom cannot reach through a generic pointer
	}
	order, scope := ssa.Relaxed+ssa.Ordering(g.IntN(5)), ssa.Scope(g.IntN(5))
	update := ssa.Update(g.IntN(int(ssa.AtomicSubSat) + 1))
	if update >= ssa.AtomicFMin && update <= ssa.AtomicFMaximum {
		g.recent = append(g.recent, g.CompareSwap(p, pick(g, g.value(t, 0), g.Load(t, p, 0, 1)), g.value(t, 1), order, scope))
	} else {
		g.recent = append(g.recent, g.Atomic(update, p, g.value(t, 1), order, scope))
	}
}

func (g *generator) constant(t ssa.Type) *ssa.Value {
	if t.IsFloat() {
		return g.Float(t, pick(g, 0, 1, -1, 0.5, 2.5, -4, 3, 1e-3, 300))
	}
	power := int64(1) << g.IntN(t.Bits())
	return g.Const(t, pick(g, 0, 1, -1, g.Int64N(10), -g.Int64N(10), g.Int64N(70), power, power-1, -power, 1<<(t.Bits()-1)-1-g.Int64N(3), int64(g.Uint64())))
}

func (g *generator) cond(t ssa.Type) ssa.Cond {
	if t.IsFloat() {
		return ssa.Cond(g.IntN(16))
	}
	return ssa.Cond(1+g.IntN(6)) | pick(g, 0, ssa.Unsigned)
}

// promising gives v every promise that it might keep. The interpreter takes away those that it breaks.
func (g *generator) promising(v *ssa.Value) *ssa.Value {
	switch v.Op {
	case ssa.Add, ssa.Sub, ssa.Mul, ssa.Shl, ssa.Trunc:
		v.Flags = pick(g, 0, ssa.NoSignedWrap, ssa.NoUnsignedWrap, ssa.NoSignedWrap|ssa.NoUnsignedWrap)
	case ssa.Or:
		v.Flags = pick(g, 0, ssa.Disjoint)
	case ssa.ZExt:
		v.Flags = pick(g, 0, ssa.NonNegative)
	case ssa.SDiv, ssa.LShr, ssa.AShr:
		v.Flags = pick(g, 0, ssa.Exact)
	}
	return v
}

func (g *generator) withoutNaN(x *ssa.Value) *ssa.Value {
	return g.Select(g.Cmp(ssa.Unordered, x, x), g.Float(x.Type, 7), x)
}

func (g *generator) value(t ssa.Type, depth int) *ssa.Value {
	var v *ssa.Value
	switch {
	case depth <= 0 || g.chance(6):
		return g.leaf(t)
	case g.chance(10):
		v = g.Select(g.value(ssa.Pred, depth-1), g.value(t, depth-1), g.value(t, depth-1))
	case t == ssa.Pred:
		v = g.predicate(depth - 1)
	case t.IsFloat():
		v = g.withoutNaN(g.float(t, depth-1))
	default:
		v = g.integer(t, depth-1)
	}
	g.recent = append(g.recent, v)
	return v
}

func (g *generator) leaf(t ssa.Type) *ssa.Value {
	for range 4 {
		if v := pick(g, g.recent[max(len(g.recent)-6, 0):]...); v.Type == t && g.chance(2) {
			return v
		}
	}
	switch {
	case t == ssa.Pred:
		return g.predicate(0)
	case g.chance(4):
		return g.constant(t)
	case len(g.counters) > 0 && t.IsInt() && g.chance(2):
		return g.Resize(g.read(pick(g, g.counters...)), t, g.chance(2))
	}
	return g.read(pick(g, slices.DeleteFunc(slices.Clone(g.variables), func(v variable) bool { return v.typ != t })...))
}

func (g *generator) predicate(depth int) *ssa.Value {
	switch t := pick(g, g.types...); {
	case depth > 0 && g.chance(3):
		return g.Binary(pick(g, ssa.And, ssa.Or, ssa.Xor), g.value(ssa.Pred, depth), pick(g, g.value(ssa.Pred, depth), g.Bool(true)))
	case depth > 0 && g.chance(8):
		return g.Cmp(g.cond(ssa.Pred), g.value(ssa.Pred, depth), g.value(ssa.Pred, depth))
	case t.IsInt() && g.chance(8):
		return g.Resize(g.value(t, depth), ssa.Pred, false)
	default:
		return g.Cmp(g.cond(t), g.value(t, depth), pick(g, g.value(t, depth), g.constant(t)))
	}
}

func (g *generator) float(t ssa.Type, depth int) *ssa.Value {
	op := ssa.FAdd + ssa.Op(g.IntN(int(ssa.RoundAway-ssa.FAdd)+1))
	switch from := pick(g, g.types...); {
	case g.chance(4) && from.IsFloat():
		return g.Convert(ssa.FConvert, t, g.value(from, depth))
	case g.chance(4) && from.IsInt():
		return g.Convert(pick(g, ssa.SToF, ssa.UToF), t, g.value(from, depth))
	case t < ssa.F32 && g.chance(3):
		x, y := g.Pack(g.value(t, depth), g.value(t, depth)), g.Pack(g.value(t, 0), g.value(t, 0))
		return g.Emit(pick(g, ssa.Low, ssa.High), t, g.Binary(pick(g, ssa.FAdd, ssa.FSub, ssa.FMul, ssa.FDiv, ssa.FMin, ssa.FMaximum), x, y))
	case op == ssa.FMA:
		return g.Ternary(op, g.value(t, depth), g.value(t, depth), g.value(t, depth))
	case op >= ssa.FNeg:
		return g.Unary(op, g.value(t, depth))
	}
	return g.Binary(op, g.value(t, depth), g.value(t, depth))
}

func (g *generator) integer(t ssa.Type, depth int) *ssa.Value {
	switch from := pick(g, pick(g, g.types...), pick(g, g.types...), ssa.Pred); {
	case !g.chance(3):
	case from.IsFloat():
		return g.Convert(pick(g, ssa.FToS, ssa.FToU), t, g.value(from, depth))
	case from == t+1 && g.chance(2):
		return g.Emit(pick(g, ssa.Low, ssa.High), t, g.value(from, depth))
	case from == t-1 && from != ssa.Pred && g.chance(2):
		return g.Pack(g.value(from, depth), g.value(from, depth))
	case from != t:
		return g.promising(g.Resize(g.value(from, depth), t, g.chance(2)))
	}
	op := ssa.Add + ssa.Op(g.IntN(int(ssa.ReverseBytes-ssa.Add)+1))
	op = pick(g, op, op, ssa.Add, pick(g, ssa.Sub, ssa.Mul, ssa.And, ssa.Or, ssa.Shl, ssa.LShr, ssa.AShr))
	x, y := g.value(t, depth), pick(g, g.value(t, depth), g.constant(t))
	count := pick(g, g.Const(ssa.I32, g.Int64N(int64(t.Bits()+2))), g.Const(ssa.I32, int64(t.Bits()/2)), g.BinaryConst(ssa.And, g.value(ssa.I32, 0), 127))
	switch {
	case op == ssa.Abs || op >= ssa.PopCount:
		return g.Unary(op, x)
	case op == ssa.FunnelLeft || op == ssa.FunnelRight:
		return g.Ternary(op, x, y, count)
	case op.IsShift():
		y = count
	case op >= ssa.SDiv && op <= ssa.URem:
		y = g.Select(g.CmpConst(ssa.ULe, g.BinaryConst(ssa.Add, y, 1), 1), g.Const(t, 3), y) // neither 0 nor -1
	}
	return g.promising(g.Binary(op, x, y))
}
