// Package stats measures kernels: what code they hold and what they need of a GPU.
package stats

import (
	"slices"

	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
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
	m := &measurer{
		Program: p, functions: map[*verify.Function]*function{}, classes: map[*isa.Mnemonic]int{},
		reachedFrom: make([]*verify.Function, len(p.Variables)),
	}
	for _, f := range p.Functions {
		m.functions[f] = &function{Function: f}
	}
	for _, f := range p.Functions {
		if f.Kernel && f.Defined {
			kernels = append(kernels, m.kernel(f))
		}
	}
	return kernels
}

type measurer struct {
	*verify.Program
	functions   map[*verify.Function]*function
	classes     map[*isa.Mnemonic]int // places in classes
	reachedFrom []*verify.Function    // for each variable, the last kernel that names it
	graph       flow.Graph
}

// function is what one function adds to any kernel that can call it.
type function struct {
	*verify.Function
	measured    bool
	reachedFrom *verify.Function // the last kernel that can call it

	counts                          [len(classes)]int
	registers, predicates, barriers int
	callees                         []*function        // all that it names
	variables                       []*verify.Variable // that it names or declares
}

func (m *measurer) kernel(f *verify.Function) Kernel {
	k := Kernel{Name: f.Name, Classes: map[Class]int{}}
	reached, variables := m.reach(f)
	functions := make([]*verify.Function, len(reached))
	var counts [len(classes)]int
	for i, own := range reached {
		functions[i] = own.Function
		for class, count := range own.counts {
			counts[class] += count
		}
		k.Instructions += len(own.Code)
		k.Registers, k.Predicates, k.Barriers = max(k.Registers, own.registers), max(k.Predicates, own.predicates), max(k.Barriers, own.barriers)
	}
	for class, count := range counts {
		if count > 0 {
			k.Classes[classes[class]] = count
		}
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
	lowest, ok := m.MinimumOf(functions, variables)
	if !ok {
		lowest = verify.Minimum{Version: m.Version, Target: m.Target}
	}
	k.Version, k.Target = lowest.Version.String(), lowest.Target.String()
	return k
}

// place returns where v ends if it is laid out after end.
func place(v *verify.Variable, end int64) int64 {
	if v.Size == 0 {
		return end
	}
	return (end+v.Align-1)/v.Align*v.Align + v.Size
}

func (m *measurer) measure(own *function) {
	if own.measured {
		return
	}
	f := own.Function
	own.measured = true
	own.variables = slices.DeleteFunc(slices.Clone(f.Variables), func(v *verify.Variable) bool { return v.Space == isa.Param })
	for i := range f.Code {
		in := &f.Code[i]
		class, known := m.classes[in.Mnemonic]
		if !known {
			class = slices.Index(classes[:], classOf(in.Mnemonic))
			m.classes[in.Mnemonic] = class
		}
		own.counts[class]++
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
