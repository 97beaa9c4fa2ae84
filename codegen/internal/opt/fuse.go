package opt

import (
	"github.com/ptxtool/ptxtool/codegen/internal/target"
	"github.com/ptxtool/ptxtool/codegen/ssa"
)

// Fuse joins pairs of values that one instruction computes: a product and a
// sum, a load and its extension, a truncation and its store, a reciprocal root.
func Fuse(f *ssa.Func, machine *target.Machine) bool {
	u := fuser{machine: machine, uses: f.UseCounts(), summed: make([]int32, f.NumValues()), extension: map[*ssa.Value]*ssa.Value{}}
	for v := range f.Values() {
		for _, arg := range v.Args {
			switch {
			case (v.Op == ssa.FAdd || v.Op == ssa.FSub) && v.Has(ssa.Contract):
				u.summed[arg.ID]++
			case (v.Op == ssa.ZExt || v.Op == ssa.SExt) && arg.Op == ssa.Load && u.extension[arg] == nil:
				u.extension[arg] = v
			}
		}
	}
	return f.Rewrite(func(b *ssa.Builder, v *ssa.Value) *ssa.Value {
		u.Builder = b
		return u.value(v)
	})
}

type fuser struct {
	*ssa.Builder
	machine   *target.Machine
	uses      []int32
	summed    []int32                   // how many uses are sums that may contract
	extension map[*ssa.Value]*ssa.Value // the first of each load
}

func (u *fuser) value(v *ssa.Value) *ssa.Value {
	switch v.Op {
	case ssa.Add:
		for i, arg := range v.Args {
			if arg.Op == ssa.Mul && u.uses[arg.ID] == 1 && arg.Block == u.Block {
				return u.Emit(ssa.MulAdd, v.Type, arg.Args[0], arg.Args[1], v.Args[1-i])
			}
		}
	case ssa.FAdd, ssa.FSub:
		return u.multiplyAdd(v)
	case ssa.FDiv:
		// One approximation is as close as the exact reciprocal of another.
		if root := v.Args[1]; v.Type == ssa.F32 && root.Op == ssa.Sqrt && root.Has(ssa.Approximate) && (isOne(v.Args[0]) || v.Has(ssa.Approximate|ssa.Reciprocal)) {
			return u.reciprocalRoot(v, root)
		}
	case ssa.Load:
		if ext := u.extension[v]; ext != nil && v.Order == ssa.NotAtomic && (v.Type < ssa.I32 || u.uses[v.ID] == 1) {
			wide := u.Load(ext.Type, v.Args[0], v.Int, int(v.Align)).With(v.Flags)
			wide.Lane, wide.Signed = v.Type, ext.Op == ssa.SExt
			return u.Resize(wide, v.Type, false)
		}
	case ssa.ZExt, ssa.SExt:
		if x := v.Args[0]; x.Op == ssa.Trunc && x.Args[0].Lane == x.Type && x.Args[0].Signed == (v.Op == ssa.SExt) {
			return u.Resize(x.Args[0], v.Type, v.Op == ssa.SExt)
		}
	case ssa.Store:
		if x := v.Args[1]; x.Op == ssa.Trunc && x.Args[0].Op != ssa.Const && v.Order == ssa.NotAtomic {
			v.Lane, v.Args[1] = x.Type, x.Args[0]
		}
	}
	return v
}

func (u *fuser) multiplyAdd(v *ssa.Value) *ssa.Value {
	probe := ssa.Value{Op: ssa.FMA, Type: v.Type, Flags: v.Flags, Args: v.Args}
	if !v.Has(ssa.Contract) || !u.machine.Select(&probe).Available {
		return v
	}
	best := -1
	for i, arg := range v.Args {
		// A product that is needed anyway gains nothing.
		if arg.Op == ssa.FMul && arg.Has(ssa.Contract) && u.summed[arg.ID] == u.uses[arg.ID] && (best < 0 || u.uses[arg.ID] < u.uses[v.Args[best].ID]) {
			best = i
		}
	}
	if best < 0 {
		return v
	}
	product, addend := v.Args[best], v.Args[1-best]
	x, y := product.Args[0], product.Args[1]
	if v.Op == ssa.FSub && best == 0 {
		addend = u.Unary(ssa.FNeg, addend)
	} else if v.Op == ssa.FSub {
		x = u.Unary(ssa.FNeg, x)
	}
	return u.Ternary(ssa.FMA, x, y, addend).With(v.Flags)
}

func (u *fuser) reciprocalRoot(v, root *ssa.Value) *ssa.Value {
	text := "rsqrt.approx.f32 $0, #1;"
	if root.Has(ssa.FlushToZero) {
		text = "rsqrt.approx.ftz.f32 $0, #1;"
	}
	inverse := u.Instr(text, ssa.F32, 0, root.Args[0])
	if x := v.Args[0]; !isOne(x) {
		return u.Binary(ssa.FMul, x, inverse).With(v.Flags)
	}
	return inverse
}

func isOne(v *ssa.Value) bool { return v.Op == ssa.Const && v.Float() == 1 }
