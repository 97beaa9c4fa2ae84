package analysis

import (
	"slices"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// EarlyUse is an instruction that needs asynchronous work to be done, where it may not be.
type EarlyUse struct {
	Start int32
	Use   int32  // Start itself for work that nothing waits for or is seen to use
	Wait  int32  // one that falls short, or None
	Needs string // the instructions that would do
}

// work is something started that may not be done.
type work struct {
	instr   int32
	queue   queue
	commits uint64
	wait    int32 // the last one seen
	covered bool  // wait covers it, but not all threads execute that
	shared  *Access
	sum     Sum
	summed  bool
}

// maxWork is how many of the newest pieces of work are followed.
const maxWork = 8

type waiting struct {
	*Func
	open    []work
	awaited [queueCount]bool // somewhere in the function
	pending map[int32]int32  // the multiply that each value comes from
	found   []EarlyUse
	budget  int
	again   bool   // the loop is on its second trip
	alone   bool   // it is a kernel, and none of its callees waits
	tested  []bool // for each register, whether anything reads it; on demand
}

// EarlyUses follows asynchronous work through the function, and into the next trip
// of an innermost loop. A commit or a wait under a condition is taken to happen, but for a lone wait that can be skipped.
func (f *Func) EarlyUses() []EarlyUse {
	w := waiting{Func: f, pending: map[int32]int32{}, budget: len(f.Code)/8 + 1<<8}
	for _, op := range f.Ops {
		w.awaited[op.queue] = w.awaited[op.queue] || op.action >= signals
	}
	w.alone = f.Kernel && !slices.ContainsFunc(f.Calls, func(i int32) bool { return !f.calleeOutcome(i).inert })
	order := f.listInstrs(nil, f.Loops().Order)
	w.checkFirstWait(order)
	top := 0 // where the last header of a loop stands in order
	for n, i := range order {
		block := f.Graph.BlockOf[i]
		loop := f.loops.Header[block]
		if loop == block && i == f.Graph.Blocks[block].Start {
			top = n
		}
		w.visit(i)
		if loop != None && f.Graph.BlockOf[order[top]] == loop && block == f.ends(loop)[1] && i == f.Graph.Blocks[block].End-1 {
			w.nextTrip(loop, order[top:n+1])
		}
	}
	for _, x := range w.open {
		if !w.awaited[x.queue] && w.alone {
			w.report(x, x.instr)
			w.awaited[x.queue] = true
		}
	}
	return w.found
}

func (w *waiting) visit(instr int32) {
	switch op := w.Ops[instr]; {
	case op.Kind == Call:
		if !w.calleeOutcome(instr).inert {
			w.open = w.open[:0]
		}
		w.checkUses(instr)
	case op.queue == noQueue && len(w.open) > 0:
		w.checkUses(instr)
	case op.queue != noQueue && op.action == starts:
		if op.queue == bulkStores {
			w.checkUses(instr)
		}
		w.start(instr, op.queue)
	case op.queue != noQueue:
		w.advance(instr, op)
	}
}

func (w *waiting) report(x work, use int32) {
	w.found = append(w.found, EarlyUse{x.instr, use, x.wait, queueNeeds[x.queue]})
}

func (w *waiting) start(instr int32, q queue) {
	x := work{instr: instr, queue: q, wait: None}
	accesses := w.AccessesOf(instr)
	if i := slices.IndexFunc(accesses, func(a Access) bool { return a.Space != isa.Global }); i >= 0 {
		x.shared = &accesses[i]
	}
	for _, ref := range w.SSA.Writes(instr) {
		w.pending[ref.Value] = instr
	}
	if len(w.open) == maxWork {
		w.open = slices.Delete(w.open, 0, 1)
	}
	w.open = append(w.open, x)
}

func (w *waiting) advance(instr int32, op *Op) {
	kept := w.open[:0]
	for _, x := range w.open {
		switch {
		case x.queue != op.queue:
		case op.action == signals:
			x.queue = bulkLoads
		case op.queue == bulkLoads && !w.isTested(instr): // it gives up after a while
			x.wait = instr
		case op.action == commits:
			x.commits++
		case op.action == awaitsGroups && x.commits <= w.Code[instr].Operands[0].Value:
			// Later trips of a loop commit more.
			if loop := w.Loops().Header[w.Graph.BlockOf[instr]]; loop != None && !w.loops.Contains(loop, w.Graph.BlockOf[x.instr]) {
				continue
			}
			if !x.covered {
				x.wait = instr
			}
		case x.covered || !w.canSkip(instr, &x):
			continue
		default:
			x.wait, x.covered = instr, true
		}
		kept = append(kept, x)
	}
	w.open = kept
}

// isTested reports whether anything looks at the answer of a try_wait or a test_wait.
func (w *waiting) isTested(wait int32) bool {
	if w.tested == nil {
		w.tested = make([]bool, w.Carry()+1)
		for _, i := range w.Instrs {
			for _, ref := range w.SSA.Reads(i) {
				w.tested[ref.Register] = true
			}
		}
	}
	return slices.ContainsFunc(w.SSA.Writes(wait), func(ref flow.Ref) bool { return w.tested[ref.Register] })
}

// canSkip reports whether a thread that starts some work may go round a wait for it.
func (w *waiting) canSkip(wait int32, x *work) bool {
	loops := w.Loops()
	if x.queue != copies && x.queue != multiplies || loops.Header[w.Graph.BlockOf[wait]] != loops.Header[w.Graph.BlockOf[x.instr]] {
		return false
	}
	return !w.Follows(x.instr, wait) || w.Guard(wait) != None && w.Guard(x.instr) == None
}

// checkUses reports the open work that an instruction needs, and drops its queue.
func (w *waiting) checkUses(instr int32) {
	for i := range w.open {
		if x := &w.open[i]; w.uses(instr, x) && w.comesEarly(instr, x) {
			w.report(*x, instr)
			q := x.queue
			w.open = slices.DeleteFunc(w.open, func(x work) bool { return x.queue == q })
			return
		}
	}
}

func (w *waiting) comesEarly(use int32, x *work) bool {
	if w.again {
		return !x.covered && w.onEveryTrip(use) && w.Guard(x.instr) == None
	}
	if x.covered {
		return w.Dominates(x.instr, use) && w.Follows(x.instr, use) && w.Guard(use) == None && w.Guard(x.instr) == None
	}
	return (x.queue == multiplies || w.Precedes(x.instr, use)) && !w.Exclusive(x.instr, use)
}

func (w *waiting) uses(instr int32, x *work) bool {
	switch in := &w.Code[instr]; x.queue {
	case tensorCores:
		return !w.awaited[x.queue] && in.Opcode == "tcgen05" && in.Has(".ld")
	case multiplies:
		for _, ref := range w.SSA.Reads(instr) {
			if w.holds(instr, ref.Value, x.instr, maxPhis) {
				if w.Ops[instr].Kind != Move || in.Operands[0].Kind != verify.Reg {
					return true
				}
				w.pending[w.SSA.Writes(instr)[0].Value] = x.instr // ptxas makes no copy
			}
		}
		return false
	}
	if w.Ops[instr].Kind == Call {
		return w.alone && !w.awaited[x.queue] && x.shared != nil && x.shared.Writes && w.calleeReads(instr, x.shared.Address.Root)
	}
	for i := range w.AccessesOf(instr) {
		a := &w.AccessesOf(instr)[i]
		if x.shared != nil && (x.shared.Writes && a.Reads || a.Writes && (x.shared.Reads || w.overwrites(a, x))) && w.touches(a, x) {
			return true
		}
	}
	return false
}

// calleeReads reports whether a call surely reads a .shared variable, by its name or through an argument.
func (w *waiting) calleeReads(call, variable int32) bool {
	if variable == None {
		return false
	}
	outcome := w.calleeOutcome(call)
	_, _, args := w.Code[call].Call()
	for n := range args {
		if outcome.ReadsThrough>>n&1 == 1 {
			if instr, o := w.PassedFirst(call, &args[n]); o != nil && w.Fact(instr, o).Root == variable {
				return true
			}
		}
	}
	return outcome.readsShared == variable+1
}

const maxPhis, maxPhiArgs = 2, 4

// holds reports whether a value that an instruction reads is a result of the latest run of a multiply.
func (w *waiting) holds(instr, value, multiply int32, phis int) bool {
	if !w.SSA.IsPhi(value) {
		start, ok := w.pending[value]
		return ok && start == multiply
	}
	block := w.SSA.Values[value].Block
	earlierTrip := w.loops.Header[block] == block && w.loops.Contains(block, w.Graph.BlockOf[instr])
	if earlierTrip || phis == 0 || len(w.SSA.Args(value)) > maxPhiArgs {
		return false
	}
	return slices.ContainsFunc(w.SSA.Args(value), func(arg int32) bool { return w.holds(instr, arg, multiply, phis-1) })
}

// touches reports whether an access meets the shared bytes of a copy.
func (w *waiting) touches(a *Access, x *work) bool {
	if a.Address.Root != x.shared.Address.Root || OriginOf(a.Space) != Shared && a.Address.Origins != Shared.Generic() {
		return false
	}
	if !w.awaited[x.queue] && w.alone && a.Address.Root != None {
		return true
	}
	if w.budget--; w.budget < 0 {
		return false
	}
	if !x.summed {
		if x.sum, x.summed = w.Sum(x.shared); !x.summed {
			return false
		}
	}
	sum, ok := w.Sum(a)
	if loop := w.loops.Header[w.Graph.BlockOf[x.instr]]; ok && loop != None && !w.loops.Contains(loop, w.Graph.BlockOf[a.Instr]) && x.wait == None {
		if first, step := w.progression(&x.sum, loop); step != 0 {
			x.sum = first
		}
	}
	if w.again && (!w.Invariant(&sum, a.Instr) || !w.Invariant(&x.sum, x.instr)) {
		return false
	}
	if distance, alike := x.sum.Distance(&sum); !ok || alike && Meets(distance, x.shared.Size, a.Size) {
		return ok
	}
	w.budget -= 16
	return w.Overlap(x.shared, &x.sum, a, &sum)
}

// overwrites reports whether a store goes to just the bytes that a copy is yet to fill.
func (w *waiting) overwrites(a *Access, x *work) bool {
	if w.Guard(a.Instr) != None || w.Guard(x.instr) != None || w.Graph.BlockOf[a.Instr] != w.Graph.BlockOf[x.instr] || a.Address.Offset != x.shared.Address.Offset {
		return false
	}
	distance, fixed := w.Apart(a, x.shared)
	return fixed && distance == 0
}
