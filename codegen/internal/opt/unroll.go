package opt

import (
	"slices"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// Limits of unrolling.
const (
	maxTrips         = 64
	maxUnrolledSize  = 4096    // instructions, for one loop
	maxShortLoop     = 128     // the same, in a Compact module
	maxUnrolledLocal = 512     // bytes; a thread has at most 255 registers
	maxUnrolledFunc  = 1 << 18 // values, past which a function is left as it is
)

// Unroll fully unrolls each innermost loop that runs a small, constant number
// of times and indexes an Alloca, so that the array can become registers. All
// other unrolling is left to ptxas.
func Unroll(f *ssa.Func) bool {
	if len(f.Blocks) == 1 || f.NumValues() >= maxUnrolledFunc || !hasLocals(f) {
		return false
	}
	dom := f.Dominators()
	loops := f.Loops(dom)
	bodies := map[*ssa.Loop][]*ssa.Block{}
	for _, b := range f.Blocks {
		if loop := loops.Of(b); loop != nil && loop.Inner {
			bodies[loop] = append(bodies[loop], b)
		}
	}
	promising := promisingLocals(f, loops)
	var chosen, refused []*unroller
	for _, loop := range loops.All {
		u := &unroller{loops: loops, loop: loop, body: bodies[loop]}
		if u.findLocals(promising); u.locals != nil && u.plan(dom) {
			chosen = append(chosen, u)
		} else {
			refused = append(refused, u)
		}
	}
	// One loop that stays keeps its arrays in memory.
	for _, u := range refused {
		for _, local := range u.locals {
			promising[local] = false
		}
	}
	chosen = slices.DeleteFunc(chosen, func(u *unroller) bool {
		return !slices.ContainsFunc(u.locals, func(local *ssa.Value) bool { return promising[local] })
	})
	if len(chosen) == 0 {
		return false
	}
	chosen = closeLoops(f, dom, chosen)
	c := newCloner(&ssa.Builder{Func: f}, f)
	for _, u := range slices.Backward(chosen) {
		// The earlier loop goes first, while the phis of the next one's header can still take its values. That gives the next more entries.
		if preds := u.loop.Header.Preds; len(preds) == 2 && f.NumValues() < maxUnrolledFunc {
			u.back = slices.IndexFunc(preds, u.contains)
			u.unroll(c)
		}
	}
	f.Finish()
	return len(chosen) > 0
}

func hasLocals(f *ssa.Func) bool {
	for v := range f.Values() {
		if v.Op == ssa.Alloca {
			return true
		}
	}
	return false
}

// promisingLocals returns the Allocas that do not escape, and are indexed only by the counters of loops.
func promisingLocals(f *ssa.Func, loops ssa.Loops) map[*ssa.Value]bool {
	var counted func(v *ssa.Value, depth int) bool
	counted = func(v *ssa.Value, depth int) bool {
		if loop := loops.Of(v.Block); v.Op == ssa.Phi {
			return loop != nil && loop.Header == v.Block && slices.ContainsFunc(v.Args, func(arg *ssa.Value) bool { return arg.Op == ssa.Const })
		}
		return v.Op == ssa.Const || depth > 0 && len(v.Args) > 0 && v.Effects() == 0 &&
			!slices.ContainsFunc(v.Args, func(arg *ssa.Value) bool { return !counted(arg, depth-1) })
	}
	const depth = 6
	promising := map[*ssa.Value]bool{}
	for v := range f.Values() {
		if v.Op == ssa.Alloca {
			promising[v] = v.Int <= maxUnrolledLocal
		}
		for i, arg := range v.Args {
			if !arg.Type.IsPtr() || !promising[baseOf(arg)] {
				continue
			}
			promising[baseOf(arg)] = i < addressCount(v) || v.Op == ssa.SpaceCast || v.Op == ssa.PtrAdd && counted(v.Args[1], depth)
		}
	}
	return promising
}

type unroller struct {
	loops  ssa.Loops
	loop   *ssa.Loop
	body   []*ssa.Block // the header first
	locals []*ssa.Value // the promising Allocas that it indexes
	back   int          // the header's predecessor that is in the loop
	exit   *ssa.Block   // the block whose test counts the trips
	leave  int          // which of its successors is outside
	trips  int          // how often that test runs
	open   bool         // a value of the loop is used beyond another exit
}

func (u *unroller) contains(b *ssa.Block) bool { return u.loops.Of(b) == u.loop }

func (u *unroller) findLocals(promising map[*ssa.Value]bool) {
	for _, b := range u.body {
		for _, v := range b.Values {
			for _, p := range v.Args[:addressCount(v)] {
				if u.contains(p.Block) && promising[baseOf(p)] {
					u.locals = append(u.locals, baseOf(p))
				}
			}
		}
	}
}

// cost estimates the machine instructions of v.
func cost(v *ssa.Value) int {
	const division = 24
	switch v.Op {
	case ssa.SDiv, ssa.UDiv, ssa.SRem, ssa.URem, ssa.FDiv, ssa.FRem, ssa.Sqrt:
		return division
	}
	return 1
}

// plan finds a test that runs on every trip and ends the loop after a known number of them.
func (u *unroller) plan(dom ssa.Dominators) bool {
	header, size := u.loop.Header, 0
	if len(header.Preds) != 2 || header.NoUnroll {
		return false
	}
	u.back = slices.IndexFunc(header.Preds, u.contains)
	for _, b := range u.body {
		for _, v := range b.Values {
			size += cost(v)
		}
		if slices.ContainsFunc(b.Values, isUnique) {
			return false
		}
	}
	for _, b := range u.body {
		u.exit, u.leave = b, slices.IndexFunc(b.Succs, func(succ *ssa.Block) bool { return !u.contains(succ) })
		if u.leave >= 0 && b.Terminator().Op == ssa.If && dom.Dominates(b, header.Preds[u.back]) && u.count() {
			return u.trips*size <= maxShortLoop || u.trips*size <= maxUnrolledSize && !header.Func.Module.Compact
		}
	}
	return false
}

// isUnique reports whether v must not be duplicated. Threads that run two copies of a barrier do not meet.
func isUnique(v *ssa.Value) bool {
	return v.Op == ssa.Alloca || v.Effects()&ssa.Convergent != 0 || v.Declares()
}

// count runs the loop's constant phis until the test ends it.
func (u *unroller) count() bool {
	state := map[*ssa.Value]int64{}
	for _, phi := range u.loop.Header.Phis() {
		if first := phi.Args[1-u.back]; first.Op == ssa.Const {
			state[phi] = first.Int
		}
	}
	const depth = 4
	for u.trips = 1; u.trips <= maxTrips+1; u.trips++ {
		cond, ok := evaluate(u.exit.Terminator().Args[0], state, depth)
		if !ok || int(cond+1) == u.leave {
			return ok
		}
		next := map[*ssa.Value]int64{}
		for phi := range state {
			if x, ok := evaluate(phi.Args[u.back], state, depth); ok {
				next[phi] = x
			}
		}
		state = next
	}
	return false
}

func evaluate(v *ssa.Value, state map[*ssa.Value]int64, depth int) (int64, bool) {
	if x, ok := state[v]; ok || v.Op == ssa.Const {
		return x + v.Int, true
	}
	var args [3]int64
	if depth == 0 || v.Op == ssa.Phi || len(v.Args) > len(args) {
		return 0, false
	}
	for i, arg := range v.Args {
		var ok bool
		if args[i], ok = evaluate(arg, state, depth-1); !ok {
			return 0, false
		}
	}
	return ssa.Eval(v, args[:len(v.Args)]...)
}

// closeLoops routes each later use of a loop's values through a phi in a block
// that only that loop leads to. It returns the loops for which it could.
func closeLoops(f *ssa.Func, dom ssa.Dominators, chosen []*unroller) []*unroller {
	of := map[*ssa.Loop]*unroller{}
	for _, u := range chosen {
		of[u.loop] = u
	}
	type use struct {
		user  *ssa.Value
		index int
		exit  *ssa.Block
	}
	var uses []use
	for v := range f.Values() {
		for i, arg := range v.Args {
			u, at := of[chosen[0].loops.Of(arg.Block)], v.Block
			if v.Op == ssa.Phi {
				at = at.Preds[i]
			}
			if u == nil || u.contains(at) {
				continue
			}
			if exit := u.exitAbove(dom, at); exit != nil && arg.Type != ssa.Tuple {
				uses = append(uses, use{v, i, exit})
			} else {
				u.open = true
			}
		}
	}
	for _, use := range uses {
		arg := use.user.Args[use.index]
		phi := f.NewValue(ssa.Phi, arg.Type, slices.Repeat([]*ssa.Value{arg}, len(use.exit.Preds))...)
		phi.Block, use.exit.Values, use.user.Args[use.index] = use.exit, slices.Insert(use.exit.Values, 0, phi), phi
	}
	return slices.DeleteFunc(chosen, func(u *unroller) bool { return u.open })
}

// exitAbove returns a block that dominates at and that only the loop leads to, or nil.
func (u *unroller) exitAbove(dom ssa.Dominators, at *ssa.Block) *ssa.Block {
	for _, b := range u.body {
		for _, succ := range b.Succs {
			if !u.contains(succ) && dom.Dominates(succ, at) && !slices.ContainsFunc(succ.Preds, func(pred *ssa.Block) bool { return !u.contains(pred) }) {
				return succ
			}
		}
	}
	return nil
}

// unroll puts copies of the body before the loop, one for each trip but the last. What
// is left of the loop makes the last trip, and Simplify finds the tests of the copies constant.
func (u *unroller) unroll(c *cloner) {
	header, entry := u.loop.Header, 1-u.back
	for range u.trips - 1 {
		for _, b := range u.body {
			c.blocks[b.ID] = c.NewBlock()
		}
		// The copies keep phis, since a loop that leads straight here may be unrolled next.
		c.Block = c.blocks[header.ID]
		for _, phi := range header.Phis() {
			c.values[phi.ID] = c.Phi(phi.Type)
			c.values[phi.ID].Args = []*ssa.Value{phi.Args[entry]}
		}
		for _, b := range u.body {
			c.Block = c.blocks[b.ID]
			for _, v := range b.Values {
				if b != header || v.Op != ssa.Phi {
					c.Pos = v.Pos
					c.clone(v)
				}
			}
			u.copyEdges(c, b)
		}
		c.link()
		first, before := c.blocks[header.ID], header.Preds[entry]
		first.Preds, before.Succs[slices.Index(before.Succs, header)] = append(first.Preds, before), first
		header.Preds[entry] = c.blocks[header.Preds[u.back].ID]
		for _, phi := range header.Phis() {
			phi.Args[entry] = c.mapped(phi.Args[u.back])
		}
	}
	u.exit.KeepSucc(u.leave)
	for _, b := range u.body {
		for _, v := range b.Values {
			c.values[v.ID] = nil
		}
	}
}

func (u *unroller) copyEdges(c *cloner, b *ssa.Block) {
	header := u.loop.Header
	for _, pred := range b.Preds {
		if b != header {
			c.Block.Preds = append(c.Block.Preds, c.blocks[pred.ID])
		}
	}
	for _, succ := range b.Succs {
		switch {
		case succ == header:
			c.Block.Succs = append(c.Block.Succs, header)
		case u.contains(succ):
			c.Block.Succs = append(c.Block.Succs, c.blocks[succ.ID])
		default:
			from := succ.PredIndex(b)
			for _, phi := range succ.Phis() {
				phi.Args = append(phi.Args, c.mapped(phi.Args[from]))
			}
			c.Block.AddEdge(succ)
		}
	}
}
