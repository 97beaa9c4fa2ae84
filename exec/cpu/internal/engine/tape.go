package engine

import (
	"slices"
	"strings"

	"github.com/ptxtool/ptxtool/exec/cpu/internal/vec"
)

// tape runs consecutive f32 ops as one (see vec/tape.go). It leaves the cases
// that it would make worse, or cannot serve, to the ops themselves.
type tape struct {
	ops     []op
	steps   []vec.Step
	sources []reg // those that it reads before it writes them
	results []tapeResult
}

type tapeResult struct {
	reg     reg
	sources uint64 // a bit for each of tape.sources that it depends on
}

const longestTape = 21 // ops, so that their sources fit in a word

// tapeOperation returns add, sub, mul, fma or fnma for an op that a tape can run, or else "".
func (o *op) tapeOperation() string {
	if o.kernel == nil || o.guard.present {
		return ""
	}
	switch name := strings.Replace(o.name, ".rn", "", 1); name {
	case "add.f32", "sub.f32", "mul.f32", "fma.f32", "fnma.f32":
		return strings.TrimSuffix(name, ".f32")
	}
	return ""
}

// recordTapes replaces each run of f32 ops by a tape.
func recordTapes(ops []op) []op {
	kept := ops[:0]
	for len(ops) > 0 {
		length := 0
		for length < min(len(ops), longestTape) && ops[length].tapeOperation() != "" {
			length++
		}
		if length < 2 {
			kept, ops = append(kept, ops[0]), ops[1:]
			continue
		}
		t := record(slices.Clone(ops[:length]))
		kept, ops = append(kept, op{run: t.run, instr: ops[0].instr}), ops[length:]
	}
	return kept
}

func record(ops []op) *tape {
	t := &tape{ops: ops}
	depends, stored, held := map[reg]uint64{}, map[reg]bool{}, reg(-1)
	add := func(action vec.Action, x, y reg) {
		t.steps = append(t.steps, vec.Step{Action: action, X: vec.OperandAt(x, stored[x]), Y: vec.OperandAt(y, stored[y])})
	}
	for i := range ops {
		o, sources := &ops[i], uint64(0)
		for _, r := range o.in {
			if depends[r] == 0 {
				depends[r], t.sources = 1<<len(t.sources), append(t.sources, r)
			}
			sources |= depends[r]
		}
		if !slices.Contains(o.in, held) {
			held = o.in[len(o.in)-1]
			add(vec.Load, held, held)
		}
		add(o.tapeStep(held))
		held, depends[o.d] = o.d, sources
		if !o.fleeting || i+1 == len(ops) {
			add(vec.Store, o.d, o.d)
			stored[o.d], t.results = true, append(t.results, tapeResult{o.d, sources})
		}
	}
	add(vec.End, 0, 0)
	return t
}

// tapeStep returns what o does to an accumulator that holds one of its sources.
func (o *op) tapeStep(held reg) (action vec.Action, x, y reg) {
	other := o.a
	if o.a == held {
		other = o.b
	}
	operation := o.tapeOperation()
	negated := vec.Action(bit(operation == "fnma"))
	switch {
	case operation == "add":
		return vec.Add, other, other
	case operation == "mul":
		return vec.Multiply, other, other
	case operation == "sub" && o.a == held:
		return vec.Subtract, other, other
	case operation == "sub":
		return vec.SubtractFrom, other, other
	case o.c != held:
		return vec.Scale + negated, other, o.c
	case o.a == o.b:
		return vec.AddSquare + negated, o.a, o.a
	}
	return vec.AddProduct + negated, o.a, o.b
}

func (t *tape) run(b *block, _ *op) {
	var varying uint64
	for i, r := range t.sources {
		if v := b.reg(r); v.Form != vec.Uniform {
			varying |= 1 << (i & 63)
			b.fill(v)
		}
	}
	for _, result := range t.results {
		if result.sources&varying == 0 || b.keeps(result.reg) {
			for i := range t.ops {
				t.ops[i].run(b, &t.ops[i])
			}
			return
		}
	}
	vec.Play(b.regs, &t.steps[0], b.low, b.high)
	for _, result := range t.results {
		b.reg(result.reg).Form = vec.Varying
	}
}
