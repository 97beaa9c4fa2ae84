package gokernel

import (
	"go/token"
	"go/types"
	"slices"

	gossa "golang.org/x/tools/go/ssa"

	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/flow"
	"github.com/ptxtool/ptxtool/codegen/gokernel/internal/load"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// function translates one instance of a Go function.
//
// Its arguments are, in order: the parameters, the captured variables, a pointer
// for each result that lies in memory, one for each flow.Area, and the file
// and line of the user's call if it borrows its position.
type function struct {
	*compiler
	in      *flow.Instance
	b       *ssa.Builder
	pos     token.Pos
	checked bool

	values   map[gossa.Value]value
	spilled  map[gossa.Value]*ssa.Value // arrays in registers that have a copy in memory
	starts   []*ssa.Block               // by the index of the Go block
	ends     []*ssa.Block
	inboxes  map[*gossa.Phi]*ssa.Value // where predecessors leave a value that lies in memory
	merged   []*gossa.Phi              // the others
	edges    map[edge]value
	counters map[gossa.Instruction]*ssa.Value
	deferred []*deferredCall

	results []*ssa.Value
	areas   value
	caller  value
}

type edge struct {
	phi  *gossa.Phi
	pred int
}

type functionKey struct {
	fn       *gossa.Function
	instance *flow.Instance // nil unless it is Special
}

func keyOf(in *flow.Instance) functionKey { return functionKey{in.Fn, pick(in.Special, in, nil)} }

// trusted reports whether fn is part of a library that cannot panic, and whose
// floating-point operations must stay exactly as written.
func trusted(fn *gossa.Function) bool {
	if fn.Origin() != nil {
		fn = fn.Origin()
	}
	return fn.Pkg != nil && slices.Contains([]string{"math", load.GPUPath + "/math32", load.RuntimePath}, fn.Pkg.Pkg.Path())
}

// borrowsPosition reports whether a panic in fn is reported at the line that called it.
func (c *compiler) borrowsPosition(fn *gossa.Function) bool {
	return !trusted(fn) && !c.atInit && (fn.Syntax() == nil || c.InLibrary(fn.Pos()))
}

// declare returns the function for an instance, and queues its translation.
func (c *compiler) declare(in *flow.Instance) *ssa.Func {
	key := keyOf(in)
	if known := c.functions[key]; known != nil {
		return known
	}
	fn := c.module.NewFunc("go_"+identifier(c.displayName(in.Fn)), c.signature(in))
	fn.Pos = c.position(in.Fn.Pos())
	switch d := c.Directives(in.Fn); {
	case d.NoInline:
		fn.Inlining = ssa.InlineNever
	case d.Inline || in.Special || c.borrowsPosition(in.Fn) && in.Fn.Pkg == nil:
		fn.Inlining = ssa.InlineAlways
	}
	c.functions[key] = fn
	c.pending = append(c.pending, c.newFunction(in, fn))
	return fn
}

func (c *compiler) newFunction(in *flow.Instance, fn *ssa.Func) *function {
	f := &function{
		compiler: c, in: in, b: ssa.NewBuilder(fn), pos: in.Fn.Pos(),
		checked: !trusted(in.Fn) && (!c.NoChecks || c.atInit),
		values:  map[gossa.Value]value{}, spilled: map[gossa.Value]*ssa.Value{},
		inboxes: map[*gossa.Phi]*ssa.Value{}, edges: map[edge]value{}, counters: map[gossa.Instruction]*ssa.Value{},
	}
	if c.FastMath && !c.atInit && !trusted(in.Fn) {
		f.b.Math = ssa.FastMath &^ (ssa.NoNaN | ssa.NoInf)
	}
	return f
}

func (c *compiler) signature(in *flow.Instance) (sig ssa.Signature) {
	add := func(fields ...ssa.Field) {
		for _, field := range fields {
			field.Offset = 0
			sig.Params = append(sig.Params, ssa.Param{Fields: []ssa.Field{field}})
		}
	}
	for _, input := range flow.Inputs(in.Fn) {
		add(c.layout(input.Type()).fields...)
	}
	result := ssa.Param{Kind: ssa.Bytes, Align: flow.WordSize}
	for v := range in.Fn.Signature.Results().Variables() {
		l := c.layout(v.Type())
		if l.inMemory {
			add(l.fields...)
			continue
		}
		for _, field := range l.fields {
			field.Offset, result.Size = result.Size, result.Size+flow.WordSize
			result.Fields = append(result.Fields, field)
		}
	}
	if len(result.Fields) == 1 {
		result.Kind = ssa.Scalar
	}
	if len(result.Fields) > 0 {
		sig.Result = &result
	}
	for range in.Areas() {
		add(ssa.Field{Type: ssa.Ptr})
	}
	if c.borrowsPosition(in.Fn) {
		add(ssa.Field{Type: ssa.Ptr}, ssa.Field{Type: ssa.I32})
	}
	return sig
}

func (f *function) takeArguments() {
	args := f.b.Args
	take := func(n int) (taken value) {
		taken, args = args[:n:n], args[n:]
		return taken
	}
	for _, input := range flow.Inputs(f.in.Fn) {
		f.define(input, take(len(f.layout(input.Type()).fields)))
	}
	for v := range f.in.Fn.Signature.Results().Variables() {
		if f.layout(v.Type()).inMemory {
			f.results = append(f.results, take(1)...)
		}
	}
	f.areas = take(len(f.in.Areas()))
	f.caller = take(len(args))
}

func (f *function) translate() {
	blocks := reversePostorder(f.in.Fn)
	f.takeArguments()
	f.prepare(blocks)
	f.starts, f.ends = make([]*ssa.Block, len(f.in.Fn.Blocks)), make([]*ssa.Block, len(f.in.Fn.Blocks))
	for _, block := range blocks {
		f.starts[block.Index] = f.b.NewBlock()
	}
	f.b.Jump(f.starts[0])
	for _, block := range blocks {
		f.b.Block = f.starts[block.Index]
		f.at(f.in.Fn.Pos())
		code, placed := block.Instrs[f.phis(block):], -1
		for i, instr := range code {
			// What is implicit in the source takes the place of what it leads up to.
			for placed < len(code)-1 && (placed < i || !code[placed].Pos().IsValid()) {
				placed++
			}
			f.at(code[placed].Pos())
			f.instruction(instr)
		}
		f.ends[block.Index] = f.b.Block
	}
	for _, phi := range f.merged {
		f.connect(phi)
	}
	f.b.Finish()
}

func (f *function) connect(phi *gossa.Phi) {
	for i, pred := range phi.Block().Preds {
		if end := f.ends[pred.Index]; end != nil {
			for j, scalar := range f.edges[edge{phi, i}] {
				f.values[phi][j].AddIncoming(end, scalar)
			}
		}
	}
}

// leave prepares, at the end of a block, what the phis of its successors take from it.
func (f *function) leave(block *gossa.BasicBlock) {
	for _, succ := range block.Succs {
		i := slices.Index(succ.Preds, block)
		for _, phi := range phisOf(succ) {
			if inbox := f.inboxes[phi]; inbox != nil {
				f.store(phi.Type(), inbox, 0, f.value(phi.Edges[i]))
			} else {
				f.edges[edge{phi, i}] = f.value(phi.Edges[i])
			}
		}
	}
}

func (f *function) at(pos token.Pos) {
	if pos.IsValid() && pos != f.pos {
		f.pos, f.b.Pos = pos, f.position(pos)
	}
}

func reversePostorder(fn *gossa.Function) (order []*gossa.BasicBlock) {
	seen := make([]bool, len(fn.Blocks))
	var visit func(*gossa.BasicBlock)
	visit = func(block *gossa.BasicBlock) {
		if !seen[block.Index] {
			seen[block.Index] = true
			for _, succ := range slices.Backward(block.Succs) {
				visit(succ)
			}
			order = append(order, block)
		}
	}
	visit(fn.Blocks[0])
	slices.Reverse(order)
	return order
}

// prepare sets up, at the entry, the memory that instructions in several blocks share.
func (f *function) prepare(blocks []*gossa.BasicBlock) {
	for _, block := range blocks {
		for _, instr := range block.Instrs {
			if storage := f.in.Storage[instr]; storage != nil && storage.Slots > 1 {
				f.counters[instr] = f.variable(types.Typ[types.Int64])
			}
			switch instr := instr.(type) {
			case *gossa.Phi:
				if f.layout(instr.Type()).inMemory {
					f.inboxes[instr] = f.temporary(instr.Type())
				}
			case *gossa.Defer:
				f.prepareDefer(instr)
			}
		}
	}
}

// phis defines the phis that start a block, and returns how many there are.
func (f *function) phis(block *gossa.BasicBlock) int {
	list := phisOf(block)
	for _, phi := range list {
		if first := f.fusedLoopVariable(phi); first != nil {
			f.values[phi] = f.value(first)
			f.values[phi.Edges[0]], f.values[phi.Edges[1]] = f.values[phi], f.values[phi]
			continue
		}
		if f.inboxes[phi] != nil {
			continue
		}
		for _, field := range f.layout(phi.Type()).fields {
			f.values[phi] = append(f.values[phi], f.b.Phi(field.Type).With(lengthFlags(field)))
		}
		f.merged = append(f.merged, phi)
	}
	for _, phi := range list {
		if inbox := f.inboxes[phi]; inbox != nil {
			f.values[phi] = f.load(phi.Type(), inbox, 0)
		}
		f.define(phi, f.values[phi])
	}
	return len(list)
}

func phisOf(block *gossa.BasicBlock) (list []*gossa.Phi) {
	for _, instr := range block.Instrs {
		phi, ok := instr.(*gossa.Phi)
		if !ok {
			break
		}
		list = append(list, phi)
	}
	return list
}

// fusedLoopVariable returns the first copy of a loop variable, if that can serve every iteration.
func (f *function) fusedLoopVariable(phi *gossa.Phi) (first gossa.Value) {
	if !flow.IsLoopVariable(phi) || f.atInit {
		return nil
	}
	for _, edge := range phi.Edges {
		alloc := edge.(*gossa.Alloc)
		if f.in.Storage[alloc] != nil {
			return nil
		}
		if !phi.Block().Dominates(alloc.Block()) {
			first = alloc
		}
	}
	return first
}

// define gives v its value.
func (f *function) define(v gossa.Value, scalars value) {
	f.values[v] = scalars
	array, ok := v.Type().Underlying().(*types.Array)
	if !ok || array.Len() <= maxSelected || f.layout(array).inMemory || f.constantSource(v) != nil {
		return
	}
	if slices.ContainsFunc(*v.Referrers(), isVariableIndex) {
		f.spilled[v] = f.temporary(array)
		f.store(array, f.spilled[v], 0, scalars)
	}
}

func isVariableIndex(instr gossa.Instruction) bool {
	index, ok := instr.(*gossa.Index)
	if ok {
		_, constant := index.Index.(*gossa.Const)
		return !constant
	}
	return false
}

// unsupported reports what cannot run on a GPU, at the instruction being translated.
func (f *function) unsupported(remedy, format string, args ...any) {
	f.refuse(f.in, f.Errorf(f.pos, Unsupported, format, args...), f.pos, remedy)
}
