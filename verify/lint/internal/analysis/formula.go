package analysis

import (
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// WarpSize is the number of lanes in a warp.
const WarpSize = 32

const maxThreads = 1024

// shape is what the directives of a kernel say about its blocks.
type shape struct {
	size     [3]uint64 // if required
	required bool
	threads  int // at most
}

func shapeOf(fn *verify.Function) shape {
	s := shape{size: [3]uint64{1, 1, 1}, threads: maxThreads}
	sizes, required := fn.Directives[".reqntid"]
	if !required {
		sizes = fn.Directives[".maxntid"]
	}
	total := uint64(1)
	for i, size := range sizes[:min(len(sizes), 3)] {
		s.size[i] = min(max(size, 1), maxThreads)
		total *= s.size[i]
	}
	if len(sizes) > 0 {
		s.threads, s.required = int(min(total, maxThreads)), required
	}
	return s
}

// special returns a special register in a thread of the first block. A block
// whose shape is not given is taken to be one row.
func (s *shape) special(register isa.Special, thread uint64) (value uint64, ok bool) {
	lane := thread % WarpSize
	switch register {
	case isa.TidX:
		if s.required {
			thread %= s.size[0]
		}
		return thread, true
	case isa.TidY:
		return thread / s.size[0] % s.size[1], s.required
	case isa.TidZ:
		return thread / s.size[0] / s.size[1], s.required
	case isa.NtidX, isa.NtidY, isa.NtidZ:
		return s.size[register-isa.NtidX], s.required
	case isa.LaneID:
		return lane, true
	case isa.LanemaskEq:
		return 1 << lane, true
	case isa.LanemaskLt:
		return 1<<lane - 1, true
	case isa.LanemaskLe:
		return 2<<lane - 1, true
	case isa.LanemaskGt:
		return ^(2<<lane - 1), true
	case isa.LanemaskGe:
		return ^(1<<lane - 1), true
	}
	return 0, isBlockIndex(register)
}

func isBlockIndex(s isa.Special) bool { return isa.CtaidX <= s && s <= isa.CtaidZ }

// Formula is a value that follows from the index of the thread alone.
type Formula struct {
	// FirstBlockOnly says that it holds only where %ctaid is zero.
	FirstBlockOnly bool

	shape   *shape
	steps   []step
	results [maxSteps]uint64
}

const maxSteps = 48

// step is an op on the results of earlier steps, a special register or a constant.
type step struct {
	op      *Op
	args    [3]int8
	value   int32 // that it stands for, or None
	special bool
	number  uint64
}

// Formula returns the formula of a value, or nil if it has none. It is good until the next call.
func (f *Func) Formula(value int32) *Formula {
	m := &f.formulaFor
	m.FirstBlockOnly, m.shape, m.steps = false, &f.shape, append(m.steps[:0], step{value: None})
	last := f.addValue(value, 0)
	if last == None {
		return nil
	}
	m.steps = m.steps[:last+1]
	return m
}

// addValue returns the step that gives a value, or None. Step 0 is zero.
func (f *Func) addValue(value int32, depth int) int8 {
	m := &f.formulaFor
	if value <= flow.Incoming || depth > maxSteps || len(m.steps) == maxSteps {
		return None
	}
	for i := range m.steps {
		if m.steps[i].value == value {
			return int8(i)
		}
	}
	if number, ok := f.facts[value].Constant(); ok {
		return m.add(step{value: value, number: number})
	}
	v := &f.SSA.Values[value]
	if v.Instr == None || v.Prior != None {
		return None
	}
	op, operands := f.Ops[v.Instr], f.Code[v.Instr].Operands
	if store, data := f.reload(v.Instr, same); data != nil {
		return f.addOperand(store, data, depth+1)
	}
	if !op.Kind.computable() || operands[0].Kind != verify.Reg || operands[0].Index != v.Register {
		return None
	}
	next := step{op: op, value: value}
	for i := range operands[1:] {
		if next.args[i] = f.addOperand(v.Instr, &operands[i+1], depth+1); next.args[i] == None && op.Kind != Mul && op.Kind != Mad {
			return None
		}
	}
	// The index of the block is zero, and so is its product with anything.
	if (op.Kind == Mul || op.Kind == Mad) && (m.isZero(next.args[0]) || m.isZero(next.args[1])) {
		next.args[0], next.args[1] = 0, 0
	}
	if min(next.args[0], next.args[1], next.args[2]) == None {
		return None
	}
	return m.add(next)
}

func (f *Func) addOperand(instr int32, o *verify.Operand, depth int) int8 {
	m := &f.formulaFor
	switch {
	case o.Kind == verify.Immediate:
		return m.add(step{value: None, number: o.Value})
	case o.Kind == verify.Special && isBlockIndex(isa.Special(o.Index)):
		m.FirstBlockOnly = true
		return 0
	case o.Kind == verify.Special:
		if _, ok := f.shape.special(isa.Special(o.Index), 0); ok {
			return m.add(step{value: None, special: true, number: uint64(o.Index)})
		}
	case o.Kind == verify.Reg && o.Value == 0 && !o.Is(verify.Negated):
		// Failures are not remembered, so each one uses up a step.
		if arg := f.addValue(f.Value(instr, o), depth); arg != None {
			return arg
		}
		m.add(step{value: None})
	}
	return None
}

func (m *Formula) isZero(arg int8) bool {
	for ; arg > 0; arg = m.steps[arg].args[0] {
		if op := m.steps[arg].op; op == nil || op.Kind != Move && op.Kind != Convert {
			return false
		}
	}
	return arg == 0
}

func (m *Formula) add(s step) int8 {
	if len(m.steps) == maxSteps {
		return None
	}
	m.steps = append(m.steps, s)
	return int8(len(m.steps) - 1)
}

// At returns the value in a thread, counted through its block.
func (m *Formula) At(thread int) uint64 {
	results := &m.results
	for i := range m.steps {
		switch s := &m.steps[i]; {
		case s.op != nil:
			results[i] = s.op.compute(results[s.args[0]], results[s.args[1]], results[s.args[2]]) & lowBits(s.op.resultBits)
		case s.special:
			results[i], _ = m.shape.special(isa.Special(s.number), uint64(thread))
		default:
			results[i] = s.number
		}
	}
	return results[len(m.steps)-1]
}
