package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ptxtool/ptxtool/ast/diag"
	"github.com/ptxtool/ptxtool/exec"
	"github.com/ptxtool/ptxtool/verify"
)

// fault ends a launch.
type fault struct {
	diagnostic diag.Diagnostic
	err        error // instead, if the kernel is not to blame
	stopped    bool  // the worker only obeyed launch.stop, and diagnostic says where it was
	cluster    int
}

// suspect is a thread at an instruction.
type suspect struct {
	block *block
	lane  int
	instr *verify.Instr
}

// A report names at most this many callers, or places where other threads wait.
const maxRelated = 8

func tuple(c [3]int) string { return fmt.Sprintf("(%d,%d,%d)", c[0], c[1], c[2]) }

func (l *launch) thread(position [3]int, lane int) string {
	block, thread := l.threadOf(position, lane)
	return fmt.Sprintf("thread %s of block %s", tuple(thread), tuple(block))
}

func (l *launch) related(in *verify.Instr, message string) diag.Related {
	d := l.kernel.Program.Errorf(in, "", "")
	if d.Origin.Line != 0 {
		message += " (" + d.Origin.String() + ")"
	}
	return diag.Related{Location: d.Location, Message: message}
}

// diagnose returns a diagnostic about a running lane, with the calls that led to it.
func (b *block) diagnose(in *verify.Instr, lane int, code diag.Code, message string) diag.Diagnostic {
	d := b.kernel.Program.Errorf(in, code, "%s, in %s", message, b.thread(b.position, lane))
	for f := b.frame; f.parent != nil && len(d.Related) < maxRelated; f = f.parent {
		if f.site != f.parent.site {
			d.Related = append(d.Related, b.related(f.site.last, f.function.source.Name+" is called here"))
		}
	}
	return d
}

func (b *block) fail(in *verify.Instr, lane int, code diag.Code, format string, args ...any) {
	panic(&fault{diagnostic: b.diagnose(in, lane, code, fmt.Sprintf(format, args...))})
}

func runTrap(b *block, o *op) {
	b.fail(o.instr, b.first, exec.Trap, "the kernel ran %s", o.instr.Opcode)
}

func (b *block) checkCancelled() {
	if b.stop.Load() || b.watch != nil && b.order.Exhausted() != nil {
		b.giveUp()
	}
}

func (b *block) giveUp() {
	if !b.stop.Load() {
		panic(&fault{err: b.order.Exhausted()})
	}
	const message = "the kernel ran out of time"
	n := b.node
	if n == nil {
		n = b.kernel.entry.nodes[0]
	}
	for n.last == nil && len(n.instrs) == 0 && n.next != nil {
		n = n.next
	}
	in := n.last
	if len(n.instrs) > 0 {
		in = n.instrs[len(n.instrs)-1]
	}
	if in == nil {
		panic(&fault{stopped: true, diagnostic: diag.Diagnostic{Code: exec.Timeout, Message: message}})
	}
	panic(&fault{stopped: true, diagnostic: b.diagnose(in, b.first, exec.Timeout, message)})
}

func (w *worker) catch() {
	caught := recover()
	if caught == nil {
		return
	}
	w.stop.Store(true)
	f, ok := caught.(*fault)
	if !ok {
		panic(caught)
	}
	w.fault = f
	if w.current != nil {
		f.cluster = w.current.cluster.id
	}
}

// outcome returns the error of a launch: the sanitizer's findings, and the fault of the earliest block.
func (l *launch) outcome(ctx context.Context, workers []*worker) error {
	var first *fault
	for _, w := range workers {
		if f := w.fault; f != nil && (first == nil || first.stopped && !f.stopped || first.stopped == f.stopped && f.cluster < first.cluster) {
			first = f
		}
	}
	list := l.findings.list
	switch {
	case first == nil:
	case first.err != nil:
		return first.err
	case first.stopped && !errors.Is(ctx.Err(), context.DeadlineExceeded):
		return ctx.Err()
	default:
		list = slices.Insert(list, 0, first.diagnostic)
	}
	return list.Err()
}

// failDeadlocked reports a cluster in which every thread is asleep.
func (c *cluster) failDeadlocked() {
	var sleepers []suspect
	var visit func(b *block, f *frame)
	visit = func(b *block, f *frame) {
		for _, g := range f.groups {
			if g.callee != nil {
				visit(b, g.callee)
			} else if !slices.ContainsFunc(sleepers, func(s suspect) bool { return s.instr == g.node.follows }) {
				if sleepers = append(sleepers, suspect{b, g.lanes.Lowest(), g.node.follows}); len(sleepers) == 1 {
					b.frame = f
				}
			}
		}
	}
	for _, b := range c.blocks {
		visit(b, b.root())
	}
	first := sleepers[0]
	d := first.block.diagnose(first.instr, first.lane, exec.Barrier, first.block.awaited(first.lane))
	for _, s := range sleepers[1:min(len(sleepers), maxRelated)] {
		d.Related = append(d.Related, c.related(s.instr, c.thread(s.block.position, s.lane)+" waits here"))
	}
	panic(&fault{diagnostic: d})
}

func (c *cluster) failStuck() {
	s := c.unanswered
	s.block.frame = s.block.root()
	s.block.fail(s.instr, s.lane, exec.Barrier, "the phase of this mbarrier never completes: every thread has ended or is waiting")
}
