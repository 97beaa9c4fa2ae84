package eval

import (
	"bytes"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// frame is one call in progress.
type frame struct {
	*machine
	args     []word
	words    []word // by the ID of the value
	returned []word // by the last call
	stack    int64  // the bytes of its variables
}

func (m *machine) call(fn *ssa.Func, args []word) []word {
	switch {
	case fn.Name == New:
		return []word{{base: m.allocate(args[0].bits)}}
	case fn.Name == "__assertfail":
		m.fail("%s", m.text(args[0]))
	case len(fn.Blocks) == 0:
		m.fail("%s runs only on a device", fn.Name)
	case m.depth >= maxDepth:
		m.fail("calls nest over %d deep", maxDepth)
	}
	m.depth++
	defer func() { m.depth-- }()
	f := &frame{machine: m, args: args, words: make([]word, fn.NumValues())}
	for block := fn.Blocks[0]; ; {
		if m.steps += len(block.Values); m.steps > maxSteps {
			m.fail("it takes over %d steps", maxSteps)
		}
		for _, v := range block.Values[len(block.Phis()) : len(block.Values)-1] {
			if v.Pos.Line != 0 {
				m.pos = v.Pos
			}
			f.words[v.ID] = f.step(v)
		}
		end := block.Terminator()
		if end.Op == ssa.Return {
			m.total -= f.stack
			return f.all(end.Args)
		}
		next := block.Succs[0]
		if end.Op == ssa.If && f.get(end.Args[0]).bits == 0 {
			next = block.Succs[1]
		}
		f.enter(next, next.PredIndex(block))
		block = next
	}
}

func (f *frame) enter(block *ssa.Block, pred int) {
	incoming := make([]word, 0, 16)
	for _, phi := range block.Phis() {
		incoming = append(incoming, f.get(phi.Args[pred]))
	}
	for i, phi := range block.Phis() {
		f.words[phi.ID] = incoming[i]
	}
}

func (f *frame) get(v *ssa.Value) word {
	switch v.Op {
	case ssa.Const:
		return word{bits: v.Int}
	case ssa.Addr:
		return word{base: f.objectOf(v.Aux.(*ssa.Global))}
	}
	return f.words[v.ID]
}

func (f *frame) all(values []*ssa.Value) []word {
	words := make([]word, len(values))
	for i, v := range values {
		words[i] = f.get(v)
	}
	return words
}

func (f *frame) step(v *ssa.Value) word {
	if v.Op == ssa.Call {
		f.returned = f.call(v.Aux.(*ssa.Func), f.all(v.Args))
		return word{}
	}
	var a [3]word
	for i, arg := range v.Args[:min(len(v.Args), len(a))] {
		a[i] = f.get(arg)
	}
	switch at := (word{a[0].bits + v.Int, a[0].base}); v.Op {
	case ssa.Arg:
		return f.args[v.Int]
	case ssa.Extract:
		return f.returned[v.Int]
	case ssa.Alloca:
		f.stack += v.Int + overhead
		return word{base: f.allocate(v.Int)}
	case ssa.SpaceCast:
		return a[0]
	case ssa.PtrAdd:
		return word{a[0].bits + a[1].bits, a[0].base}
	case ssa.Load:
		return f.load(at, v.Type)
	case ssa.Store:
		f.store(at, v.Args[1].Type, a[1])
	case ssa.MemCopy, ssa.MemMove:
		f.move(a[0], a[1], a[2].bits)
	case ssa.MemSet:
		f.move(a[0], word{base: &object{data: bytes.Repeat([]byte{byte(a[1].bits)}, int(a[2].bits))}}, a[2].bits)
	case ssa.Assume:
	case ssa.Select:
		return a[2+a[0].bits]
	default:
		return f.compute(v, a)
	}
	return word{}
}

func (f *frame) compute(v *ssa.Value, a [3]word) word {
	base := a[0].base
	switch {
	case v.Op == ssa.Cmp && a[0].base != a[1].base: // different objects, in some order
		a[0].bits, a[1].bits, base = 0, 1, nil
	case v.Op == ssa.Cmp || a[1].base != nil || v.Op > ssa.Sub && v.Op < ssa.Trunc:
		base = nil
	}
	bits, ok := ssa.Eval(v, []int64{a[0].bits, a[1].bits, a[2].bits}[:min(len(v.Args), 3)]...)
	if !ok {
		f.fail("inline PTX, atomics and thread indices exist only on a device")
	}
	return word{bits, base}
}
