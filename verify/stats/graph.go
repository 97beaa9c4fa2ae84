package stats

import (
	"slices"

	"github.com/ptxtool/ptxtool/ast"
	"github.com/ptxtool/ptxtool/verify"
	"github.com/ptxtool/ptxtool/verify/internal/flow"
	"github.com/ptxtool/ptxtool/verify/isa"
)

// measurer sees a program as a graph of what names or needs what. The nodes
// are its functions, then its variables, and then its needs of the header.
type measurer struct {
	*verify.Program
	needs                    *verify.Needs
	firstVariable, firstNeed int32
	laidOut                  []*verify.Variable
	places                   []int32 // in laidOut, by Index
	nodeOf                   map[*verify.Function]int32
	edges                    [][]int32 // nil until a kernel reaches the node
	code                     []code    // of each function that has edges

	classes map[*isa.Mnemonic]int // places in classes
	graph   flow.Graph
}

func newMeasurer(p *verify.Program) *measurer {
	m := &measurer{
		Program: p, needs: p.Needs(), firstVariable: int32(len(p.Functions)), firstNeed: int32(len(p.Functions) + len(p.Variables)),
		nodeOf: map[*verify.Function]int32{}, code: make([]code, len(p.Functions)), classes: map[*isa.Mnemonic]int{},
	}
	m.laidOut, m.places = p.LayoutOrder()
	m.edges = make([][]int32, int(m.firstNeed)+m.needs.Count())
	for i, f := range p.Functions {
		m.nodeOf[f] = int32(i)
	}
	return m
}

func (m *measurer) variableNode(index int32) int32 { return m.firstVariable + m.places[index] }

func (m *measurer) edgesOf(node int32) []int32 {
	if m.edges[node] != nil || node >= m.firstNeed {
		return m.edges[node]
	}
	edges := []int32{}
	var declaration ast.Node
	if node < m.firstVariable {
		f := m.Functions[node]
		declaration, m.code[node] = f.Syntax, m.measure(f)
		for _, v := range f.Variables {
			if v.Space != isa.Param {
				edges = append(edges, m.variableNode(v.Index))
			}
		}
		for i := range f.Code {
			edges = m.appendNamed(edges, f.Code[i].Operands)
		}
	} else {
		v := m.laidOut[node-m.firstVariable]
		declaration = v.Decl
		for _, r := range v.Relocations {
			if r.Function != nil {
				edges = append(edges, m.nodeOf[r.Function])
			} else {
				edges = append(edges, m.variableNode(r.Variable.Index))
			}
		}
	}
	for _, need := range m.needs.Of(declaration) {
		edges = append(edges, m.firstNeed+need)
	}
	slices.Sort(edges)
	m.edges[node] = slices.Compact(edges)
	return m.edges[node]
}

// appendNamed appends the functions and module variables that operands name.
func (m *measurer) appendNamed(edges []int32, operands []verify.Operand) []int32 {
	for i := range operands {
		switch o := &operands[i]; o.Kind {
		case verify.Func:
			edges = append(edges, o.Index)
		case verify.Var, verify.Element:
			if m.Variables[o.Index].Function == nil {
				edges = append(edges, m.variableNode(o.Index))
			}
		default:
			edges = m.appendNamed(edges, o.Elems)
		}
	}
	return edges
}

// gather adds up nodes, which are in ascending order.
func (m *measurer) gather(nodes []int32) (p part) {
	for _, node := range nodes {
		switch {
		case node < m.firstVariable:
			p.include(&m.code[node])
		case node >= m.firstNeed:
			p.needs = append(p.needs, node-m.firstNeed)
		default:
			switch v := m.laidOut[node-m.firstVariable]; v.Space {
			case isa.Shared:
				p.shared.Add(v.Align, v.Size)
			case isa.Local:
				p.local.Add(v.Align, v.Size)
			case isa.Const:
				p.constant.Add(v.Align, v.Size)
			}
		}
	}
	return p
}
