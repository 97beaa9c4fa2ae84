package opt

import "github.com/ptxtool/ptxtool/codegen/ssa"

// RemoveDead drops the values that no effect depends on.
func RemoveDead(f *ssa.Func) (changed bool) {
	live := make([]bool, f.NumValues())
	work := make([]*ssa.Value, 0, 64)
	for v := range f.Values() {
		if live[v.ID] || v.Effects()&^ssa.Reads == 0 {
			continue
		}
		live[v.ID] = true
		for work = append(work, v); len(work) > 0; {
			user := work[len(work)-1]
			work = work[:len(work)-1]
			for _, arg := range user.Args {
				if !live[arg.ID] {
					live[arg.ID], work = true, append(work, arg)
				}
			}
		}
	}
	for _, b := range f.Blocks {
		kept := b.Values[:0]
		for _, v := range b.Values {
			if live[v.ID] {
				kept = append(kept, v)
			}
		}
		changed = changed || len(kept) < len(b.Values)
		b.Values = kept
	}
	return changed
}

// Forget drops what only passes care about: assumptions, freezes and the promises
// of integer flags. After it, value numbering can merge values whose promises differed.
func Forget(f *ssa.Func) bool {
	return f.Rewrite(func(_ *ssa.Builder, v *ssa.Value) *ssa.Value {
		switch v.Op {
		case ssa.Assume:
			return nil
		case ssa.Freeze:
			return v.Args[0]
		case ssa.Switch:
		default:
			v.Flags &^= promises
		}
		return v
	})
}
