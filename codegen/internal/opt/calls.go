// Package opt holds the passes that improve SSA. Each takes a function whose
// blocks are sorted and that has no copies, leaves it so, and reports whether
// it changed anything.
package opt

import (
	"slices"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// references calls visit with the *ssa.Func or *ssa.Global of each reference in f.
func references(f *ssa.Func, visit func(symbol any)) {
	if f.Aliasee != nil {
		visit(f.Aliasee)
	}
	for v := range f.Values() {
		if v.Op == ssa.Call {
			visit(v.Aux)
		}
		for _, arg := range v.Args {
			if arg.Op >= ssa.Addr && arg.Op <= ssa.Handle {
				visit(arg.Aux)
			}
		}
	}
}

// Prune drops the functions and globals that nothing needs.
func Prune(m *ssa.Module) {
	needed := map[any]bool{}
	var work []any
	need := func(symbol any) {
		if !needed[symbol] {
			needed[symbol], work = true, append(work, symbol)
		}
	}
	exported := func(l ssa.Linkage) bool { return l == ssa.Visible || l == ssa.Weak || l == ssa.Common }
	for _, f := range m.Funcs {
		if f.Keep || (len(f.Blocks) > 0 || f.Aliasee != nil) && (f.Kernel || exported(f.Linkage)) {
			need(f)
		}
	}
	for _, g := range m.Globals {
		if g.Keep || exported(g.Linkage) {
			need(g)
		}
	}
	for len(work) > 0 {
		symbol := work[len(work)-1]
		work = work[:len(work)-1]
		if f, ok := symbol.(*ssa.Func); ok {
			references(f, need)
			continue
		}
		for _, r := range symbol.(*ssa.Global).Relocs {
			if r.Func != nil {
				need(r.Func)
			} else {
				need(r.Global)
			}
		}
	}
	m.Funcs = slices.DeleteFunc(m.Funcs, func(f *ssa.Func) bool { return !needed[f] })
	m.Globals = slices.DeleteFunc(m.Globals, func(g *ssa.Global) bool { return !needed[g] })
}

// CallGraph knows who calls whom.
type CallGraph struct {
	// BottomUp has the defined functions, each after those it calls unless they call it back.
	BottomUp []*ssa.Func
	nodes    map[*ssa.Func]*callNode
	budget   int // how many more values inlining may copy
}

type callNode struct {
	callees    []*ssa.Func
	references int
	recursive  bool
	size       int // in instructions, once it is optimised; -1 if it cannot be inlined

	values     int // with those that make no code
	index, low int // of Tarjan's algorithm
	open       bool
}

// NewCallGraph finds the calls in m.
func NewCallGraph(m *ssa.Module) *CallGraph {
	g := &CallGraph{nodes: make(map[*ssa.Func]*callNode, len(m.Funcs)), budget: baseBudget}
	for _, f := range m.Funcs {
		g.nodes[f] = &callNode{size: -1}
		g.budget += budgetPerValue * f.NumValues()
	}
	for _, f := range m.Funcs {
		references(f, func(symbol any) {
			if callee, ok := symbol.(*ssa.Func); ok {
				g.nodes[callee].references++
				g.nodes[f].callees = append(g.nodes[f].callees, callee)
			}
		})
	}
	visited := 0
	var open []*ssa.Func
	var visit func(f *ssa.Func)
	visit = func(f *ssa.Func) {
		n, start := g.nodes[f], len(open)
		visited++
		n.index, n.low, n.open, open = visited, visited, true, append(open, f)
		for _, callee := range n.callees {
			c := g.nodes[callee]
			if c.index == 0 {
				visit(callee)
			}
			if c.open {
				n.low, n.recursive = min(n.low, c.low), true
			}
		}
		if len(f.Blocks) > 0 {
			g.BottomUp = append(g.BottomUp, f)
		}
		if n.low == n.index {
			for _, member := range open[start:] {
				g.nodes[member].open = false
			}
			open = open[:start]
		}
	}
	for _, f := range m.Funcs {
		if g.nodes[f].index == 0 {
			visit(f)
		}
	}
	return g
}

// IsRecursive reports whether f may come to call itself.
func (g *CallGraph) IsRecursive(f *ssa.Func) bool { return g.nodes[f].recursive }

// Offer lets f be inlined from now on, as it stands.
func (g *CallGraph) Offer(f *ssa.Func) {
	n := g.nodes[f]
	if n.recursive || f.Kernel || f.Linkage == ssa.Weak {
		return
	}
	size := 0
	for v := range f.Values() {
		// The stack of a DynAlloca is given back on return, and two copies of a declaration would clash.
		if v.Op == ssa.DynAlloca || f.Inlining != ssa.InlineAlways && v.Declares() {
			return
		}
		if n.values++; v.Op != ssa.Arg && v.Op != ssa.Extract && v.Op != ssa.Phi && !v.Block.Aborts() {
			size += cost(v)
		}
	}
	n.size = size
}
