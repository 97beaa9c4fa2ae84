package stats

import (
	"cmp"
	"slices"

	"github.com/ptxtool/ptxtool/verify"
)

// collectNames notes the functions and module variables that operands name.
func (m *measurer) collectNames(own *function, operands []verify.Operand) {
	for i := range operands {
		switch o := &operands[i]; o.Kind {
		case verify.Func:
			own.callees = append(own.callees, m.functions[m.Functions[o.Index]])
		case verify.Var, verify.Element:
			if v := m.Variables[o.Index]; v.Function == nil {
				own.variables = append(own.variables, v)
			}
		default:
			m.collectNames(own, o.Elems)
		}
	}
}

// reach returns all that a kernel names, directly or through other functions and
// initialisers. The variables are in order of declaration.
func (m *measurer) reach(kernel *verify.Function) (functions []*function, variables []*verify.Variable) {
	addFunction := func(f *function) {
		if f.reachedFrom != kernel {
			f.reachedFrom, functions = kernel, append(functions, f)
		}
	}
	addVariable := func(v *verify.Variable) {
		if m.reachedFrom[v.Index] != kernel {
			m.reachedFrom[v.Index], variables = kernel, append(variables, v)
		}
	}
	addFunction(m.functions[kernel])
	for nextFunction, nextVariable := 0, 0; nextFunction < len(functions); {
		f := functions[nextFunction]
		nextFunction++
		m.measure(f)
		for _, callee := range f.callees {
			addFunction(callee)
		}
		for _, v := range f.variables {
			addVariable(v)
		}
		for ; nextVariable < len(variables); nextVariable++ {
			for _, r := range variables[nextVariable].Relocations {
				if r.Function != nil {
					addFunction(m.functions[r.Function])
				} else {
					addVariable(r.Variable)
				}
			}
		}
	}
	slices.SortFunc(variables, func(a, b *verify.Variable) int { return cmp.Compare(a.Index, b.Index) })
	return functions, variables
}
