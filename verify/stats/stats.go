// Package stats measures kernels: what code they hold and what they need of a GPU.
package stats

import (
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/flow"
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
	m := &measurer{Program: p, functions: map[*verify.Function]*function{}, syntax: indexSyntax(p.Syntax)}
	for _, f := range p.Functions {
		if f.Kernel && f.Defined {
			kernels = append(kernels, m.kernel(f))
		}
	}
	return kernels
}

type measurer struct {
	*verify.Program
	functions map[*verify.Function]*function
	graph     flow.Graph
	syntax    syntaxIndex
}

// function is what one function adds to any kernel that can call it.
type function struct {
	classes                         map[Class]int
	registers, predicates, barriers int
	functions                       []*verify.Function // that it names
	variables                       []*verify.Variable // that it names or declares
}

func (m *measurer) kernel(f *verify.Function) Kernel {
	k := Kernel{Name: f.Name, Classes: map[Class]int{}}
	functions, variables := m.reach(f)
	for _, f := range functions {
		own := m.function(f)
		for class, count := range own.classes {
			k.Classes[class] += count
			k.Instructions += count
		}
		k.Registers, k.Predicates, k.Barriers = max(k.Registers, own.registers), max(k.Predicates, own.predicates), max(k.Barriers, own.barriers)
	}
	for _, v := range variables {
		switch v.Space {
		case isa.Shared:
			k.SharedBytes = place(v, k.SharedBytes)
		case isa.Local:
			k.LocalBytes = place(v, k.LocalBytes)
		case isa.Const:
			k.ConstantBytes = place(v, k.ConstantBytes)
		}
	}
	for _, v := range f.Params {
		k.ParameterBytes = place(v, k.ParameterBytes)
	}
	k.Version, k.Target = m.lowestHeader(functions, variables)
	return k
}

// place returns where v ends if it is laid out after end.
func place(v *verify.Variable, end int64) int64 {
	if v.Size == 0 {
		return end
	}
	return (end+v.Align-1)/v.Align*v.Align + v.Size
}

func (m *measurer) function(f *verify.Function) *function {
	if own, known := m.functions[f]; known {
		return own
	}
	own := &function{classes: map[Class]int{}, variables: append([]*verify.Variable(nil), f.Variables...)}
	m.functions[f] = own
	for i := range f.Code {
		in := &f.Code[i]
		own.classes[classOf(in.Mnemonic)]++
		own.barriers = max(own.barriers, barriersTaken(in))
		m.collectNames(own, in.Operands)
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
