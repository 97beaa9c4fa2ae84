package opt

import (
	"slices"

	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// promoter builds SSA for variables, with phis at iterated dominance frontiers (Cytron and others, 1991).
type promoter struct {
	variables []variable
	bound     []int32 // by value ID: 1 + the variable that a Load, Store or Phi stands for
}

type variable struct {
	typ     ssa.Type
	read    bool
	stores  []*ssa.Block
	current *ssa.Value

	// first is the block of the first access. If that is a store that dominates
	// all others, the variable is live nowhere but below it.
	first    *ssa.Block
	confined bool
}

func (p *promoter) newVariable(t ssa.Type) int32 {
	p.variables = append(p.variables, variable{typ: t})
	return int32(len(p.variables) - 1)
}

// bind makes v, whose pointer no longer matters, read or write a variable.
func (p *promoter) bind(v *ssa.Value, variable int32) *ssa.Value {
	p.bound = grown(p.bound, int(v.ID)+1)
	p.bound[v.ID] = variable + 1
	return v
}

// grown returns s with at least n elements, of which the new ones are zero.
func grown[T any](s []T, n int) []T {
	if n <= len(s) {
		return s
	}
	return append(s, make([]T, n-len(s)+n/8)...)
}

func (p *promoter) variableOf(v *ssa.Value) *variable {
	if int(v.ID) >= len(p.bound) || p.bound[v.ID] == 0 {
		return nil
	}
	return &p.variables[p.bound[v.ID]-1]
}

func (p *promoter) promote(f *ssa.Func) {
	dom := f.Dominators()
	for v := range f.Values() {
		x := p.variableOf(v)
		if x == nil {
			continue
		}
		if x.first == nil {
			x.first, x.confined = v.Block, v.Op == ssa.Store
		}
		x.confined = x.confined && dom.Dominates(x.first, v.Block)
		stored := len(x.stores) > 0 && x.stores[len(x.stores)-1] == v.Block
		if v.Op == ssa.Load {
			x.read = x.read || !stored
		} else if !stored {
			x.stores = append(x.stores, v.Block)
		}
	}
	p.placePhis(f, dom)
	p.rename(f, dom)
	f.RemoveCopies()
}

func frontiers(f *ssa.Func, dom ssa.Dominators) [][]*ssa.Block {
	frontier := make([][]*ssa.Block, f.NumBlocks())
	for _, b := range f.Blocks {
		for _, runner := range b.Preds {
			for ; runner != dom.Parent(b); runner = dom.Parent(runner) {
				list := frontier[runner.ID]
				if len(list) > 0 && list[len(list)-1] == b {
					break
				}
				frontier[runner.ID] = append(list, b)
			}
		}
	}
	return frontier
}

func (p *promoter) placePhis(f *ssa.Func, dom ssa.Dominators) {
	frontier := frontiers(f, dom)
	phis := make([][]*ssa.Value, f.NumBlocks())
	for i := range p.variables {
		x, index := &p.variables[i], int32(i)
		for work := x.stores; x.read && len(work) > 0; {
			from := work[len(work)-1]
			work = work[:len(work)-1]
			for _, b := range frontier[from.ID] {
				placed := phis[b.ID]
				if len(placed) > 0 && p.variableOf(placed[len(placed)-1]) == x || x.confined && (b == x.first || !dom.Dominates(x.first, b)) {
					continue
				}
				phi := f.NewValue(ssa.Phi, x.typ)
				phi.Block, phi.Args = b, append(phi.Args, make([]*ssa.Value, len(b.Preds))...)
				phis[b.ID], work = append(placed, p.bind(phi, index)), append(work, b)
			}
		}
	}
	for _, b := range f.Blocks {
		b.Values = slices.Insert(b.Values, 0, phis[b.ID]...)
	}
}

func (p *promoter) rename(f *ssa.Func, dom ssa.Dominators) {
	type overwritten struct {
		in    *ssa.Block
		x     *variable
		value *ssa.Value
	}
	var log []overwritten
	current := func(x *variable) *ssa.Value {
		if x.current == nil {
			return f.Undef(x.typ)
		}
		return x.current
	}
	for _, b := range dom.Preorder(f) {
		for n := len(log) - 1; n >= 0 && !dom.Dominates(log[n].in, b); n-- {
			log[n].x.current, log = log[n].value, log[:n]
		}
		b.Values = slices.DeleteFunc(b.Values, func(v *ssa.Value) bool {
			switch x := p.variableOf(v); {
			case x == nil:
				return false
			case v.Op == ssa.Load:
				v.ReplaceWith(current(x))
			case v.Op == ssa.Phi:
				log, x.current = append(log, overwritten{b, x, x.current}), v
			default:
				log, x.current = append(log, overwritten{b, x, x.current}), v.Args[1]
			}
			return v.Op != ssa.Phi
		})
		for _, succ := range b.Succs {
			index := -1
			for _, phi := range succ.Values {
				x := p.variableOf(phi)
				if x == nil || phi.Op != ssa.Phi {
					break
				}
				if index < 0 {
					index = succ.PredIndex(b)
				}
				phi.Args[index] = current(x)
			}
		}
	}
}
