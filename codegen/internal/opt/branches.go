package opt

import (
	"slices"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// speculationBudget is the most values that may be computed needlessly to save a branch.
const speculationBudget = 4

// CleanBranches removes the branches that decide nothing, skips and joins
// blocks, and turns short conditionals into selections and predicate logic.
func CleanBranches(f *ssa.Func) (changed bool) {
	const rounds = 8
	for range rounds {
		if len(f.Blocks) == 1 {
			break
		}
		c, again := cleaner{f: f}, false
		// From the end, so that inner conditionals are flat before outer ones are looked at.
		for _, b := range slices.Backward(f.Blocks) {
			again = c.block(b) || again
		}
		if !again {
			break
		}
		changed = true
		f.SortBlocks()
		joinBlocks(f)
		f.RemoveCopies()
	}
	return changed
}

func joinBlocks(f *ssa.Func) {
	for _, b := range f.Blocks {
		for len(b.Succs) == 1 && len(b.Succs[0].Preds) == 1 {
			b.Absorb(b.Succs[0])
		}
	}
	f.Blocks = slices.DeleteFunc(f.Blocks, func(b *ssa.Block) bool { return len(b.Values) == 0 })
}

type cleaner struct {
	f    *ssa.Func
	uses []int32 // once needed
}

func (c *cleaner) block(b *ssa.Block) bool {
	switch b.Terminator().Op {
	case ssa.Jump:
		return len(b.Succs[0].Preds) == 1 || skipEmpty(b)
	case ssa.If:
		return foldBranch(b) || flatten(b) || mergeConditions(b, 0) || mergeConditions(b, 1) || c.thread(b)
	case ssa.Switch:
		return foldBranch(b)
	}
	return false
}

// taken returns which way a branch goes when its argument is the constant x.
func taken(branch, x *ssa.Value) int {
	if branch.Op == ssa.If {
		return int(x.Int + 1)
	}
	for _, c := range branch.Aux.([]ssa.Case) {
		if c.Value == x.Int {
			return c.Succ
		}
	}
	return 0
}

func foldBranch(b *ssa.Block) bool {
	end := b.Terminator()
	neverReached := func(b *ssa.Block) bool { return b.Values[0].Op == ssa.Unreachable }
	switch x := end.Args[0]; {
	case x.Op == ssa.Const || x.Op == ssa.Undef:
		b.KeepSucc(taken(end, x))
	case len(b.Succs) == 1, len(b.Succs) == 2 && neverReached(b.Succs[1]):
		b.KeepSucc(0)
	case len(b.Succs) == 2 && neverReached(b.Succs[0]):
		b.KeepSucc(1)
	default:
		return false
	}
	return true
}

// redirect makes the edge from b's predecessor i lead to b's successor to, whose
// phis take from it what they took from b. It fails if there is such an edge already.
func redirect(b *ssa.Block, i int, to *ssa.Block) bool {
	pred := b.Preds[i]
	if slices.Contains(pred.Succs, to) {
		return false
	}
	if phis := to.Phis(); len(phis) > 0 {
		from := to.PredIndex(b)
		for _, phi := range phis {
			phi.Args = append(phi.Args, phi.Args[from])
		}
	}
	pred.Succs[slices.Index(pred.Succs, b)] = to
	to.Preds = append(to.Preds, pred)
	b.RemovePred(i)
	return true
}

// skipEmpty sends the predecessors of a block that only jumps straight to its successor.
func skipEmpty(b *ssa.Block) (changed bool) {
	const wide = 64 // beyond this many edges, finding one is too slow to do for each
	to := b.Succs[0]
	if len(b.Values) > 1 || to == b || len(to.Preds) > wide {
		return false
	}
	for i := len(b.Preds) - 1; i >= 0; i-- {
		// Moves for the phis would run for every case of a switch, and not only for this one.
		if pred := b.Preds[i]; len(pred.Succs) <= wide && (pred.Terminator().Op != ssa.Switch || len(to.Phis()) == 0) && redirect(b, i, to) {
			changed = true
		}
	}
	return changed
}

// thread skips a block that only branches on its one phi, for the predecessors that give it a constant.
func (c *cleaner) thread(b *ssa.Block) (changed bool) {
	phi := b.Values[0]
	if len(b.Values) != 2 || phi.Op != ssa.Phi || b.Terminator().Args[0] != phi {
		return false
	}
	if c.uses == nil {
		c.uses = c.f.UseCounts()
	}
	for i := len(b.Preds) - 1; i >= 0 && c.uses[phi.ID] == 1; i-- {
		if x := phi.Args[i]; x.Op == ssa.Const && b.Preds[i] != b {
			to := b.Succs[taken(b.Terminator(), x)]
			changed = to != b && redirect(b, i, to) || changed
		}
	}
	return changed
}

// isCheap reports whether v may run where it was not asked for, at about the cost of one instruction.
func isCheap(v *ssa.Value) bool {
	switch v.Op {
	case ssa.SDiv, ssa.UDiv, ssa.SRem, ssa.URem, ssa.FDiv, ssa.FRem, ssa.Sqrt, ssa.Asm, ssa.Phi, ssa.Alloca:
		return false
	}
	return v.Effects() == 0
}

// canSpeculate reports whether side, which b alone leads to, is worth running on every path through b.
func canSpeculate(side, b *ssa.Block) bool {
	body := side.Values[:len(side.Values)-1]
	return side != b && len(side.Preds) == 1 && len(body) <= speculationBudget && !slices.ContainsFunc(body, func(v *ssa.Value) bool { return !isCheap(v) })
}

func speculate(side, b *ssa.Block) {
	body := side.Values[:len(side.Values)-1]
	for _, v := range body {
		b.InsertBeforeEnd(v)
	}
	side.Values = side.Values[len(body):]
}

// before returns a new value just before the end of b.
func before(b *ssa.Block, op ssa.Op, t ssa.Type, args ...*ssa.Value) *ssa.Value {
	v := b.Func.NewValue(op, t, args...)
	v.Pos = b.Terminator().Pos
	b.InsertBeforeEnd(v)
	return v
}

// differences counts the phis of join that tell two of its predecessors apart.
func differences(join *ssa.Block, i, j int) (count int) {
	for _, phi := range join.Phis() {
		if phi.Args[i] != phi.Args[j] {
			count++
		}
	}
	return count
}

// choose has the phis of join take, on edge into, what they took on edge yes if b's condition holds, and else on edge no.
func choose(b, join *ssa.Block, into, yes, no int) {
	for _, phi := range join.Phis() {
		if phi.Args[yes] != phi.Args[no] {
			phi.Args[into] = before(b, ssa.Select, phi.Type, b.Terminator().Args[0], phi.Args[yes], phi.Args[no])
		}
	}
}

// flatten turns a triangle or a diamond of cheap blocks into selections.
func flatten(b *ssa.Block) bool {
	var arms, ends [2]*ssa.Block // the last block on each way to the join, and where it leads
	for i, side := range b.Succs {
		if arms[i], ends[i] = b, side; len(side.Succs) == 1 && canSpeculate(side, b) {
			arms[i], ends[i] = side, side.Succs[0]
		}
	}
	join := ends[0]
	if join != ends[1] || len(join.Preds) > 64 {
		return false
	}
	from := [2]int{join.PredIndex(arms[0]), join.PredIndex(arms[1])}
	if differences(join, from[0], from[1]) > speculationBudget {
		return false
	}
	for _, arm := range arms {
		if arm != b {
			speculate(arm, b)
		}
	}
	kept := 0
	if arms[1] == b {
		kept = 1
	}
	choose(b, join, from[kept], from[0], from[1])
	if dropped := arms[1-kept]; dropped != b {
		join.RemovePred(from[1-kept])
		dropped.Succs = nil
		dropped.Terminator().Op = ssa.Unreachable
	}
	b.KeepSucc(kept)
	return true
}

// mergeConditions turns two branches in a row that share a destination into one. The second is in b's successor i.
func mergeConditions(b *ssa.Block, i int) bool {
	second, shared := b.Succs[i], b.Succs[1-i]
	j := slices.Index(second.Succs, shared)
	if j < 0 || second.Terminator().Op != ssa.If || !canSpeculate(second, b) || len(shared.Preds) > 64 {
		return false
	}
	direct, through := shared.PredIndex(b), shared.PredIndex(second)
	if differences(shared, direct, through) > 1 {
		return false
	}
	speculate(second, b)
	if i == 0 {
		choose(b, shared, through, through, direct)
	} else {
		choose(b, shared, through, direct, through)
	}
	// If the first branch would have gone to the shared block, the second must.
	ways := [2]*ssa.Value{}
	ways[i], ways[1-i] = second.Terminator().Args[0], b.Func.Bool(j == 0)
	second.Terminator().Args[0] = before(b, ssa.Select, ssa.Pred, b.Terminator().Args[0], ways[0], ways[1])
	b.KeepSucc(i)
	return true
}
