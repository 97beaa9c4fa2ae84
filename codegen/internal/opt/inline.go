package opt

import (
	"slices"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// Limits of inlining, in instructions. A call costs a GPU far more than it does a CPU.
const (
	callSize            = 32 // in a Compact module, a larger function counts once for each of its calls
	inlineSize          = 200
	inlineSizeWithLocal = 1000 // if an argument points at an Alloca, which may then become registers

	// All inlining in a module may copy this many values, and so many more for each that it had.
	// Without that, a chain of calls would take quadratic time, and a tree exponential.
	baseBudget     = 1 << 19
	budgetPerValue = 8
)

// Inlining says which calls Inline takes.
type Inlining uint8

// The choices.
const (
	InlineRequired   Inlining = iota // functions marked InlineAlways
	InlineProfitable                 // those too that are small or called once
	InlineEverything                 // all that can be, for targets with no generic pointers
)

// Inline replaces calls in f by the bodies of functions that have been offered.
func (g *CallGraph) Inline(f *ssa.Func, policy Inlining) bool {
	if len(g.nodes[f].callees) == 0 {
		return false
	}
	var results map[*ssa.Value][]*ssa.Value
	return f.Rewrite(func(b *ssa.Builder, v *ssa.Value) *ssa.Value {
		switch {
		case v.Op == ssa.Call && g.wants(v, policy):
			g.budget -= g.nodes[v.Aux.(*ssa.Func)].values
			if results == nil {
				results = map[*ssa.Value][]*ssa.Value{}
			}
			results[v] = inlineCall(b, v)
			return nil
		case v.Op == ssa.Extract && results[v.Args[0]] != nil:
			return results[v.Args[0]][v.Int]
		}
		return v
	})
}

func (g *CallGraph) wants(call *ssa.Value, policy Inlining) bool {
	callee := call.Aux.(*ssa.Func)
	n := g.nodes[callee]
	growth := n.size
	if callee.Module.Compact && n.size > callSize {
		growth *= max(n.references, 1)
	}
	switch {
	case n.size < 0 || g.budget < 0:
		return false
	case callee.Inlining == ssa.InlineAlways:
		return true
	case policy == InlineEverything:
		isPointer := func(t ssa.Type) bool { return t == ssa.Ptr }
		return callee.Inlining != ssa.InlineNever || slices.ContainsFunc(append(callee.ArgTypes(), callee.ResultTypes()...), isPointer)
	case policy == InlineRequired || callee.Inlining == ssa.InlineNever:
		return false
	case growth <= inlineSize || n.references == 1 && (callee.Linkage == ssa.Internal || callee.Linkage == ssa.Discardable):
		return true
	}
	return growth <= inlineSizeWithLocal && slices.ContainsFunc(call.Args, func(arg *ssa.Value) bool { return baseOf(arg).Op == ssa.Alloca })
}

// cloner copies values into a function, from another or from elsewhere in it.
type cloner struct {
	*ssa.Builder
	values []*ssa.Value // by the ID of the original
	blocks []*ssa.Block // likewise
	made   []*ssa.Value // whose arguments are still those of their originals
}

func newCloner(b *ssa.Builder, from *ssa.Func) *cloner {
	return &cloner{Builder: b, values: make([]*ssa.Value, from.NumValues()), blocks: make([]*ssa.Block, from.NumBlocks())}
}

// clone appends a copy of v, which takes the builder's position if v has no line.
func (c *cloner) clone(v *ssa.Value) *ssa.Value {
	w := c.Emit(v.Op, v.Type, v.Args...)
	w.Flags, w.Int, w.Aux, w.Access = v.Flags, v.Int, v.Aux, v.Access
	if v.Pos.Line != 0 || w.Pos.Line == 0 && v.Pos.Input != 0 {
		w.Pos = v.Pos
	}
	c.values[v.ID], c.made = w, append(c.made, w)
	return w
}

// mapped returns what stands for v among the copies.
func (c *cloner) mapped(v *ssa.Value) *ssa.Value {
	switch {
	case int(v.ID) < len(c.values) && c.values[v.ID] != nil:
		return c.values[v.ID]
	case v.Op == ssa.Const:
		return c.Const(v.Type, v.Int)
	case v.Op == ssa.Undef:
		return c.Undef(v.Type)
	case v.Op == ssa.FuncAddr:
		return c.FuncAddr(v.Aux.(*ssa.Func))
	case v.Op.IsFloating():
		return c.Addr(v.Aux.(*ssa.Global))
	}
	return v
}

// link makes the copies refer to each other.
func (c *cloner) link() {
	for _, w := range c.made {
		for i, arg := range w.Args {
			w.Args[i] = c.mapped(arg)
		}
	}
	c.made = c.made[:0]
}

// inlineCall builds the callee's body and returns its results, in a slice that is never nil.
func inlineCall(b *ssa.Builder, call *ssa.Value) []*ssa.Value {
	callee := call.Aux.(*ssa.Func)
	c := newCloner(b, callee)
	c.blocks[callee.Blocks[0].ID] = b.Block
	for _, block := range callee.Blocks[1:] {
		c.blocks[block.ID] = b.NewBlock()
		c.blocks[block.ID].NoUnroll = block.NoUnroll
	}
	var returns []*ssa.Value
	for _, block := range callee.Blocks {
		b.Block = c.blocks[block.ID]
		for _, v := range block.Values {
			switch v.Op {
			case ssa.Arg:
				c.values[v.ID] = call.Args[v.Int]
			case ssa.Return:
				returns = append(returns, v)
			default:
				c.clone(v)
			}
		}
		for _, pred := range block.Preds {
			b.Block.Preds = append(b.Block.Preds, c.blocks[pred.ID])
		}
		for _, succ := range block.Succs {
			b.Block.Succs = append(b.Block.Succs, c.blocks[succ.ID])
		}
	}
	c.link()

	results := make([]*ssa.Value, len(callee.ResultTypes()))
	if len(returns) == 1 {
		b.Block = c.blocks[returns[0].Block.ID]
		for i, result := range returns[0].Args {
			results[i] = c.mapped(result)
		}
		return results
	}
	after := b.NewBlock()
	for _, r := range returns {
		b.Block = c.blocks[r.Block.ID]
		b.Jump(after)
	}
	b.Block = after
	for i, t := range callee.ResultTypes() {
		results[i] = b.Phi(t)
		for _, r := range returns {
			results[i].Args = append(results[i].Args, c.mapped(r.Args[i]))
		}
	}
	return results
}
