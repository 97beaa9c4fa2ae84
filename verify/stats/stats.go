// Package stats measures kernels: what code they hold and what they need of a GPU.
package stats

import (
	"slices"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/reach"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// Kernel is the figures of one kernel, with all functions that it can call and
// all variables that those name.
type Kernel struct {
	Name         string        `json:"kernel"`
	Instructions int           `json:"instructions"`
	Classes      map[Class]int `json:"classes"`

	// Registers is the most 32-bit registers that are live at once in any of the
	// functions, in the order written. Predicates counts those apart.
	Registers  int `json:"registers"`
	Predicates int `json:"predicates"`

	SharedBytes    int64 `json:"shared_bytes"` // without what a launch adds
	LocalBytes     int64 `json:"local_bytes"`  // with each function's frame counted once
	ConstantBytes  int64 `json:"constant_bytes"`
	ParameterBytes int64 `json:"parameter_bytes"`
	Barriers       int   `json:"barriers"` // how many of a block's 16 it takes

	// The lowest header that it needs.
	Version string `json:"version"`
	Target  string `json:"target"`

	Machine *Machine `json:"machine,omitempty"` // set by Assemble
}

// Kernels returns the figures of the kernels that p defines, in its order.
func Kernels(p *verify.Program) (kernels []Kernel) {
	m := newMeasurer(p)
	var roots []int32
	for i, f := range p.Functions {
		if f.Kernel && f.Defined {
			roots = append(roots, int32(i))
		}
	}
	totals := make([]total, len(roots))
	for nodes, users := range reach.Runs(len(m.edges), m.edgesOf, roots) {
		part := m.gather(nodes)
		for _, i := range users {
			totals[i].add(&part)
		}
	}
	for i, root := range roots {
		kernels = append(kernels, m.kernel(p.Functions[root], &totals[i]))
	}
	return kernels
}

// code is the figures of one or more functions.
type code struct {
	counts                          [len(classes)]int
	registers, predicates, barriers int
}

func (c *code) include(other *code) {
	for class, count := range other.counts {
		c.counts[class] += count
	}
	c.registers, c.predicates, c.barriers = max(c.registers, other.registers), max(c.predicates, other.predicates), max(c.barriers, other.barriers)
}

// part is what some functions, variables and needs add to any kernel that reaches them all.
type part struct {
	code
	shared, local, constant reach.Layout
	needs                   []int32
}

type total struct {
	code
	shared, local, constant int64
	needs                   []int32
}

func (t *total) add(p *part) {
	t.include(&p.code)
	t.shared, t.local, t.constant = p.shared.End(t.shared), p.local.End(t.local), p.constant.End(t.constant)
	t.needs = append(t.needs, p.needs...)
}

func (m *measurer) kernel(f *verify.Function, t *total) Kernel {
	k := Kernel{
		Name: f.Name, Classes: map[Class]int{}, Registers: t.registers, Predicates: t.predicates, Barriers: t.barriers,
		SharedBytes: t.shared, LocalBytes: t.local, ConstantBytes: t.constant,
	}
	for class, count := range t.counts {
		if k.Instructions += count; count > 0 {
			k.Classes[classes[class]] = count
		}
	}
	var params reach.Layout
	for _, v := range f.Params {
		params.Add(v.Align, v.Size)
	}
	version, target, ok := m.needs.Minimum(t.needs)
	if !ok {
		version, target = m.Version, m.Target
	}
	k.ParameterBytes, k.Version, k.Target = params.End(0), version.String(), target.String()
	return k
}

func (m *measurer) measure(f *verify.Function) (own code) {
	for i := range f.Code {
		in := &f.Code[i]
		class, known := m.classes[in.Mnemonic]
		if !known {
			class = slices.Index(classes[:], classOf(in.Mnemonic))
			m.classes[in.Mnemonic] = class
		}
		own.counts[class]++
		own.barriers = max(own.barriers, barriersTaken(in))
	}
	m.graph.Build(m.Program, f)
	own.registers = m.graph.PeakLive(func(r verify.Register) int { return (r.Type.Bits() + 30) / 32 })
	own.predicates = m.graph.PeakLive(func(r verify.Register) int {
		if r.Type == isa.Pred {
			return 1
		}
		return 0
	})
	return own
}

// barriersTaken counts as ptxas does: up to the highest one named, and all if a register names it.
func barriersTaken(in *verify.Instr) int {
	const all = 16
	if in.Opcode != "bar" && in.Opcode != "barrier" || in.Has(".warp") || in.Has(".cluster") {
		return 0
	}
	name := in.Operands[0]
	if in.Has(".red") {
		name = in.Operands[1]
	}
	if name.Kind != verify.Immediate {
		return all
	}
	return int(name.Value) + 1
}
