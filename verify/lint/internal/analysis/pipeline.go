package analysis

import (
	"slices"

	"github.com/ptxtool/ptxtool/verify/isa"
)

// nextTrip follows the copies that are open at the end of a loop through its body once more.
func (w *waiting) nextTrip(loop int32, body []int32) {
	after := w.open
	w.open, w.again = nil, true
	for _, x := range after {
		if x.queue == copies && w.loops.Contains(loop, w.Graph.BlockOf[x.instr]) {
			w.open = append(w.open, x)
		}
	}
	for i := 0; i < len(body) && len(w.open) > 0; i++ {
		if op := w.Ops[body[i]]; op.queue == noQueue || op.action != starts {
			w.visit(body[i])
		}
	}
	w.open, w.again = after, false
}

// onEveryTrip reports whether nothing within its loop, or its function, lets a thread skip an instruction.
func (w *waiting) onEveryTrip(instr int32) bool {
	if w.loops.Header[w.Graph.BlockOf[instr]] != None {
		return w.loopOfEveryTrip(instr) != None
	}
	return w.Guard(instr) == None
}

// checkFirstWait looks for a pipeline that is a stage short: its first wait
// covers no group at all, and is followed by a read of a variable that only copies
// write. That needs no knowledge of which stage lies where.
func (w *waiting) checkFirstWait(order []int32) {
	if !w.Kernel || w.Traits&Calls != 0 {
		return
	}
	first := work{instr: None, queue: copies, wait: None}
	commitLoop := int32(None)
	for _, i := range order {
		op, loop := w.Ops[i], w.loops.Header[w.Graph.BlockOf[i]]
		switch {
		case op.queue == copies && op.action == starts:
			if first.instr == None {
				first.instr, first.shared = i, &w.AccessesOf(i)[0]
			}
		case first.instr == None:
		case commitLoop != None && loop != commitLoop: // it may have committed any number of groups
			return
		case op.queue == copies && op.action == commits:
			first.commits, commitLoop = first.commits+1, loop
		case op.queue == copies:
			if first.wait != None || op.action != awaitsGroups || first.commits > w.Code[i].Operands[0].Value || !w.onEveryTrip(i) {
				return
			}
			first.wait = i
		case first.wait == None:
		case w.Graph.BlockOf[i] != w.Graph.BlockOf[first.wait]:
			return
		case op.queue == noQueue && w.Guard(i) == None && w.readsOnlyCopies(i, first.shared.Address.Root):
			w.report(first, i)
			return
		}
	}
}

// readsOnlyCopies reports whether an instruction reads a variable that nothing but cp.async writes.
func (w *waiting) readsOnlyCopies(instr, variable int32) bool {
	accesses := w.AccessesOf(instr)
	if variable == None || len(accesses) != 1 || !accesses[0].Reads || accesses[0].Address.Root != variable || w.budget < 0 {
		return false
	}
	w.budget -= len(w.Accesses) / 16
	return !slices.ContainsFunc(w.Accesses, func(a Access) bool {
		return a.Writes && w.Ops[a.Instr].queue != copies && a.Space != isa.Global && (a.Address.Root == variable || a.Address.Root == None)
	})
}
