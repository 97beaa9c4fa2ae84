package stats

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/verify"
)

func (m *measurer) collectNames(own *function, operands []verify.Operand) {
	for i := range operands {
		switch o := &operands[i]; o.Kind {
		case verify.Func:
			own.functions = append(own.functions, m.Functions[o.Index])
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
func (m *measurer) reach(kernel *verify.Function) ([]*verify.Function, []*verify.Variable) {
	functions, variables := map[*verify.Function]bool{}, map[*verify.Variable]bool{}
	pendingFunctions, pendingVariables := []*verify.Function{kernel}, []*verify.Variable(nil)
	for len(pendingFunctions)+len(pendingVariables) > 0 {
		if last := len(pendingFunctions) - 1; last >= 0 {
			f := pendingFunctions[last]
			if pendingFunctions = pendingFunctions[:last]; !functions[f] {
				functions[f] = true
				pendingFunctions = append(pendingFunctions, m.function(f).functions...)
				pendingVariables = append(pendingVariables, m.function(f).variables...)
			}
			continue
		}
		v := pendingVariables[0]
		if pendingVariables = pendingVariables[1:]; variables[v] {
			continue
		}
		variables[v] = true
		for _, r := range v.Relocations {
			if r.Function != nil {
				pendingFunctions = append(pendingFunctions, r.Function)
			} else {
				pendingVariables = append(pendingVariables, r.Variable)
			}
		}
	}
	return slices.Collect(maps.Keys(functions)), slices.SortedFunc(maps.Keys(variables), func(a, b *verify.Variable) int { return cmp.Compare(a.Index, b.Index) })
}

// syntaxIndex gives the places in Module.Stmts of what declares each name, and under "" of the header.
type syntaxIndex map[string][]int

func indexSyntax(m *ast.Module) syntaxIndex {
	index := syntaxIndex{}
	for i, stmt := range m.Stmts {
		switch s := stmt.(type) {
		case *ast.Version, *ast.Target, *ast.AddressSize, *ast.SourceFile:
			index[""] = append(index[""], i)
		case *ast.Func:
			index[s.Name.Name] = append(index[s.Name.Name], i)
		case *ast.Decl:
			for _, v := range s.Vars {
				index[v.Name.Name] = append(index[v.Name.Name], i)
			}
		}
	}
	return index
}

// lowestHeader asks the verifier what a module of only these would need.
func (m *measurer) lowestHeader(functions []*verify.Function, variables []*verify.Variable) (version, target string) {
	places := slices.Clone(m.syntax[""])
	for _, f := range functions {
		places = append(places, m.syntax[f.Name]...)
	}
	for _, v := range variables {
		if v.Function == nil {
			places = append(places, m.syntax[v.Name]...)
		}
	}
	slices.Sort(places)
	part := &ast.Module{}
	for _, place := range slices.Compact(places) {
		part.Add(m.Syntax.Stmts[place])
	}
	// Its only errors are about what was left out, such as the labels of debug sections.
	program, _ := verify.Check(part, verify.Options{})
	minimum, ok := program.Minimum()
	if !ok {
		return m.Version.String(), m.Target.String()
	}
	return minimum.Version.String(), minimum.Target.String()
}
